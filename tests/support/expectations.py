"""What a running graph must show, whether gazegraph launch or ros2 launch started it."""

import os
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

from gazegraph.arrays import angle_between
from gazegraph.graph import topics
from gazegraph.launching.simulated_rigs import simulated_rig
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.diagnostics import Level
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.recordings.bag_writer import BagWriter

LAUNCH_FILES = ("camera", "corneal", "screen", "infrared", "replay", "extra_camera")
MEDIAN_ERROR_DEG = {"camera": 9, "corneal": 3.5, "screen": 1.8, "infrared": 0.6, "replay": 0.01}
"""What each rig may show on the simulator with no calibration, at `_SPOTS`."""
_SPOTS = (0.3, 0.9), (0.7, 0.9)
PATIENCE_SECONDS = 60


def wait_for(condition, meanwhile=lambda: None, explain=lambda: "", seconds=PATIENCE_SECONDS):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain\n{explain()}"
        meanwhile()
        time.sleep(0.02)
    return value


def arguments_without_hardware(launch_file, scratch):
    if launch_file == "extra_camera":
        return {"camera": "narrow", "source": "sim"}
    if launch_file != "replay":
        return simulated_rig(launch_file, scratch) | {"monitor_port": "0"}
    with BagWriter(scratch / "played") as bag:
        for index in range(90):
            stamp = SECOND + index * SECOND // 30
            gaze = Gaze(Header(stamp, "eye"), Status.VALID, (0, 0, 0.5), (0.6, 0, -0.8), 0.01)
            bag.write(topics.TRUTH, gaze, stamp)
            bag.write(topics.GAZE, gaze, stamp)
    return {"bag": str(scratch / "played"), "loop": "true", "monitor_port": "0"}


def assert_does_its_job(launch_file, client):
    if launch_file == "extra_camera":
        frames = client.collect(topics.NARROW_IMAGE)
        wait_for(lambda: len(frames) > 10)
        assert frames[0].header.frame_id == "narrow_optical_frame"
    else:
        assert_gaze_follows_the_truth(launch_file, client)


def assert_gaze_follows_the_truth(rig, client):
    gazes, truths = client.collect(topics.GAZE), client.collect(topics.TRUTH)

    def pairs():
        true = {t.header.stamp: t.direction for t in truths[:] if t.status == Status.VALID}
        valid = [g for g in gazes[:] if g.status == Status.VALID and g.header.stamp in true]
        return len(valid) >= 60 and np.array([(g.direction, true[g.header.stamp]) for g in valid])

    def show():
        stamp, spot = time.time_ns(), _SPOTS[int(1.5 * time.time()) % len(_SPOTS)]
        client.send(topics.MARKERS, Marker(Header(stamp), MarkerKind.STIMULUS_ON, "dot", *spot))

    with repeating(show, 0.2):
        wait_for(lambda: pairs() is not False)
    found, true = pairs().transpose(1, 0, 2)
    assert np.degrees(np.median(angle_between(found, true))) < MEDIAN_ERROR_DEG[rig]


def assert_healthy(client, nodes):
    latest = {}
    client.listen(
        topics.DIAGNOSTICS, lambda array: latest.update({s.name: s for s in array.status})
    )
    wait_for(
        lambda: all(name in latest and latest[name].level < Level.ERROR for name in nodes),
        explain=lambda: [(name, status.message) for name, status in latest.items()],
    )


def unavailable(reason):
    """Skip the test for want of something that CI must have."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_namespaces():
    if not shutil.which("ip") or subprocess.run(["unshare", "--net", "true"]).returncode:
        unavailable("namespaces need root and iproute2")


@contextmanager
def repeating(step, seconds):
    """Call `step` on another thread, after each pause of `seconds`, while the block runs."""
    done = threading.Event()

    def repeat():
        while not done.wait(seconds):
            step()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
