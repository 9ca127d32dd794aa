import json
import math
from contextlib import closing

import numpy as np
import pytest
from support.bags import header
from support.expectations import wait_for
from support.gazes import FRAME, START, gaze_at, sphere, toward
from support.lab import Lab

from gazegraph.errors import GazegraphError
from gazegraph.graph import target_run, topics
from gazegraph.messages.attention import Attention, Targets
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.calibration import RunState
from gazegraph.messages.cues import Cues, FollowedEye, RoomLight
from gazegraph.messages.diagnostics import DiagnosticArray, DiagnosticStatus, Level
from gazegraph.messages.study import MarkerKind, Playback
from gazegraph.views.monitor import roster, runs


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setattr(target_run, "PATIENCE_SECONDS", 0)
    with closing(Lab(tmp_path)) as made:
        made.page()
        yield made


def measure(lab, run, name, x=0.5, **look):
    lab.act("show_target", run=run, id=name, x=0.5, y=0.5)
    lab.look(0.9, seconds=0.5)
    lab.look(x, seconds=0.55, **look)
    lab.settle()
    return lab.act("measure", run=run, seconds=0.5)


def whole_run(lab, kind, names="ab", adding=False, **look):
    run = lab.act("begin_run", kind=kind, total=len(names), adding=adding)["run"]
    for name in names:
        measure(lab, run, name, **look)
    lab.act("finish_run", run=run)
    return lab.page()["calibration"]


def test_validation_measures_the_look_alone_and_a_point_can_be_redone(lab):
    off = 0.5 + 600 * math.tan(math.radians(1.5)) / 520
    assert "accuracy 1.50°, scatter 0.00°" in whole_run(lab, "VALIDATION", x=off)["validation"]
    shown = whole_run(lab, "VALIDATION", "b", adding=True)
    assert [point["error"] for point in shown["points"]] == [1.5, 0]
    assert lab.sent[topics.MARKERS][-1].label == shown["validation"]
    assert math.degrees(lab.sent[topics.VALIDATION][-1].accuracy) == pytest.approx(0.75)


def test_results_go_with_their_calibration(lab):
    whole_run(lab, "CALIBRATION")
    lab.act("stop_recording")
    assert "next bag" in whole_run(lab, "VALIDATION")["validation"]
    lab.act("reset")
    shown = lab.page()["calibration"]
    assert not any(shown.values())


def test_a_cancelled_run_keeps_the_calibration_and_says_that_it_was_cancelled(lab):
    before = whole_run(lab, "CALIBRATION")
    run = lab.act("begin_run", kind="CALIBRATION", total=9)["run"]
    measure(lab, run, "c", x=0.1)
    assert lab.page()["run"] == {"kind": "calibration", "shown": 1, "total": 9}
    with pytest.raises(GazegraphError, match="being shown already"):
        lab.act("begin_run", kind="GRID", total=9)
    lab.act("cancel_run", run=run)
    after = lab.page()["calibration"]
    assert (after["points"], after["redo"]) == (before["points"], None)
    assert [held.reason for held in lab.sent[topics.MAPPING]] == ["start", "solve"]
    assert lab.sent[topics.RUN][-1].state == RunState.CANCELLED
    with pytest.raises(GazegraphError, match="was stopped"):
        lab.act("finish_run", run=run)


def test_a_run_whose_tab_has_gone_is_cancelled(lab, monkeypatch):
    lab.act("begin_run", kind="GRID", total=25)
    monkeypatch.setattr(runs, "ABANDONED_SECONDS", 0)
    wait_for(lambda: not lab.page()["run"])
    assert lab.sent[topics.MARKERS][-1].kind == MarkerKind.TRIAL_END


def test_a_new_session_ends_a_run_and_leaves_no_marker_in_the_new_bag(lab):
    run = lab.act("begin_run", kind="CALIBRATION", total=9)["run"]
    measure(lab, run, "a")
    lab.act("start_session", participant="P02")
    lab.settle()
    with pytest.raises(GazegraphError, match="a new session began"):
        lab.act("show_target", run=run, id="b", x=0.5, y=0.5)
    lab.act("cancel_run", run=run)
    assert len(lab.sent[topics.MARKERS]) == 1
    assert whole_run(lab, "CALIBRATION", "c", adding=True)["inForce"]


