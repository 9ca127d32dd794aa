"""The recalibrator in a pipeline, fed by the simulated tracker."""

import gc
from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest
from support.recalibration import errors, messages, simulate, stamp

from gazegraph.files.storage import parse_yaml
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import SECOND, UNKNOWN, Header, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.recalibration import Anchor
from gazegraph.messages.services import Empty, FileRequest, Switch
from gazegraph.messages.study import Calibration, Session
from gazegraph.recalibration import learners
from gazegraph.recalibration.live import Method
from gazegraph.recalibration.offline import corrected, fit_causally
from gazegraph.recalibration.selection import read_forest
from gazegraph.saccades.warps import parse_warp
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Conditions
from gazegraph.stages.recalibrator import Recalibrator, RecalibratorParameters

TRACK, TRUTH = simulate(36, Conditions(distortion_deg=1.5, head_move_seconds=18))
MESSAGES = list(messages(TRACK))


class Bench:
    def __init__(self, restored=None, **parameters):
        self.stage = Recalibrator(RecalibratorParameters(**parameters))
        if restored:
            self.stage.restore(restored)
        self.pipeline = Pipeline([self.stage])
        self.send = self.pipeline.send
        self.gaze, self.warps, self.states, self.saccades = map(
            self.pipeline.collect, (topics.GAZE, topics.WARP, topics.RECALIBRATION, topics.SACCADES)
        )
        self.pipeline.__enter__()

    def play(self, start=0, end=99):
        for topic, message in MESSAGES:
            if topic is topics.SCREEN or stamp(start) <= message.header.stamp < stamp(end):
                self.send(topic, message)
        return self

    def call(self, name, request):
        outcome = self.stage.endpoints[name].call(request)
        self.pipeline.drain()
        return outcome

    def points(self):
        return np.array([(gaze.screen_x, gaze.screen_y) for gaze in self.gaze])

    def probe(self):
        """Return what becomes of one point now, without advancing time."""
        header = Header(self.stage.last_stamp)
        self.send(topics.GAZE_RAW, Gaze(header, Status.VALID, UNKNOWN, (0, 0, 1), nan, 0.3, 0.3))
        gaze = self.gaze.pop()
        return gaze.screen_x, gaze.screen_y


UNCHANGED = 0.3, 0.3


@pytest.fixture(scope="module")
def run():
    return Bench().play()


def test_every_sample_gets_one_answer_whose_rays_meet_its_points(run):
    raw = [message for topic, message in MESSAGES if topic is topics.GAZE_RAW]
    assert [(g.header, g.status) for g in run.gaze] == [(g.header, g.status) for g in raw]
    last = run.gaze[-1]
    assert last.screen_x != raw[-1].screen_x == TRACK.points[-1, 0]
    for part in (last, *last.eyes):
        point = USUAL_SCREEN.hit(part.direction, part.origin)
        assert point == pytest.approx((part.screen_x, part.screen_y))
        assert point == pytest.approx((last.screen_x, last.screen_y))


def test_it_learns_forgets_when_the_head_moves_and_learns_again(run):
    before, after = (
        np.nanmean(errors(p, TRUTH).reshape(36, -1), 1) for p in (TRACK.points, run.points())
    )
    assert after[12:18].mean() < 0.35 * before[12:18].mean()
    assert after[20] == before[20]
    assert after[32:].mean() < 0.6 * before[32:].mean()
    (forgotten,) = [warp for warp in run.warps if warp.reason == "head"]
    assert stamp(18) < forgotten.header.stamp <= stamp(19.5)
    assert "the head moved" in [state.reason for state in run.states]
    assert run.states[-1].applied
    assert run.states[-1].anchors > 5


def test_the_recorded_warps_turn_raw_gaze_into_the_result(run):
    points, stamps = TRACK.points.copy(), np.array([gaze.header.stamp for gaze in run.gaze])
    for message in run.warps:
        later = stamps > message.header.stamp
        points[later] = TRACK.points[later]
        if message.document:
            points[later] = parse_warp(parse_yaml(message.document, ""), "").apply(points[later])
    np.testing.assert_array_equal(points, run.points())


def test_the_causal_file_result_is_the_nodes(run):
    np.testing.assert_allclose(
        corrected(TRACK, fit_causally(TRACK, Method())), run.points(), atol=1e-6
    )


def test_the_papers_method_runs_live(monkeypatch):
    monkeypatch.setattr(learners, "_PAPER_BATCH", 5)
    bench = Bench(method="paper").play()
    expected = corrected(TRACK, fit_causally(TRACK, Method(read_forest())))
    np.testing.assert_allclose(bench.points(), expected, atol=1e-6)
    assert any("model: grid" in warp.document for warp in bench.warps)


def test_saccades_are_published_in_screen_units_and_radians(run):
    assert len(run.saccades) > 50
    for saccade in run.saccades:
        first = round((saccade.header.stamp - stamp(0)) / SECOND * 120)
        assert (saccade.start_x, saccade.start_y) == pytest.approx(TRACK.points[first], abs=0.02)
        assert 0 < saccade.amplitude < 1 < saccade.peak_velocity * 4


def test_anchors_roll_back_a_warp_when_the_tracker_turns_sound():
    track, truth = simulate(40, Conditions(distortion_deg=2.5), seed=1)
    points = np.where(track.times[:, None] < 25, track.points, truth)
    bench = Bench()
    for topic, message in messages(replace(track, points=points)):
        bench.send(topic, message)
    assert "new anchors contradict the earlier ones" in [state.reason for state in bench.states]
    assert errors(bench.points(), truth)[32 * 120 :].max() < 0.2


