import math
from dataclasses import replace

import pytest
from support.gazes import EYE, FRAME, START, gaze_at, sphere, toward, watching

from gazegraph.attention.scene import MAX_TARGETS
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.geometry.vectors import from_roll_pitch_yaw
from gazegraph.graph import topics
from gazegraph.graph.health import Level
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.attention import Shape, Target, Targets, Transform, TransformStamped
from gazegraph.messages.base import SECOND, Header, Pose, Status
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.messages.cornea import CorneaFace, CorneaFaces
from gazegraph.stages.attention import Attention, AttentionParameters

SCREEN = replace(ScreenGeometry.centred((1000, 600), (500, 300), 600), frame_id=FRAME)
LEFT_HALF = Target("left", Shape.SCREEN, right=0.5, bottom=1.0)
DOT = Target("dot", Shape.SCREEN, left=0.75, right=0.75, top=0.5, bottom=0.5)


def test_screen_regions_wait_for_the_screen():
    with watching(LEFT_HALF, DOT) as run:
        assert run.look((-10, 0), 0.3).target == ""
        assert "no screen" in run.stage.health.summary()[1]
        run.send(topics.SCREEN, SCREEN.to_message(0))
        assert run.look((-10, 0), 0.3).target == "left"
        assert run.look((11.8, 0), 0.3).target == "dot"
        assert run.stage.health.summary()[0] == Level.OK


def test_a_turned_plane():
    level = Pose((0, 0.3, 0.3), from_roll_pitch_yaw(math.pi / 2, 0, 0))
    with watching(Target("table", Shape.PLANE, pose=level, width=0.6, height=0.3)) as run:
        assert run.look((0, 45), 0.2).point == pytest.approx((0, 0.3, 0.3))
        assert run.look((0, 20), 0.2).target == ""


