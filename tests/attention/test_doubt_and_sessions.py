from dataclasses import replace

import pytest
from support.gazes import gaze_at, sphere, watching

from gazegraph.attention.scene import CAMERA
from gazegraph.graph import topics
from gazegraph.messages.attention import Targets
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.study import Session


@pytest.mark.parametrize(
    ("right", "error95", "status", "target"),
    [
        (0, 10, Status.VALID, "camera"),
        (0, 30, Status.UNSURE, ""),
        (0, 60, Status.UNSURE, ""),
        (12, 12, Status.UNSURE, ""),
        (25, 12, Status.VALID, ""),
        (8, 2, Status.VALID, ""),
    ],
)
def test_elsewhere_is_said_only_when_the_targets_are_ruled_out(right, error95, status, target):
    with watching(CAMERA) as run:
        state = run.look((right, 0), 0.3, error95_deg=error95)
    assert (state.status, state.target) == (status, target)
    assert state.direction[2] < 0


def test_targets_closer_together_than_the_error_cannot_be_told_apart():
    toys = [sphere(name, right, radius_deg=2) for name, right in (("a", -3), ("b", 0), ("c", 3))]
    with watching(*toys) as run:
        state = run.look((0, 0), 0.3, error95_deg=12)
        assert (state.status, sorted(state.candidates)) == (Status.UNSURE, ["a", "b", "c"])
        assert run.look((0, 0), 0.3, error95_deg=2).target == "b"


def test_areas_swapped_between_trials_leave_the_first_trial_alone():
    with watching(sphere("face", -10), sphere("toy", 10)) as run:
        last = run.look((-10, 0), 0.5).header.stamp
        run.send(topics.TARGETS, Targets(Header(), [sphere("face", 10), sphere("toy", -10)]))
        assert run.all[-1].header.stamp > last
        run.look((-10, 0), 0.5)
    assert [(look.target, look.start > last) for look in run.ended()] == [
        ("face", False),
        ("toy", True),
    ]


def test_a_marked_region_hides_a_target_only_for_its_session():
    toy = sphere("toy", 10)
    regions = [replace(sphere(name, -10), for_session=True) for name in ("toy", "cup")]
    with watching(toy) as run:
        run.send(topics.SESSION, Session(Header(run.now), "first"))
        run.send(topics.TARGETS, Targets(Header(), regions[:1]))
        assert run.look((-10, 0), 0.3).target == "toy"
        run.send(topics.TARGETS, Targets(Header(), remove=["toy"]))
        assert run.look((10, 0), 0.3).target == "toy"
        for _ in range(2):
            run.send(topics.TARGETS, Targets(Header(), regions))
        run.send(topics.SESSION, Session(Header(run.now), "second"))
        assert run.all[-1].targets == [toy]
        assert run.look((-10, 0), 0.3).target == ""


def test_a_sessions_first_look_is_not_made_of_the_last_persons_samples():
    with watching(sphere("toy", 0)) as run:
        run.look((10, 0), 0.2)
        start = run.now + SECOND // 5
        run.send(topics.SESSION, Session(Header(start), "next"))
        run.look((0, 0), 0.2)
        run.send(topics.GAZE, gaze_at(start, (10, 0)))
    assert run.looks == []
