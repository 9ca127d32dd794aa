import json
from dataclasses import replace

import pytest
from support.gazes import FRAME, START, gaze_at, sphere

from gazegraph.errors import GazegraphError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.launching.simulated_mapping import SCREEN_FILE, write_simulated_mapping
from gazegraph.messages.attention import Attention, Targets
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.diagnostics import DiagnosticArray, DiagnosticStatus, Level
from gazegraph.messages.study import Session
from gazegraph.stages.gaze_mapper import GazeMapper, GazeMapperParameters
from gazegraph.stages.monitor import Monitor, MonitorParameters
from gazegraph.views.monitor import snapshot
from gazegraph.views.monitor.requests import Request

SCREEN = replace(ScreenGeometry.centred((1000, 600), (500, 300), 600), frame_id=FRAME)


@pytest.fixture
def monitor():
    stage = Monitor(MonitorParameters(port=0, rig="infrared"))
    stage.controls.now = lambda: START + SECOND
    with Pipeline([stage]) as stage.pipeline:
        stage.pipeline.send(topics.SCREEN, SCREEN.to_message(0))
        yield stage


def act(monitor, name, **fields):
    answer = monitor.controls.actions()[name](Request(fields))
    monitor.pipeline.drain()
    return answer


def test_validation_measures_the_look_alone(monitor):
    with pytest.raises(GazegraphError, match="no gaze was measured"):
        act(monitor, "validate", x=0.5, y=0.5, seconds=0.5)
    for step in range(50):
        place = (20, 0) if step < 25 else Status.BLINK if step < 30 else (1.5, 0.2 * (-1) ** step)
        monitor.pipeline.send(topics.GAZE, gaze_at(START + step * SECOND // 50, place))
    assert act(monitor, "validate", x=0.5, y=0.5, seconds=0.5) == {"error": 1.5, "scatter": 0.2}


def test_starting_a_calibration_keeps_the_one_in_force(monitor, tmp_path):
    write_simulated_mapping(tmp_path / "mapping.yaml")
    mapper = GazeMapper(GazeMapperParameters(str(SCREEN_FILE)))
    monitor.controls.call = lambda name, _, request: mapper.endpoints[name.split("/")[1]].call(
        request
    )
    act(monitor, "clear_points")
    act(monitor, "load", path=str(tmp_path / "mapping.yaml"))
    before = mapper.calibration()
    act(monitor, "clear_points")
    assert before is not None
    assert mapper.calibration() == before


def test_a_named_target_is_announced_with_its_place(monitor):
    markers, toy = monitor.pipeline.collect(topics.MARKERS), sphere("toy", 10)
    targets = [toy, sphere("far", 0, frame_id="base")]
    monitor.pipeline.send(topics.ALL_TARGETS, Targets(Header(0, FRAME), targets))
    act(monitor, "marker", kind="STIMULUS_ON", label="toy", place="toy")
    assert (markers[0].header.frame_id, markers[0].position) == (FRAME, toy.pose.position)
    with pytest.raises(GazegraphError, match="is not known"):
        act(monitor, "add_point", id="far", place="far", seconds=0.5)


def test_the_state_is_strict_json_and_a_new_session_empties_the_trace(monitor):
    send = monitor.pipeline.send
    send(topics.SESSION, Session(Header(), "first"))
    send(topics.ALL_TARGETS, Targets(Header(0, FRAME), [sphere("toy", 10, -5, radius_deg=2)]))
    send(topics.GAZE, gaze_at(START, (3, 4)))
    send(topics.GAZE, gaze_at(START + SECOND, Status.BLINK))
    send(topics.ATTENTION, Attention(Header(START + SECOND, FRAME), Status.BLINK))
    live = json.loads(json.dumps(snapshot.live(monitor.latest, 0), allow_nan=False))
    assert live["samples"] == [[1000, 3, 4], [1001, None, None]]
    assert live["targets"] == [{"name": "toy", "centre": [10, -5], "radius": 2}]
    assert len(snapshot.live(monitor.latest, START)["samples"]) == 1
    send(topics.SESSION, Session(Header(), "second"))
    assert snapshot.live(monitor.latest, 0)["samples"] == []


def test_health_shows_this_rig_alone(monitor):
    monitor.latest.namespace = "/left"
    names = "/left/attention", "/right/attention", "/left/arm/driver", "battery: level"
    statuses = [DiagnosticStatus(Level.WARN, name, name) for name in names]
    monitor.pipeline.send(topics.DIAGNOSTICS, DiagnosticArray(Header(), statuses))
    assert [node["message"] for node in snapshot.overview(monitor.latest)["nodes"]] == [names[0]]
