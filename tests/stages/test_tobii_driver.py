import math
import time
from itertools import count, product

import numpy as np
import pytest

from gazegraph.arrays import angle_between
from gazegraph.devices.tobii import Eye, Tracker
from gazegraph.devices.tobii_clock import ClockMap
from gazegraph.devices.tobii_gaze import Binocular
from gazegraph.errors import DeviceError, InputError
from gazegraph.geometry.screen import ScreenGeometry, write_screen
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import SECOND, UNKNOWN, Header, Status
from gazegraph.messages.services import Empty, FileRequest, PointRequest
from gazegraph.messages.study import Marker, MarkerKind, Session
from gazegraph.sim.tobii_viewer import USUAL_SCREEN
from gazegraph.stages.tobii_driver import TobiiDriver, TobiiDriverParameters

THIRDS = 0.1, 0.5, 0.9
FORMAT_1 = """\
format: gazegraph/tracker-calibration
version: 1
model: simulated tracker
data: mpmZmZmZuT8{}==
""".format("A" * 203)


class Rig:
    """A driver on a clock that moves only while it sleeps."""

    def __init__(self, monkeypatch, source="sim", **parameters):
        self.ns = 0
        monkeypatch.setattr(time, "sleep", self.sleep)
        monkeypatch.setattr(time, "monotonic", lambda: self.ns / SECOND)
        monkeypatch.setattr(Tracker, "clock", lambda _: self.ns)
        self.driver = TobiiDriver(TobiiDriverParameters(source=source, **parameters))
        self.driver.now = lambda: self.ns + 1000 * SECOND
        self.pipeline = Pipeline([self.driver])
        wanted = topics.GAZE_RAW, topics.TRUTH, topics.ANCHORS, topics.SCREEN, topics.TERMS
        self.gaze, self.truth, self.anchors, self.screens, self.terms = map(
            self.pipeline.collect, wanted
        )

    def sleep(self, seconds):
        self.ns += math.ceil(seconds * SECOND)

    def run(self, seconds):
        if self.driver.tracker is None:
            self.driver.connect()
        end = self.ns + seconds * SECOND
        while self.ns < end:
            self.driver.poll()
        self.pipeline.drain()

    def call(self, service, request=None):
        return self.driver.endpoints[service].call(request or Empty())

    def error_deg(self, seconds):
        self.run(0.2)
        del self.gaze[:], self.truth[:]
        self.run(seconds)
        found, true = (np.array([g.direction for g in each]) for each in (self.gaze, self.truth))
        return np.degrees(np.nanmedian(angle_between(found, true)))


def test_each_simulated_sample_gives_one_gaze_and_its_truth(monkeypatch, tmp_path):
    (file := tmp_path / "sim.yaml").write_text("seed: 2")
    rig = Rig(monkeypatch, f"sim:{file}", rate=1200)
    rig.run(8)
    stamps = [gaze.header.stamp for gaze in rig.gaze]
    assert stamps == [truth.header.stamp for truth in rig.truth]
    assert stamps[0] == 1000 * SECOND
    assert set(np.diff(stamps)) == {833_333, 833_334}
    assert {(g.status, t.status) for g, t in zip(rig.gaze, rig.truth, strict=True)} == {
        (Status.VALID, Status.VALID),
        (Status.LOST, Status.BLINK),
    }
    screen = ScreenGeometry.from_message(*rig.screens)
    for gaze in rig.gaze[::50]:
        point = gaze.screen_x, gaze.screen_y
        assert screen.hit(gaze.direction, gaze.origin) == pytest.approx(point, nan_ok=True)
        assert math.isnan(gaze.error95) == (gaze.status != Status.VALID)
    assert len(rig.anchors) >= 6
    assert all(anchor.start < anchor.end <= anchor.header.stamp for anchor in rig.anchors)
    assert not rig.terms


def test_the_simulated_person_holds_a_stimulus(monkeypatch):
    rig = Rig(monkeypatch)
    rig.run(0.5)
    rig.pipeline.send(topics.MARKERS, Marker(Header(), MarkerKind.STIMULUS_ON, "dot", 0.2, 0.7))
    rig.run(2.5)
    assert {(round(t.screen_x, 9), round(t.screen_y, 9)) for t in rig.truth[-600:]} == {(0.2, 0.7)}
    rig.pipeline.send(topics.MARKERS, Marker(Header(), MarkerKind.STIMULUS_OFF))
    rig.run(1)
    assert rig.truth[-1].screen_x != pytest.approx(0.2)