def test_a_moving_target_is_taken_where_it_was_at_capture():
    with watching() as run:
        for step in range(60):
            ahead = Header(run.now + SECOND // 4)
            run.send(topics.TARGETS, Targets(ahead, [sphere("ball", step / 2)]))
            state = run.look(((step - 15) / 2, 0), 1 / 60)
        assert state.target == "ball"
        assert state.dwell == pytest.approx(0.72, abs=0.04)
    assert run.all[-1].header.stamp == ahead.stamp


@pytest.mark.parametrize("lifetime", [0, 0.5], ids=["removed", "lapsed"])
def test_a_target_that_has_gone(lifetime):
    with watching() as run:
        run.look((0, 0), 0.1)
        run.send(topics.TARGETS, Targets(Header(), [sphere("toy", 0, lifetime=lifetime)]))
        assert run.look((0, 0), 0.4).target == "toy"
        if not lifetime:
            run.send(topics.TARGETS, Targets(Header(), remove=["toy"]))
        assert run.look((0, 0), 0.4).target == ""
        assert run.all[-1].targets == []


@pytest.mark.parametrize(
    ("targets", "problem"),
    [
        ([sphere("", 0)], "needs a name"),
        ([Target("a", shape=9)], "unknown shape"),
        ([Target("a", radius=math.nan)], "not finite"),
        ([Target("a", Shape.PLANE)], "needs a width"),
        ([Target("a", Shape.SCREEN, right=1920, bottom=1080)], "not in pixels"),
        ([Target(str(number)) for number in range(MAX_TARGETS)], "256 targets at most"),
    ],
)
def test_bad_targets_are_refused_whole(targets, problem):
    with watching() as run:
        run.send(topics.TARGETS, Targets(Header(), [sphere("good", 0), *targets]))
        assert problem in run.stage.health.summary()[1]
        assert run.look((0, 0), 0.2).target == ""


def test_a_panning_head_is_followed_at_the_time_of_capture():
    """The camera turns at 60 degrees a second, and its pose comes late and at 20 Hz."""
    toy = Target("toy", frame_id="base", pose=Pose((0, 0, -1)))
    with watching(toy) as run:

        def pan(stamp):
            return math.radians(60) * (stamp - START) / SECOND

        for step in range(60):
            stamp = START + step * SECOND // 60
            if step % 3 == 0:
                late = stamp - SECOND // 50
                turn = Transform(rotation=from_roll_pitch_yaw(0, pan(late), 0))
                run.send(topics.TARGET_FRAMES, TransformStamped(Header(late, FRAME), "base", turn))
            ray = -math.sin(pan(stamp)), 0, -math.cos(pan(stamp)) - EYE[2]
            run.send(topics.GAZE, replace(gaze_at(stamp, (0, 0), 2), direction=ray))
        assert min(state.probability for state in run.states[4:]) > 0.9
        assert {state.target for state in run.states[4:]} == {"toy"}

        run.now = stamp + SECOND // 3
        assert run.look((30, 0), 0.1).status == Status.LOST
        run.look((30, 0), 1)
        assert "TF does not join" in run.stage.health.summary()[1]


def test_faces_in_the_cornea_are_targets_unless_they_have_a_name():
    def faces(stamp):
        found = [CorneaFace(RegionOfInterest(), toward(x), 0.1, False) for x in (0, 20)]
        return CorneaFaces(Header(stamp, FRAME), Status.VALID, found)

    with watching(sphere("partner", 21, radius_deg=6)) as run:
        run.send(topics.CORNEA_FACES, faces(run.now))
        assert run.look((1, 0), 0.4).target == "face"
        assert run.look((20, 0), 0.4).candidates == ["partner"]
        assert run.look((1, 0), 1).target == ""


def test_a_restart_keeps_sent_targets_and_a_bag_stands_in_for_the_file(tmp_path):
    file = tmp_path / "targets.yaml"
    file.write_text("targets: {old: {position_m: [0, 0, 0]}}")
    with watching(sphere("sent", 9), targets_file=str(file)) as run:
        kept = run.all[-1]

    def names_after_restart():
        stage = Attention(AttentionParameters(targets_file=str(file)))
        pipeline = Pipeline([stage])
        announced = pipeline.collect(topics.ALL_TARGETS)
        stage.restore(kept)
        with pipeline:
            return {target.name for target in announced[-1].targets}

    file.write_text("targets: {new: {position_m: [0, 0, 0]}}")
    assert names_after_restart() == {"sent", "new"}
    file.unlink()
    assert names_after_restart() == {"sent", "old"}


def claim(run, name, seconds):
    run.send(topics.TARGETS, Targets(Header(run.now), watched=name, watched_for=seconds))


def test_only_a_claim_makes_an_anchor_and_gaze_has_no_say_in_it():
    with watching(DOT) as run:
        run.send(topics.SCREEN, SCREEN.to_message(0))
        assert run.look((11.8, 0), 2).target == "dot"
        assert run.anchors == []
        start = run.now
        claim(run, "dot", 1)
        run.look((-15, 5), 2)
    (anchor,) = run.anchors
    assert (anchor.start, anchor.end) == (start, start + SECOND)
    assert (anchor.screen_x, anchor.screen_y) == pytest.approx((0.75, 0.5), abs=1e-3)


def test_a_watched_target_gives_an_anchor_for_each_place_where_it_rests():
    with watching(DOT) as run:
        run.send(topics.SCREEN, SCREEN.to_message(0))
        claim(run, "dot", 60)
        run.look((0, 0), 0.5)
        run.send(topics.TARGETS, Targets(Header(run.now), [replace(DOT, left=0.2, right=0.2)]))
        run.look((0, 0), 0.5)
        claim(run, "dot", 0)
        run.look((0, 0), 3)
    assert [round(anchor.screen_x, 2) for anchor in run.anchors] == [0.75, 0.2]


@pytest.mark.parametrize(("name", "problem"), [("left", "too large"), ("lft", "is no target")])
def test_claims_that_cannot_make_anchors_are_reported(name, problem):
    with watching(LEFT_HALF) as run:
        run.send(topics.SCREEN, SCREEN.to_message(0))
        claim(run, name, 1)
        run.look((0, 0), 1.5)
        assert problem in run.stage.health.summary()[1]
    assert run.anchors == []
