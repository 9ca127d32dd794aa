import pytest
from support.bags import at, gaze_at
from support.offset_tracker import OffsetTracker

from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import Header
from gazegraph.messages.services import Empty, FileRequest, PointRequest
from gazegraph.messages.study import Session


class Bench:
    def __init__(self, kept=None):
        self.stage = OffsetTracker()
        if kept:
            self.stage.restore(kept)
        self.pipeline = Pipeline([self.stage])
        self.lists, self.announced = map(self.pipeline.collect, (topics.POINTS, topics.MAPPING))
        self.pipeline.__enter__()

    def call(self, name, request=None):
        answer = self.stage.endpoints[name].call(request or Empty())
        self.pipeline.drain()
        return answer

    def add(self, count, x=0.3, **fields):
        self.pipeline.send(topics.GAZE_RAW, gaze_at(1, x))
        request = PointRequest(screen_x=0.5, screen_y=0.5, **fields)
        return [self.call("add_point", request) for _ in range(count)][-1]


@pytest.fixture
def bench():
    made = Bench()
    made.add(9)
    assert made.call("solve").success
    return made


def test_points_and_errors_are_published_and_outlast_a_restart(bench):
    assert bench.lists[-1].message == "9 of 9 points kept, error 0.86 degrees"
    restarted = Bench(bench.announced[-1])
    assert restarted.announced[-1].points == bench.lists[-1].points
    assert restarted.announced[-1].error == pytest.approx(0.015)
    bench.call("reset")
    assert bench.announced[-1].points == bench.lists[-1].points == []


def test_a_cancelled_attempt_announces_nothing(bench):
    before = list(bench.announced)
    bench.call("begin")
    bench.add(2, x=0.9)
    bench.call("cancel")
    assert (bench.announced, bench.lists[-1].points) == (before, [])


@pytest.mark.parametrize("loss", ["load", "restart"])
def test_a_few_looks_do_not_replace_a_calibration_from_other_points(bench, tmp_path, loss):
    if loss == "load":
        for service in ("save", "load"):
            bench.call(service, FileRequest(str(tmp_path / "offset.yaml")))
    else:
        bench = Bench(bench.announced[-1])
    bench.add(1, x=0.9)
    assert "add 4 more" in bench.call("solve").message
    assert bench.stage.offset == pytest.approx(0.3)
    bench.add(4, x=0.9)
    assert bench.call("solve").success
    assert bench.stage.offset == pytest.approx(0.9)


def test_one_look_is_enough_after_begin(bench):
    bench.call("begin")
    bench.add(1, x=0.9)
    assert bench.call("solve").success


def test_the_rest_of_a_calibration_does_not_reach_the_next_participant(bench):
    bench.add(5)
    bench.pipeline.send(topics.SESSION, Session(Header(), "next"))
    assert "person changed" in bench.add(4).message
    assert not bench.call("solve").success
    assert bench.stage.offset is None
    assert bench.add(1).success


def test_late_gaze_is_not_blamed_on_the_eye(bench):
    assert "gaze is 1.5 s late" in bench.add(1, id="a", start=at(2), end=at(2.5)).message
    assert "late" in bench.lists[-1].points[-1].problem
