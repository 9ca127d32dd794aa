"""The experiment class, and the guide's commands, on the simulator."""

import math
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml
from support.live import WITHOUT_ROS, live_graph, need_ros

from gazegraph.errors import GazegraphError, InputError
from gazegraph.graph import topics
from gazegraph.live import graph as live
from gazegraph.live.experiment import Experiment
from gazegraph.live.watching import Dwell
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.study import MarkerKind
from gazegraph.recordings.bag_reader import Bag

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "preferential_looking"
RUN_SCRIPT = "import runpy, sys; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
# The simulated person finds a target sooner than an infant does.
HURRY = "from gazegraph import Experiment as E\n" + "".join(
    f"E.{name}.__defaults__ = E.{name}.__defaults__[0], 0.8\n" for name in ("calibrate", "validate")
)


@pytest.fixture
def without_ros(monkeypatch):
    monkeypatch.setattr(live, "ros_is_installed", lambda: False)


def true_depths(path):
    """Return by trial and area how far inside it each true sample was, and the samples' period."""
    stimuli = yaml.safe_load((EXAMPLE / "areas.yaml").read_text())["stimuli"]
    with Bag(path) as bag:
        truth = [(g.header.stamp, g.screen_x, g.screen_y) for g in bag.messages(topics.TRUTH)]
        markers = [m for m in bag.messages(topics.MARKERS) if m.label in stimuli]
    (stamps, x, y), found = np.transpose(truth), {}
    for trial, (on, off) in enumerate(zip(markers[::2], markers[1::2], strict=True), 1):
        shown = (on.header.stamp <= stamps) & (stamps < off.header.stamp)
        for name, area in stimuli[on.label].items():
            left, top, right, bottom = area["screen"]
            found[str(trial), name] = np.min([x - left, right - x, y - top, bottom - y], 0)[shown]
    return found, np.median(np.diff(stamps)) / SECOND


@pytest.mark.parametrize("ros", [pytest.param(True, marks=pytest.mark.live), False])
def test_the_guides_experiment_gives_the_true_looking_times(ros, tmp_path, gazegraph, monkeypatch):
    if ros:
        need_ros()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    guide = (ROOT / "docs" / "guides" / "experiment.md").read_text()
    experiment, export = map(
        shlex.split, re.search(r"```sh\n(.*?)```", guide, re.S)[1].splitlines()
    )
    code = ("" if ros else WITHOUT_ROS) + HURRY + RUN_SCRIPT
    short = ["--trials", "2", "--seconds", "1.5"]
    printed = subprocess.check_output(
        [sys.executable, "-c", code, *experiment[1:], *short], text=True
    )
    assert float(re.search(r"Accuracy: (\S+)", printed)[1]) < 1
    gazegraph(*export[1:])

    table = pl.read_csv(tmp_path / "results" / "looking.csv", infer_schema=False)
    assert set(table["participant"]) == {"P01"}
    exported = {(r["trial"], r["target"]): float(r["looking_s"]) for r in table.to_dicts()}
    truth, period = true_depths(next((tmp_path / "study").iterdir()))
    assert len(truth) == 4
    assert sum((depth > 0).sum() for depth in truth.values()) * period > 0.3
    for key, depth in truth.items():
        # A look within the tracker's error of an edge may fall on either side.
        least, most = ((depth > edge).sum() * period for edge in (0.04, -0.04))
        assert least - 0.05 <= exported[key] <= most + 0.05


def test_waiting_marking_and_wrong_units(without_ros, tmp_path):
    with Experiment("screen", simulated=True, study=tmp_path, monitor_port=0) as study:
        bag = study.start_session("P01")
        with pytest.raises(ZeroDivisionError), study.trial(1), study.stimulus("dot", (0.2, 0.5)):  # noqa: PT012
            assert study.wait_for_look((0.1, 0.3, 0.3, 0.7), 0.2, timeout=30)
            assert math.dist((study.gaze.screen_x, study.gaze.screen_y), (0.2, 0.5)) < 0.2
            assert not study.wait_for_look((0.7, 0.3, 0.9, 0.7), 0.05, timeout=0.2)
            raise ZeroDivisionError
        for wrong, cause in (
            (lambda: study.wait_for_look((860, 440, 1060, 640)), "pixels"),
            (lambda: study.wait_for_look((0.4, 0.6, 0.6, 0.4)), "y down"),
            (lambda: study.wait_for_look((0, 0, 1, 1), 300), "seconds"),
            (lambda: study.wait_for_look("teddy"), "no target 'teddy'"),
            (lambda: study.anchor((-0.5, 0.5), 0.2), "PsychoPy"),
        ):
            with pytest.raises(InputError, match=cause):
                wrong()
    time.sleep(0.5)
    assert study.gaze.status == Status.LOST
    with Bag(bag) as recorded:
        assert [marker.kind for marker in recorded.messages(topics.MARKERS)] == [
            MarkerKind.TRIAL_START,
            MarkerKind.STIMULUS_ON,
            MarkerKind.STIMULUS_OFF,
            MarkerKind.TRIAL_END,
        ]
        assert recorded.count(topics.GAZE_RAW) == recorded.count(topics.GAZE) > 0


def test_a_rig_that_gives_no_gaze_says_why(without_ros, monkeypatch):
    monkeypatch.setattr("gazegraph.live.experiment.READY_SECONDS", 1.5)
    with pytest.raises(GazegraphError, match=r"no gaze came.*absent\.tsv"):
        Experiment("screen", source="absent.tsv", monitor_port=0).__enter__()
    with pytest.raises(InputError, match="pass network:=gaze"):
        Experiment("screen", simulated=True, lsl=True, monitor_port=0).__enter__()


@pytest.mark.live
def test_joining_a_running_graph_loses_no_marker(tmp_path, monkeypatch):
    with live_graph(
        "screen", source="sim", namespace="lab", study=tmp_path, monitor_port=0
    ) as graph:
        monkeypatch.setitem(os.environ, "ROS_DOMAIN_ID", str(graph.domain))
        graph.wait(lambda: graph.health("recorder"))
        with Experiment(namespace="lab") as study:
            bag = study.start_session("P01")
            study.note("first and last")
            study.stop_recording()
    with Bag(bag) as recorded:
        assert [marker.label for marker in recorded.messages(topics.MARKERS)] == ["first and last"]


@pytest.mark.parametrize(("lapse_ms", "reached"), [(100, True), (200, False)])
def test_only_a_short_lapse_leaves_a_look_whole(lapse_ms, reached):
    samples = [(SECOND + ms * 10**6, not 100 < ms < 100 + lapse_ms) for ms in range(0, 450, 5)]
    assert Dwell(0).reaches(0.4, samples) == reached