def test_calibration_helps_and_outlasts_a_restart(monkeypatch):
    rig = Rig(monkeypatch)
    announced = rig.pipeline.collect(topics.TRACKER)
    assert "connected" in rig.call("solve").message
    assert rig.error_deg(4) > 0.7
    assert "two points" in rig.call("solve").message
    assert "screen_x" in rig.call("add_point", PointRequest()).message
    for x in (0.1, 0.5, 0.9):
        for y in (0.1, 0.5, 0.9):
            rig.call("add_point", PointRequest(screen_x=x, screen_y=y))
    assert rig.call("solve").message.startswith("9 of 9")
    assert rig.error_deg(4) < 0.35
    restarted = Rig(monkeypatch)
    restarted.driver.restore(announced[-1])
    assert restarted.error_deg(4) < 0.35
    restarted.call("reset")
    assert restarted.error_deg(4) > 0.7


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (FORMAT_1, "loaded"),
        (FORMAT_1.replace("simulated tracker", "TX300"), "is for a TX300"),
        (FORMAT_1.replace("mpmZ", "mp*Z"), "damaged"),
        (FORMAT_1.replace("AAAA", "", 1), "refuses"),
    ],
    ids=["format 1", "another model", "damaged", "cut short"],
)
def test_loading_a_calibration(monkeypatch, tmp_path, text, outcome):
    rig = Rig(monkeypatch)
    rig.run(0.1)
    (file := tmp_path / "saved.yaml").write_text(text)
    assert outcome in rig.call("load", FileRequest(str(file))).message
    assert (rig.error_deg(1) > 3) == (outcome == "loaded")


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [("absent", "absent"), ("unplugged", "cable"), ("silent", "silent"), ("babbling", "nonsense")],
)
def test_a_fault_is_named_and_data_flows_again(monkeypatch, tmp_path, fault, complaint):
    file = tmp_path / "fault"
    file.touch()
    rig = Rig(monkeypatch, f"sim:{file}")
    rig.run(0.5)
    file.write_text(f"fault: {fault}")
    with pytest.raises(DeviceError, match=complaint):
        rig.run(5)
    rig.driver.disconnect()
    file.write_text("")
    rig.sleep(0.5)
    rig.driver.connect()
    rig.run(0.5)
    stamps = [gaze.header.stamp for gaze in rig.gaze]
    assert stamps == sorted({truth.header.stamp for truth in rig.truth})
    assert rig.driver.now() - stamps[-1] < SECOND / 100


def test_a_file_plays_once_at_its_own_pace(monkeypatch, tmp_path):
    (file := tmp_path / "gaze.csv").write_text(
        "t_s,x_px,y_px\n5,960,270\n5.02,,\n5.04,480,540\n9,1,2\n"
    )
    with pytest.raises(InputError, match="screen file"):
        Rig(monkeypatch, str(file)).run(1)
    write_screen(tmp_path / "screen.yaml", USUAL_SCREEN)
    rig = Rig(monkeypatch, str(file), screen_file=str(tmp_path / "screen.yaml"))
    rig.run(6)
    assert [gaze.header.stamp / SECOND for gaze in rig.gaze] == [1000, 1000.02, 1000.04, 1004]
    assert [gaze.screen_x for gaze in rig.gaze[:3]] == pytest.approx(
        [0.5, math.nan, 0.25], nan_ok=True
    )
    assert "has ended" in rig.driver.health.summary()[1]


def test_nothing_is_searched_unasked():
    with pytest.raises(InputError, match="set source"):
        TobiiDriver(TobiiDriverParameters()).connect()


def test_losing_one_eye_makes_no_step():
    left, right = Eye(0.48, 0.5, (0.03, 0, 0.6), 0.003), Eye(0.52, 0.5, (-0.03, 0, 0.6), 0.003)
    both, one = Binocular(USUAL_SCREEN, 0.03), Binocular(USUAL_SCREEN, 0.03, "left")
    for eyes in ((left, right), (left, None), (None, right), (left._replace(x=1e9), right)):
        gaze = both.gaze(0, *eyes)
        assert (gaze.screen_x, *gaze.origin) == pytest.approx((0.5, 0, 0, 0.6))
    assert one.gaze(0, left, right).screen_x == 0.48
    assert one.gaze(0, None, right).status == Status.LOST
    assert one.gaze(0, left._replace(origin=UNKNOWN), None).origin == USUAL_SCREEN.viewer


def test_stamps_ignore_jitter_and_follow_a_step_of_ros_time():
    now, shift, jitter = 0, 50 * SECOND, count()
    clock = ClockMap(lambda: now, lambda: now + shift + next(jitter) % 7 * 10_000)
    first = clock.stamp(0)
    now = SECOND
    assert clock.stamp(now) - first == SECOND
    now, shift = 2 * SECOND, 10 * SECOND
    assert clock.stamp(now) == pytest.approx(12 * SECOND, abs=100_000)
    with pytest.raises(DeviceError, match="nonsense"):
        clock.stamp(60 * SECOND)


def test_points_redone_after_the_tracker_dropped_the_rest_replace_nothing(monkeypatch):
    rig = Rig(monkeypatch, rate=10)
    lists = rig.pipeline.collect(topics.POINTS)
    points = [PointRequest(f"{x} {y}", screen_x=x, screen_y=y) for x, y in product(THIRDS, THIRDS)]
    rig.run(0.1)
    for point in points:
        rig.call("add_point", point)
    rig.call("solve")
    whole = rig.driver.calibration()
    rig.run(61)
    assert lists[-1].points == []
    for point in points[:2]:
        rig.call("add_point", point)
    assert "2 cannot replace it" in rig.call("solve").message
    assert rig.driver.calibration() == whole


def test_no_sample_after_a_sessions_reset_has_the_last_calibration(monkeypatch, tmp_path):
    rig = Rig(monkeypatch)
    announced = rig.pipeline.collect(topics.TRACKER)
    rig.run(0.1)
    (file := tmp_path / "far_off.yaml").write_text(FORMAT_1)
    rig.call("load", FileRequest(str(file)))
    rig.run(0.52)
    rig.pipeline.send(topics.SESSION, Session(Header(), "next"))
    rig.run(0.5)
    first = [gaze.header.stamp > announced[-1].header.stamp for gaze in rig.gaze].index(True)
    errors = [g.screen_x - t.screen_x for g, t in zip(rig.gaze, rig.truth, strict=True)]
    assert np.nanmax(errors[first:]) < 0.07 < np.nanmax(errors[:first])
