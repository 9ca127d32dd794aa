"""Whose gaze, whose profile and whose room: ``gaze_estimator`` with several people."""

from itertools import count

import numpy as np
import pytest
from support.eyes import degrees_between
from support.sitters import LOOKS, Sitter

from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import Header, Status
from gazegraph.messages.codec import deserialize, serialize
from gazegraph.messages.cues import Cues
from gazegraph.messages.limbus import Limbus
from gazegraph.messages.services import Empty, FileRequest, PointRequest
from gazegraph.messages.study import Session
from gazegraph.stages.gaze_estimator import GazeEstimator, GazeEstimatorParameters


class Graph:
    def __init__(self, **parameters):
        self.stage = GazeEstimator(GazeEstimatorParameters(**parameters))
        self.pipeline = Pipeline([self.stage])
        wanted = topics.GAZE, topics.PEOPLE_GAZE, topics.CUES, topics.PROFILE
        self.gazes, self.everyone, self.cues, self.profiles = map(self.pipeline.collect, wanted)
        self.frames, self._indices = [], count()
        self.pipeline.__enter__()

    def send(self, people, limbus):
        self.frames.append((people, limbus))
        self.pipeline.send(topics.PEOPLE, people)
        self.pipeline.send(topics.EYE_LIMBUS, limbus)

    def show(self, sitter, look=(8, 3), *others, frames=1):
        """Return the last gaze's error in degrees."""
        for _ in range(frames):
            self.send(*sitter.messages(look, next(self._indices), *others))
        return degrees_between(self.gazes[-1].direction, sitter.truth(look))

    def call(self, name, request=None):
        response = self.stage.endpoints[name].call(request or Empty())
        self.pipeline.drain()
        return response

    def calibrate(self, sitter):
        for look in LOOKS[:5]:
            self.show(sitter, look, frames=8)
            start = self.gazes[-5].header.stamp
            assert self.call(
                "add_point", PointRequest(start=start, target=sitter.target(look))
            ).success
        assert self.call("solve").success
        return self


@pytest.mark.parametrize("close_ups", [False, True])
def test_everyone_gets_one_gaze_a_frame_and_gaze_is_the_subjects(close_ups):
    graph = Graph(close_ups=close_ups)
    graph.show(Sitter(4), (0, 0), Sitter(7, seat=(0.3, 0, 1)), frames=2)
    assert [gaze.person for gaze in graph.gazes] == [4, 4]
    assert sorted(gaze.person for gaze in graph.everyone) == [4, 4, 7, 7]


def test_the_face_answers_when_the_close_ups_cannot():
    graph, (people, _) = Graph(), Sitter().messages((0, 0), 0)
    graph.send(people, Limbus(people.header, Status.OUT_OF_VIEW, person=1))
    graph.pipeline.send(topics.EYE_LIMBUS, Limbus(Header(10**10), Status.OUT_OF_VIEW, person=1))
    assert [gaze.status for gaze in graph.gazes] == [Status.VALID, Status.OUT_OF_VIEW]


def test_a_profile_stays_with_its_person_and_ends_with_the_session():
    first, second = Sitter(1, lights=()), Sitter(2, lights=())
    graph = Graph().calibrate(first)
    assert graph.show(first, frames=3) < 2
    assert graph.show(second, frames=3) > 3
    assert (graph.profiles[-1].reason, graph.profiles[-1].document) == ("subject", "")
    assert not graph.call("solve").success
    assert graph.show(first, frames=3) < 2
    assert "appearance" in graph.profiles[-1].document
    graph.show(second)
    graph.pipeline.send(topics.SESSION, Session(Header(), "next"))
    assert graph.show(first, frames=3) > 3


def test_a_profile_given_at_the_start_is_the_first_subjects_alone(tmp_path):
    path = str(tmp_path / "profile.yaml")
    assert Graph().calibrate(Sitter(lights=())).call("save", FileRequest(path)).success
    graph = Graph(profile=path)
    assert graph.show(Sitter(5, lights=()), frames=3) < 2
    assert graph.show(Sitter(6, lights=()), frames=3) > 3


def test_the_room_outlasts_a_session_and_a_restart_and_is_saved_loaded_and_reset(tmp_path):
    path, newcomer = str(tmp_path / "room.yaml"), Sitter(2, bias=(-2, 5))
    assert "no steady light" in Graph().call("save_room", FileRequest(path)).message
    graph = Graph().calibrate(Sitter())
    graph.pipeline.send(topics.SESSION, Session(Header(), "next"))
    assert graph.show(newcomer, frames=16) < 2.5
    cues = deserialize(serialize(graph.cues[-1]), Cues)
    assert (cues.names, cues.advice) == (["network", "lights"], "")
    assert [light.in_use for light in cues.lights] == [True, True]
    restarted = Graph()
    restarted.stage.restore(graph.profiles[-1])
    assert restarted.show(newcomer, frames=3) < 2.5

    assert graph.call("save_room", FileRequest(path)).success
    assert Graph(room_file=path).show(newcomer, frames=3) < 2.5
    graph.call("reset_room")
    assert graph.show(newcomer, frames=9) > 4
    assert graph.call("load_room", FileRequest(path)).success
    assert graph.show(newcomer, frames=9) < 2.5
    assert "not a profile" in graph.call("load", FileRequest(path)).message


@pytest.mark.parametrize(
    ("parameters", "lights", "advice"),
    [({}, (), "one lamp beside the camera"), ({"room_frame": "odom"}, [(0, 0, 0)], "TF")],
)
def test_it_says_what_would_help(parameters, lights, advice):
    graph = Graph(**parameters)
    graph.show(Sitter(lights=lights))
    assert advice in graph.cues[-1].advice


def test_the_recorded_calibrations_give_the_live_result_again():
    live, again = Graph().calibrate(Sitter()), Graph()
    live.show(Sitter(), frames=8)
    live.show(Sitter(2), frames=8)
    live.call("reset_room")
    live.show(Sitter(), frames=3)
    profiles = list(live.profiles)
    for people, limbus in live.frames:
        while profiles and profiles[0].header.stamp < limbus.header.stamp:
            again.stage.restore(profiles.pop(0))
        again.send(people, limbus)
    found, expected = (np.array([g.direction for g in run.gazes]) for run in (again, live))
    assert found == pytest.approx(expected, abs=1e-9)