def test_consent_is_not_confirmed_for_a_person_whom_the_tab_has_not_seen(lab):
    seen = lab.page()["session"]["id"]
    lab.act("start_session", participant="P02")
    lab.settle()
    with pytest.raises(GazegraphError, match="another session"):
        lab.act("consent", session=seen, given=True)


def test_gaze_that_does_not_come_is_named(lab):
    run = lab.act("begin_run", kind="CALIBRATION", total=9)["run"]
    with pytest.raises(GazegraphError, match=r"gaze is 0\.3 s late"):
        measure(lab, run, "a", late=0.3)


def test_a_named_target_is_announced_with_its_place(lab):
    toy = sphere("toy", 10)
    lab.send(topics.ALL_TARGETS, Targets(Header(0, FRAME), [toy, sphere("far", 0, frame_id="x")]))
    lab.settle()
    run = lab.act("begin_run", kind="CALIBRATION", total=1, adding=True)["run"]
    lab.act("show_target", run=run, id="toy")
    (marker,) = lab.sent[topics.MARKERS]
    assert (marker.header.frame_id, marker.position) == (FRAME, toy.pose.position)
    with pytest.raises(GazegraphError, match="is not known"):
        lab.act("show_target", run=run, id="far")


def test_the_state_is_strict_json_and_a_new_session_empties_the_trace(lab):
    lab.send(topics.ALL_TARGETS, Targets(Header(0, FRAME), [sphere("toy", 10, -5, radius_deg=2)]))
    lab.send(topics.GAZE, gaze_at(START, (3, 4)))
    lab.send(topics.GAZE, gaze_at(START + SECOND, Status.BLINK))
    lab.send(topics.ATTENTION, Attention(Header(START + SECOND, FRAME), Status.BLINK))
    light = RoomLight(toward(20, -30), True, 1.0)
    lab.send(topics.CUES, Cues(header(0), ["lights"], np.ones(1), FollowedEye.LEFT, [light]))
    page = json.loads(json.dumps(lab.page(), allow_nan=False))
    assert page["cues"]["lights"] == [{"place": [20, -30], "inUse": True}]
    live = json.loads(json.dumps(lab.act("live", after="0"), allow_nan=False))
    assert live["samples"] == [[1000, 3, 4], [1001, None, None]]
    assert live["targets"] == [{"name": "toy", "centre": [10, -5], "radius": 2}]
    assert len(lab.act("live", after=str(START))["samples"]) == 1
    lab.act("start_session", participant="next")
    lab.settle()
    assert lab.act("live", after="0")["samples"] == []


def test_a_dead_recorder_shows_to_a_page_that_is_opened_later(lab, monkeypatch):
    assert lab.page()["recorder"] == "well"
    lab.kill("recorder")
    lab.stages["monitor"].latest.roster.listen_afresh()
    assert lab.page()["recorder"] == "unheard"
    monkeypatch.setattr(roster, "SILENT_SECONDS", 0)
    page = lab.page()
    assert page["recorder"] == "silent"
    assert {node["name"]: node["message"] for node in page["nodes"]}[
        "recorder"
    ] == "does not answer"


def test_a_replay_is_named(lab):
    lab.send(topics.PLAYBACK, Playback(header(0), "/data/study/P01", 2.0, 60.0))
    lab.look(0.5, late=20)
    assert lab.page()["delay"] is None
    assert lab.page()["playback"] == {
        "bag": "study/P01",
        "position": 2,
        "duration": 60,
        "ended": False,
    }


def test_health_shows_this_rig_alone():
    nodes = roster.Roster()
    names = "/left/attention", "/right/attention", "/left/arm/driver", "battery: level"
    statuses = [DiagnosticStatus(Level.WARN, name, name) for name in names]
    nodes.keep_diagnostics("/left", DiagnosticArray(Header(), statuses))
    assert [node["message"] for node in nodes.rows()] == [names[0]]


def test_with_no_page_open_it_reads_no_samples(tmp_path):
    with closing(Lab(tmp_path)) as lab:
        read = [inlet.topic for inlet in lab.stages["monitor"].inlets if inlet.when()]
    assert {topic.delivery for topic in read} == {topics.Delivery.LATCHED}
    assert topics.MAPPING in read
    assert topics.SUBJECT not in read
