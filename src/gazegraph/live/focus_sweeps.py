"""Finds the focus motor's mapping on a running graph."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gazegraph.errors import GazegraphError, InputError
from gazegraph.files.storage import protect_inputs
from gazegraph.graph import topics
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.live.graph import Connection
from gazegraph.messages import services
from gazegraph.messages.base import SECOND
from gazegraph.messages.face import EyeImage
from gazegraph.messages.lens import LensState
from gazegraph.messages.study import Settings
from gazegraph.rig.cameras import NarrowCamera, Rig
from gazegraph.rig.focus_calibration import FocusFit, Peak, fit_mapping, focus_sample, sweep_peaks
from gazegraph.rig.focus_control import sweep_legs
from gazegraph.rig.rig_file import load_rig, save_rig

_DISCOVERY_SECONDS = 10


def calibrate_focus(
    graph: Connection,
    out: str | Path,
    camera: str = "narrow",
    sweeps: int = 20,
    say: Callable[[str], None] = print,
) -> FocusFit:
    """Sweep a camera's lens until its mapping is known, and write the rig file with it to `out`.

    Raises `InputError` if `sweeps` are not enough, and `GazegraphError` if no node drives the lens.
    """
    node, settings = _find_autofocus(graph, camera)
    rig = load_rig(settings["rig_file"])
    protect_inputs(Path(out), [Path(settings["rig_file"]).expanduser()])
    found = rig.camera(camera)
    say("Sit in the narrow view, eyes open. Between sweeps, lean 5 cm nearer or farther.")
    fit = _sweep_until_fitted(graph, node, settings, rig, found, sweeps, say)
    motors = {**found.motors, settings["controller"]: fit.motor}
    save_rig(Path(out), rig.with_camera(replace(found, motors=motors)))
    return fit


def _find_autofocus(graph: Connection, camera: str) -> tuple[str, dict[str, Any]]:
    """Return the name and the parameters of the node that drives the camera's lens."""
    announced: list[Settings] = []
    graph.listen(topics.SETTINGS, announced.append)
    deadline = time.monotonic() + _DISCOVERY_SECONDS
    while time.monotonic() < deadline:
        for node in list(announced):
            settings = json.loads(node.parameters)
            if node.stage == "autofocus" and settings["camera"] == camera and settings["port"]:
                return node.node, settings
        time.sleep(0.1)
    raise GazegraphError(
        f"no autofocus node drives the lens of {camera!r}; launch the corneal graph with "
        "lens_port:=, and check its namespace and ROS_DOMAIN_ID"
    )


def _sweep_until_fitted(
    graph: Connection,
    node: str,
    settings: dict[str, Any],
    rig: Rig,
    camera: NarrowCamera,
    sweeps: int,
    say: Callable[[str], None],
) -> FocusFit:
    motor = camera.motor(settings["controller"])
    lens: list[tuple[float, float]] = []
    frames: list[tuple[float, float, float]] = []

    def on_lens(state: LensState) -> None:
        if np.isfinite(state.position):
            lens.append((state.header.stamp / SECOND, state.position))

    def on_eyes(image: EyeImage) -> None:
        pose = image.crops[0].view.camera_pose if image.crops else None
        if pose and (len(rig.narrow) == 1 or pose == camera.pose):
            frames.append(focus_sample(image))

    graph.listen(narrow_topics(camera.name).lens_state, on_lens)
    graph.listen(topics.EYE_IMAGE, on_eyes)
    peaks: list[Peak] = []
    lack = "no sweep was made"
    for number in range(1, sweeps + 1):
        del lens[:], frames[:]
        graph.call(f"{node}/sweep", services.TRIGGER, services.Empty())
        time.sleep(sum(sweep_legs(motor, settings["sweep_seconds"])))
        if not lens:
            raise GazegraphError(f"the lens does not move; see the diagnostics of {node}")
        peaks += sweep_peaks(np.array(list(lens)), np.array(list(frames)))
        try:
            return fit_mapping(peaks, camera.lens, motor)
        except InputError as error:
            lack = str(error)
            say(f"sweep {number}: {lack}")
    raise InputError(f"no mapping was found: {lack}")
