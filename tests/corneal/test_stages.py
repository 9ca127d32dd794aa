"""``limbus_tracker`` and ``gaze_estimator`` together."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from support.eyes import FIVE, OTHERS, degrees_between, frame_of, still

from gazegraph.corneal.sitter import Sitter
from gazegraph.geometry.screen import ScreenGeometry, write_screen
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import Header, Side, Status
from gazegraph.messages.codec import deserialize, serialize
from gazegraph.messages.face import EyeImage
from gazegraph.messages.limbus import Limbus
from gazegraph.messages.services import Empty, PointRequest
from gazegraph.messages.study import Session
from gazegraph.sim.room import TARGETS, USUAL_LAMPS, Room
from gazegraph.sim.stills import eye_still
from gazegraph.stages.gaze_estimator import GazeEstimator, GazeEstimatorParameters
from gazegraph.stages.limbus_tracker import LimbusTracker, LimbusTrackerParameters


class Graph:
    def __init__(self, method="default", **parameters):
        self.tracker = LimbusTracker(LimbusTrackerParameters(method))
        self.estimator = GazeEstimator(GazeEstimatorParameters(method, **parameters))
        self.pipeline = Pipeline([self.tracker, self.estimator])
        wanted = topics.EYE_LIMBUS, topics.GAZE, topics.PROFILE, topics.SCREEN
        self.limbi, self.gazes, self.profiles, self.screens = map(self.pipeline.collect, wanted)
        self.frames, self._indices = [], count()
        self.pipeline.__enter__()

    def send(self, frame):
        self.frames.append(frame)
        self.pipeline.send(topics.EYE_IMAGE, frame)
        return self.gazes[-1]

    def show(self, *eyes, frames=1):
        return [self.send(frame_of(next(self._indices), *eyes)) for _ in range(frames)][-1]

    def call(self, name, request=None):
        response = self.estimator.endpoints[name].call(request or Empty())
        self.pipeline.drain()
        return response

    def calibrate(self, label=lambda eye: {"target": tuple(eye.target)}):
        for point in FIVE:
            eye = still(point, seed=1)
            stamp = self.show(eye, frames=2).header.stamp
            assert self.call("add_point", PointRequest(start=stamp, **label(eye))).success
        return self.call("solve")

    def error(self):
        eyes = [still(point, seed=1) for point in OTHERS]
        return np.mean([degrees_between(self.show(e).direction, e.truth.direction) for e in eyes])


@pytest.mark.parametrize(("method", "limit"), [("default", 3), ("paper", 15)])
def test_both_eyes_give_one_gaze(method, limit):
    graph, eyes = Graph(method), [still((8, -5), side) for side in Side]
    gaze = graph.show(*eyes, frames=3)
    assert degrees_between(gaze.direction, eyes[0].target - gaze.origin) < limit
    assert gaze.reflection_u == gaze.eyes[0].reflection_u
    for found, eye in zip(gaze.eyes, eyes, strict=True):
        assert found.reflection_u == pytest.approx(eye.truth.reflection_u, abs=2 * limit)
        assert degrees_between(found.optical_axis, eye.truth.optical_axis) < limit + 1
    again = deserialize(serialize(graph.limbi[-1]), Limbus)
    assert np.array_equal(again.eyes[0].edges, graph.limbi[-1].eyes[0].edges)


def test_every_frame_gets_one_answer_whatever_is_wrong_with_it():
    graph, eye, closed = Graph(), still(), still(closure=1.0)
    graph.show(eye)
    assert graph.show(closed).status == Status.BLINK
    one_open = graph.show(still((0, 0), Side.LEFT), closed)
    assert [e.status for e in (one_open, *one_open.eyes)] == [
        Status.VALID,
        Status.VALID,
        Status.BLINK,
    ]
    no_face = graph.send(EyeImage(Header(5), Status.NO_FACE))
    assert no_face.status == Status.NO_FACE
    assert np.isnan([*no_face.direction, no_face.error95]).all()
    damaged = frame_of(9, eye)
    damaged.crops[0].image = replace(damaged.crops[0].image, data=np.zeros(9, np.uint8))
    assert graph.send(damaged).status == Status.LOST
    assert "damaged" in graph.tracker.health.summary()[1]
    for index in (20, 20, 3, 19):
        assert degrees_between(graph.send(frame_of(index, eye)).direction, eye.truth.direction) < 4
    assert len(graph.gazes) == len(graph.limbi) == len(graph.frames)


def test_calibration_is_put_in_force_and_a_new_session_forgets_it():
    graph = Graph()
    assert "add points" in graph.call("solve").message
    solution = graph.calibrate()
    assert solution.success
    assert (solution.ids, solution.rejected) == (list("12345"), [])
    assert graph.error() < 0.9
    graph.pipeline.send(topics.SESSION, Session(Header(), "next"))
    assert graph.profiles[-1].document == ""
    assert not graph.call("solve").success
    assert graph.error() == Graph().error()


def test_reflections_are_marked_in_the_full_image():
    def label(eye):
        truth = eye.truth
        return {
            "reflection_u": truth.reflection_u,
            "reflection_v": truth.reflection_v,
            "side": truth.side,
            "target": (0, 0, 0),
        }

    graph, eye = Graph(), still(OTHERS[0], seed=1)
    assert graph.calibrate(label).success
    assert graph.show(eye).reflection_v == pytest.approx(eye.truth.reflection_v, abs=1)
    assert "give a target" in graph.call("add_point", PointRequest()).message


def test_the_recorded_profiles_give_the_live_result_again():
    live = Graph()
    live.calibrate()
    live.error()
    again, profiles = Graph(), list(live.profiles)
    for frame in live.frames:
        while profiles and profiles[0].header.stamp < frame.header.stamp:
            again.estimator.restore(profiles.pop(0))
        again.send(frame)
    assert list(map(serialize, again.gazes)) == list(map(serialize, live.gazes))


def test_a_screen_gives_and_takes_points(tmp_path):
    corners = (0.3, -0.5, -0.2), (-0.3, -0.5, -0.2), (0.3, -0.1, -0.3)
    screen = ScreenGeometry(*corners, (0, 0, 0.5), frame_id="camera")
    write_screen(tmp_path / "screen.yaml", screen)
    graph, eye = Graph(screen_file=str(tmp_path / "screen.yaml")), still(OTHERS[0], seed=1)

    def label(eye):
        x, y = screen.hit(eye.truth.direction, eye.truth.origin)
        return {"screen_x": x, "screen_y": y}

    assert graph.screens[0].top_left == screen.top_left
    assert graph.calibrate(label).success
    gaze = graph.show(eye)
    assert (gaze.screen_x, gaze.screen_y) == pytest.approx(tuple(label(eye).values()), abs=0.04)
    assert np.isnan(graph.send(replace(frame_of(99, eye), header=Header(1, "other"))).screen_x)
    assert "gaze's frame" in graph.estimator.health.summary()[1]


def test_a_still_eye_is_carried_with_the_head_and_a_turn_is_answered_at_once(monkeypatch):
    graph, room = Graph(), Room(lamps=USUAL_LAMPS)
    first, swayed, turned = (
        eye_still(target, room=room, seconds=seconds)
        for target, seconds in (("ball", 0), ("ball", 0.03), ("blocks", 0.07))
    )
    before = graph.show(first)
    with monkeypatch.context() as patch:
        patch.setattr(Sitter, "weigh", lambda *_: pytest.fail("the eye was fitted again"))
        gaze = graph.show(swayed)
    step = swayed.truth.reflection_u - first.truth.reflection_u
    assert gaze.reflection_u - before.reflection_u == pytest.approx(step, abs=0.5)
    assert degrees_between(graph.show(turned).direction, turned.truth.direction) < 4


def test_a_second_person_needs_no_calibration_and_a_moved_lamp_does_no_harm():
    graph, room, looks = Graph(), Room(lamps=USUAL_LAMPS), list(TARGETS)

    def look(target, seed):
        eyes = [eye_still(target, side, seed, room=room) for side in Side]
        gaze = graph.show(*eyes, frames=7)
        error = degrees_between(gaze.direction, eyes[0].target - gaze.origin)
        return gaze, eyes[0].target, error

    for gaze, target, _ in (look(target, seed=1) for target in looks):
        graph.call("add_point", PointRequest(start=gaze.header.stamp, target=tuple(target)))
    assert graph.call("solve").success
    graph.pipeline.send(topics.SESSION, Session(Header(), "next"))
    assert "position_mm" in graph.profiles[-1].room
    assert np.mean([look(target, seed=2)[2] for target in looks]) < 1.5
    room.lamps = [replace(lamp, azimuth_deg=lamp.azimuth_deg + 8) for lamp in room.lamps]
    for gaze, _, error in (look(target, seed=2) for target in looks):
        assert error < np.degrees(gaze.error95)