def test_gaze_passes_until_the_screen_is_known():
    bench, (topic, raw) = Bench(), MESSAGES[1]
    bench.send(topic, raw)
    assert bench.gaze == [raw]
    assert "screen" in bench.states[-1].reason


def test_a_frozen_warp_holds_while_learning_goes_on_and_a_replay_does_the_same():
    live, replay = Bench(), Bench()
    for start, frozen in ((0, True), (8, False), (10, True)):
        held = live.probe()
        live.call("freeze", Switch(frozen))
        assert (live.probe() == held) == frozen
        replay.stage.restore(live.warps[-1])
        held = live.probe()
        for bench in (live, replay):
            bench.play(start, {0: 8, 8: 10, 10: 21}[start])
        assert live.states[-1].frozen == frozen
        assert live.probe() == held or not frozen
    np.testing.assert_array_equal(replay.points(), live.points())
    assert "waits for the thaw" in live.states[-1].reason
    restarted = Bench(live.warps[-1]).play(21, 28)
    assert restarted.probe() == live.probe() != UNCHANGED
    live.call("freeze", Switch(False))
    assert live.probe() == UNCHANGED


def test_a_saved_warp_loads_and_a_damaged_one_changes_nothing(tmp_path):
    bench, path = Bench().play(0, 10), str(tmp_path / "warp.yaml")
    assert bench.call("save", FileRequest(path)).success
    given, loaded = Bench(warp=path, method="none").play(10, 17), Bench().play(0, 1)
    assert loaded.call("load", FileRequest(path)).success
    (tmp_path / "warp.yaml").write_text("format: gazegraph/warp\nversion: 1\nmodel: cubic\n")
    assert "damaged" in loaded.call("load", FileRequest(path)).message
    assert given.probe() == loaded.probe() == bench.probe() != UNCHANGED


def recalibrate_source(topic):
    def act(bench):
        for document in ("old", "old"):
            bench.send(topic, Calibration(Header(), "", "start", document))
        assert bench.probe() != UNCHANGED
        bench.send(topic, Calibration(Header(), "", "solve", "new"))

    return act


@pytest.mark.parametrize(
    "act",
    [
        lambda bench: bench.call("reset", Empty()),
        lambda bench: bench.send(topics.SESSION, Session(Header(), "next")),
        lambda bench: bench.send(topics.SCREEN, replace(USUAL_SCREEN, width_px=9).to_message(0)),
        recalibrate_source(topics.MAPPING),
        recalibrate_source(topics.TRACKER),
    ],
    ids=["reset", "session", "screen", "mapping", "tracker"],
)
def test_all_about_the_person_is_forgotten(act):
    bench = Bench().play(0, 8)
    assert bench.probe() != UNCHANGED
    act(bench)
    assert bench.warps[-1].document == ""
    del bench.gaze[:]
    np.testing.assert_array_equal(bench.play(8, 14).points(), Bench().play(8, 14).points())


def test_disordered_stamps_and_nonsense_are_answered_and_survived():
    bench = Bench().play(0, 8).play(7.9, 8).play(2, 6)
    count, header = len(bench.gaze), Header(stamp(6))
    for value in (nan, inf, 1e300):
        bench.send(topics.GAZE_RAW, Gaze(header, Status.VALID, screen_x=value, screen_y=value))
    assert [gaze.status for gaze in bench.gaze[count:]] == [Status.LOST] * 3
    bench.send(topics.GAZE_RAW, Gaze(Header(stamp(9e6)), Status.LOST))
    bench.play(6, 16)
    assert np.nanmean(errors(bench.points()[-240:], TRUTH[14 * 120 : 16 * 120])) < 0.5


@pytest.mark.parametrize(
    ("anchor", "message"),
    [
        (Anchor(Header(), stamp(0.2), stamp(0.5), 960, 540), "not in pixels"),
        (Anchor(Header(), stamp(0.2), stamp(0.5), nan, 0.5), "from 0 to 1"),
        (Anchor(Header(), stamp(0.5), stamp(0.2), 0.5, 0.5), "in order"),
        (Anchor(Header(), SECOND, 2 * SECOND, 0.5, 0.5), "clock"),
    ],
)
def test_an_unusable_anchor_is_reported(anchor, message):
    bench = Bench().play(0, 1)
    bench.send(topics.ANCHORS, anchor)
    assert message in bench.stage.health.summary()[1]


def test_memory_is_flat(monkeypatch):
    monkeypatch.setattr(learners, "MOST_BENDS", 30)
    monkeypatch.setattr(learners, "MOST_MATCHES", 4)
    track, _ = simulate(120, Conditions(anchor_share=0.1, head_move_seconds=inf), rate=60)
    counts = []
    with Pipeline([Recalibrator(RecalibratorParameters())]) as pipeline:
        for topic, message in messages(track):
            pipeline.send(topic, message)
            if topic is topics.GAZE_RAW and message.header.stamp in (stamp(50), stamp(119)):
                gc.collect()
                counts.append(len(gc.get_objects()))
    assert counts[1] - counts[0] < 40


def test_error95_includes_the_warps_doubt(run):
    stated = [gaze.error95 for gaze in run.gaze if gaze.status == Status.VALID]
    assert (stated[0], max(stated) > 0.021) == (0.02, True)


def test_a_freeze_ends_with_its_session():
    bench = Bench().play(0, 1)
    bench.call("freeze", Switch(True))
    bench.send(topics.SESSION, Session(Header(), "next", "P02"))
    assert (bench.states[-1].frozen, bench.warps[-1].document) == (False, "")
