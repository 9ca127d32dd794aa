"""What this computer lacks, and how to fix it."""

import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

from gazegraph.errors import GazegraphError
from gazegraph.files import models
from gazegraph.graph import topics
from gazegraph.graph.leftovers import SHARED_MEMORY
from gazegraph.live.camera_check import check_cameras
from gazegraph.messages.base import Header, Status
from gazegraph.messages.diagnostics import Level
from gazegraph.messages.gaze import Gaze
from gazegraph.nodes.context import ros_is_installed
from gazegraph.nodes.dds_profile import PROFILE
from gazegraph.nodes.network import PROFILE_VARIABLES, plan_reach, unused_domain

Findings = Iterator[tuple[Level, str]]

DEVICES = Path("/dev")
_SHARED_MEMORY_MB = 256
_ECHO_ATTEMPTS = 50


def check_computer() -> Iterator[tuple[Level, str, str]]:
    """Yield each finding's level, its subject, and what was found or how to mend it."""
    checks: dict[str, Callable[[], Findings]] = {"ROS 2": _without_ros}
    if ros_is_installed():
        checks = {
            "DDS profile": _profile,
            "ROS 2": _ros,
            "shared memory": _shared_memory,
            "frames": _frames,
        }
    if sys.platform == "linux":
        checks |= {
            "cameras": lambda: _devices("video*", "a camera, or use an outside driver's topics"),
            "lens": lambda: _devices("tty[AU][CS][MB]*", "the controller, unless focus is fixed"),
        }
    failed = set()
    for subject, check in (checks | {"models": _models, "extras": _extras}).items():
        if _profile in failed and check in (_ros, _frames):
            continue  # Importing rclpy ends the process if it lacks the middleware that is set.
        try:
            findings = list(check())
        except (GazegraphError, OSError) as error:
            findings = [(Level.ERROR, str(error))]
            failed.add(check)
        yield from ((level, subject, text) for level, text in findings)


def _without_ros() -> Findings:
    yield Level.WARN, "not installed; graphs run in one process, which no other program can join"


def _profile() -> Findings:
    reach = plan_reach([], os.environ)
    if reach.warning:
        yield Level.WARN, reach.warning
    if reach.variant:
        names = " and ".join(PROFILE_VARIABLES)
        yield Level.OK, f"{PROFILE}; an outside camera driver needs it too, in {names}"
    else:
        yield Level.WARN, "yours; it needs room for whole frames in shared memory"


def _frames() -> Findings:
    from gazegraph.nodes.client import graph_client

    with graph_client() as client:
        yield from check_cameras(client)


def _ros() -> Findings:
    from gazegraph.nodes.client import graph_client

    heard = threading.Event()
    with graph_client(domain=unused_domain()) as client:
        client.listen(topics.GAZE, lambda _: heard.set())
        for _ in range(_ECHO_ATTEMPTS):
            client.send(topics.GAZE, Gaze(Header(), Status.LOST))
            if heard.wait(0.1):
                break
    if heard.is_set():
        yield Level.OK, f"{os.environ.get('ROS_DISTRO', 'jazzy, from wheels')}; a message came back"
    else:
        yield Level.ERROR, "a message did not come back; allow UDP on 127.0.0.1 in the firewall"


def _shared_memory() -> Findings:
    free = shutil.disk_usage(SHARED_MEMORY).free // 10**6
    if free < _SHARED_MEMORY_MB:
        yield (
            Level.ERROR,
            f"{free} MB is free in {SHARED_MEMORY} and frames need {_SHARED_MEMORY_MB}; give "
            "Docker --ipc=host or --shm-size=1g, or run: sudo mount -o remount,size=1G /dev/shm",
        )
    else:
        yield Level.OK, f"{free} MB free"


def _devices(pattern: str, what: str) -> Findings:
    found = sorted(DEVICES.glob(pattern))
    if not found:
        yield Level.WARN, f"none found; plug in {what}"
    for device in found:
        if os.access(device, os.R_OK | os.W_OK):
            yield Level.OK, str(device)
        else:
            fix = f"sudo usermod -aG {device.group()} $USER, and log in again"
            yield Level.ERROR, f"no permission for {device}; run {fix}"


def _models() -> Findings:
    for model, absence in models.describe():
        if absence:
            level = Level.WARN if model.without else Level.ERROR
            yield level, f"that for {model.purpose} is {absence}; {models.ADVICE}"
        else:
            yield Level.OK, f"{model.purpose}, {next(iter(model.files))}"


def _extras() -> Findings:
    for modules, use, fix in (
        (("tobii_research", "TittaPy_v2"), "Tobii trackers", "pip install '.[tobii]'"),
        (("pylsl",), "Lab Streaming Layer", "pip install '.[lsl]'"),
        (("tf2_ros",), "TF frames", "run on the robot's ROS, with tf2_ros"),
        (("hri_msgs",), "ROS4HRI", "run on the robot's ROS, with hri_msgs"),
    ):
        if any(find_spec(module) for module in modules):
            yield Level.OK, f"{use} can be used"
        else:
            yield Level.WARN, f"no support for {use}; if you need it, {fix}"
