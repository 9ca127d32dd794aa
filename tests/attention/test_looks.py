import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gazes import EYE, FRAME, START, gaze_at, sphere, toward, watching

from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, UNKNOWN, Header, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Session

TOY, ROBOT = sphere("toy", 0), sphere("robot", 5, eye_contact=True)


@pytest.mark.parametrize("rate", [30, 60, 300, 1200])
def test_looks_are_named_promptly_and_dated_back(rate):
    with watching(TOY, ROBOT, rate=rate) as run:
        assert run.look((0, 0), 1, noise_deg=0.4).target == "toy"
        shift = run.now
        state = run.look((5, 0), 0.12, noise_deg=0.4)
        assert (state.target, state.eye_contact, state.candidates[0]) == ("robot", True, "robot")
        assert state.probability > 0.9
        assert state.point == pytest.approx(ROBOT.pose.position, abs=0.01)
        assert run.look((20, 0), 0.3).target == ""
    toy, robot = run.ended()
    assert (toy.start, toy.interrupted) == (START, False)
    assert toy.dwell == pytest.approx(1, abs=0.04)
    assert robot.start == pytest.approx(shift, abs=SECOND / 60)
    assert len(run.states) == pytest.approx(1.42 * min(rate, 64), abs=2)


@pytest.mark.parametrize("rate", [30, 60])
@pytest.mark.parametrize("place", [3, 3.5, 4, 4.5, -4, -4.5])
def test_noise_at_a_border_does_not_flicker(rate, place):
    with watching(sphere("a", 0, radius_deg=3.5), sphere("b", 7, radius_deg=3.5), rate=rate) as run:
        run.look((place, 0), 10, noise_deg=0.4)
    assert len(run.ended()) <= 2


def test_a_blink_and_its_stray_samples_do_not_end_a_look():
    with watching(TOY, ROBOT) as run:
        run.look((0, 0), 0.5)
        run.look((5, 0), 0.03)
        blink = run.look(Status.BLINK, 0.3)
        run.look((5, 0), 0.03)
        run.look((0, 0), 0.5)
    assert (blink.status, blink.target) == (Status.BLINK, "toy")
    assert math.isnan(blink.probability)
    (look,) = run.ended()
    assert (look.dwell, look.lost) == pytest.approx((1.35, 0.3), abs=0.02)


@pytest.mark.parametrize("silent", [False, True], ids=["no face", "no samples"])
def test_a_long_loss_interrupts_a_look_where_it_was_last_seen(silent):
    with watching(TOY) as run:
        run.look((0, 0), 1)
        if silent:
            run.now += 2 * SECOND
        else:
            assert run.look(Status.NO_FACE, 2).target == ""
        run.look((0, 0), 1)
    first, second = run.ended()
    assert first.interrupted
    assert (first.dwell, second.dwell) == pytest.approx((1, 1), abs=0.02)


def test_a_stray_sample_starts_no_look():
    with watching(TOY) as run:
        for _ in range(5):
            run.look((20, 0), 0.2)
            run.look((0, 0), 0.03)
    assert run.looks == []


def test_a_look_ends_while_its_rivals_take_turns():
    with watching(TOY, sphere("b", 20), sphere("c", -20)) as run:
        run.look((0, 0), 1)
        for _ in range(6):
            run.look((20, 0), 0.03)
            state = run.look((-20, 0), 0.03)
        assert state.target == ""


def test_a_valid_sample_without_numbers_counts_as_lost():
    with watching(TOY) as run:
        run.send(topics.GAZE, Gaze(Header(START, FRAME), Status.VALID, EYE, UNKNOWN))
    assert run.states[0].status == Status.LOST


def test_gaze_without_an_error_radius_takes_the_assumed_one():
    with watching(TOY) as run:
        assert run.look((1, 0), 0.2, error95_deg=math.nan).target == "toy"


def test_a_new_session_and_a_jump_back_each_end_the_look():
    with watching(TOY) as run:
        run.look((0, 0), 1)
        run.send(topics.SESSION, Session(Header(), "next"))
        run.look((0, 0), 1)
        run.now = START - 100 * SECOND
        assert run.look((0, 0), 1).dwell < 1
    assert [(look.interrupted, round(look.dwell)) for look in run.ended()] == [(True, 1)] * 3


places = st.one_of(st.sampled_from([(0, 0), (5, 0), (30, 0), (math.nan, 0), Status.BLINK]))


@given(
    st.lists(
        st.tuples(st.sampled_from([-2000, -20, 0, 5, 30, 30, 30, 900]), places, st.integers(1, 5))
    )
)
def test_any_stream_gives_paired_and_ordered_looks(steps):
    with watching(TOY, ROBOT) as run:
        for milliseconds, place, repeats in steps:
            for _ in range(repeats):
                run.now += milliseconds * 10**6
                run.send(topics.GAZE, gaze_at(run.now, place))
    assert [look.ended for look in run.looks] == [False, True] * len(run.ended())
    assert all(0 <= look.lost <= look.dwell for look in run.looks)
    for state in run.states:
        assert (state.status == Status.VALID) == (0 <= state.probability <= 1)
        assert state.dwell >= 0


def test_the_steadied_direction_is_quieter_than_the_samples():
    with watching(TOY) as run:
        run.look((0, 0), 3, noise_deg=0.5)
    errors = np.array([state.direction for state in run.states[30:]]) - toward(0)
    assert np.degrees(np.median(np.linalg.norm(errors, axis=1))) < 0.25
