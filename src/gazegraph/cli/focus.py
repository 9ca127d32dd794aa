"""``gazegraph focus calibrate``: find the focus motor's mapping on a running graph."""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gazegraph.errors import GazegraphError, InputError
from gazegraph.files.storage import protect_inputs
from gazegraph.graph import topics
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.messages import services
from gazegraph.messages.base import SECOND
from gazegraph.messages.face import EyeImage
from gazegraph.messages.lens import LensState
from gazegraph.rig.cameras import NarrowCamera, Rig
from gazegraph.rig.focus_calibration import FocusFit, Peak, fit_mapping, focus_sample, sweep_peaks
from gazegraph.rig.focus_control import sweep_legs
from gazegraph.rig.rig_file import load_rig, save_rig

if TYPE_CHECKING:
    from gazegraph.nodes.client import GraphClient

_DISCOVERY_SECONDS = 10


def configure(parser: argparse.ArgumentParser) -> None:
    summary = "sweep the lens of a running graph while a person sits at a few distances"
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    action = actions.add_parser("calibrate", help=summary, description=summary)
    action.add_argument("--out", type=Path, required=True, help="the new rig file")
    action.add_argument("--camera", default="narrow", help="the lens's camera (default narrow)")
    action.add_argument("--namespace", default="", help="the graph's namespace")
    action.add_argument("--sweeps", type=int, default=20, help="give up after so many (default 20)")
    action.set_defaults(run=calibrate)


def calibrate(arguments: argparse.Namespace) -> None:
    from gazegraph.nodes.client import graph_client

    with graph_client(arguments.namespace) as client:
        node, settings = _find_autofocus(client, arguments.camera)
        rig = load_rig(settings["rig_file"])
        protect_inputs(arguments.out, [Path(settings["rig_file"]).expanduser()])
        camera = rig.camera(arguments.camera)
        print("Sit in the narrow view, eyes open. Between sweeps, lean 5 cm nearer or farther.")
        fit = _sweep_until_fitted(client, node, settings, rig, camera, arguments.sweeps)
    motors = {**camera.motors, settings["controller"]: fit.motor}
    save_rig(arguments.out, rig.with_camera(replace(camera, motors=motors)))
    print(
        f"at_infinity {fit.motor.at_infinity:.6g} and per_mm {fit.motor.per_mm:.5g} fit "
        f"{fit.peaks} peaks to {fit.error_px:.1f} px of blur; launch with rig_file:={arguments.out}"
    )


def _find_autofocus(client: "GraphClient", camera: str) -> tuple[str, dict[str, Any]]:
    """Return the name and the parameters of the node that drives the camera's lens."""
    announced, deadline = client.collect(topics.SETTINGS), time.monotonic() + _DISCOVERY_SECONDS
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
    client: "GraphClient",
    node: str,
    settings: dict[str, Any],
    rig: Rig,
    camera: NarrowCamera,
    sweeps: int,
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

    client.listen(narrow_topics(camera.name).lens_state, on_lens)
    client.listen(topics.EYE_IMAGE, on_eyes)
    peaks: list[Peak] = []
    lack = "no sweep was made"
    for number in range(1, sweeps + 1):
        del lens[:], frames[:]
        client.call(f"{node}/sweep", services.TRIGGER, services.Empty())
        time.sleep(sum(sweep_legs(motor, settings["sweep_seconds"])))
        if not lens:
            raise GazegraphError(f"the lens does not move; see the diagnostics of {node}")
        peaks += sweep_peaks(np.array(list(lens)), np.array(list(frames)))
        try:
            return fit_mapping(peaks, camera.lens, motor)
        except InputError as error:
            lack = str(error)
            print(f"sweep {number}: {lack}", flush=True)
    raise InputError(f"no mapping was found: {lack}")
