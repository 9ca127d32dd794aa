"""The appearance, and how the cues are weighed against each other."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.eyes import FIVE, OTHERS, degrees_between, still, tracked, view_of
from support.sitters import LOOKS, Sitter

from gazegraph.arrays import triple
from gazegraph.corneal.anatomy import INDEX, population
from gazegraph.corneal.cues import Cue, weighed
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.limbus.tracking import EyeTracker
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.shape.learning import Learner
from gazegraph.corneal.shape.model_fit import ModelFit
from gazegraph.corneal.shape.observation import observe
from gazegraph.errors import InputError
from gazegraph.messages.base import Header, Pose, Side, Status
from gazegraph.messages.cues import FollowedEye
from gazegraph.messages.people import Method


def calibrated(sitter, count, wrong=()):
    estimator = Estimator()
    targets = [sitter.target(LOOKS[i - (i in wrong)]) for i in range(count)]
    looks = list(zip(map(sitter.glimpse, LOOKS), targets, strict=False))
    result = estimator.calibrate(sitter.id, looks)
    estimator.adopt(sitter.id, Profile.from_document(result.profile.to_document(), "stored"))
    return estimator, result


def errors(estimator, sitter):
    gazes = {look: estimator.estimate(sitter.glimpse(look)).gaze for look in LOOKS[5:]}
    return np.transpose(
        [
            (degrees_between(g.direction, sitter.truth(k)), np.degrees(g.error95))
            for k, g in gazes.items()
        ]
    )


@pytest.mark.parametrize(("count", "limit"), [(1, 2.6), (2, 2.4), (5, 1.9), (9, 1.6)])
def test_one_to_nine_looks_calibrate_and_hold_when_the_head_turns(count, limit):
    sitter = Sitter(lights=())
    estimator, result = calibrated(sitter, count)
    (missed, stated), (raw, raw_stated) = errors(estimator, sitter), errors(Estimator(), sitter)
    assert np.isfinite(result.errors).all()
    assert missed.mean() < limit < raw.mean()
    assert (missed < stated).all()
    assert (stated < raw_stated).all()
    sitter.yaw_deg = 30
    turned, turned_stated = errors(estimator, sitter)
    assert turned.mean() < 4
    assert (turned_stated > np.maximum(turned, stated)).all()


def test_a_look_elsewhere_is_left_out_and_many_are_refused():
    assert np.flatnonzero(~calibrated(Sitter(), 5, wrong=[2])[1].kept).tolist() == [2]
    with pytest.raises(InputError, match="disagree"):
        calibrated(Sitter(), 9, wrong=range(1, 9, 2))
    with pytest.raises(InputError, match="degrees off the points"):
        calibrated(Sitter(bias=(28, 0)), 1)


def test_a_correction_holds_only_for_the_method_that_it_was_fitted_to():
    sitter = Sitter(lights=())
    glimpse = sitter.glimpse((5, 5))
    glimpse.person.method = Method.LANDMARKS
    assert calibrated(sitter, 5)[0].estimate(glimpse).gaze == Estimator().estimate(glimpse).gaze


def test_the_error_widens_for_the_head_alone_small_faces_and_an_assumed_lens():
    def answer(lens_is_assumed=False, **changes):
        glimpse = Sitter(seat=(0.4, 0, 0.7), lights=()).glimpse((0, 0))
        person = replace(glimpse.person, **changes)
        return Estimator().estimate(
            replace(glimpse, person=person, lens_is_assumed=lens_is_assumed)
        )

    usual = answer().gaze.error95
    assert answer(method=Method.HEAD).weights == {"head": 1}
    assert answer(method=Method.HEAD).gaze.error95 > 2 * usual
    assert answer(eye_spacing=25).gaze.error95 > 1.1 * usual
    assert answer(lens_is_assumed=True).gaze.error95 > 1.1 * usual
    assert answer(status=Status.BLINK).gaze.status == Status.BLINK
    assert answer(direction=(np.nan,) * 3).gaze.status == Status.LOST


def test_a_small_iris_alone_gives_no_gaze_and_beside_a_face_only_its_reflection():
    eye = still()
    info = replace(eye.camera_info, binning_x=7, binning_y=7)
    pixels = cv2.resize(eye.pixels[:315], None, fx=1 / 7, fy=1 / 7, interpolation=cv2.INTER_AREA)
    limbus = EyeTracker().track(replace(view_of(eye), camera_info=info), pixels)
    assert Estimator().estimate(Glimpse(Header(), 0, None, [limbus])).gaze.status == Status.TOO_FAR
    answer = Estimator().estimate(with_face(eye, limbus, eye.truth.direction))
    assert answer.weights == {"network": 1}
    assert answer.gaze.reflection_u == pytest.approx(eye.truth.reflection_u, abs=7)
    assert answer.gaze.reflection_v == pytest.approx(eye.truth.reflection_v, abs=7)


def with_face(eye, limbus, direction):
    person = Sitter().glimpse((0, 0)).person
    person = replace(person, head=Pose(eye.truth.origin), direction=triple(np.array(direction)))
    return Glimpse(Header(), 0, person, [limbus], in_video=False)


def test_a_large_iris_leads_until_the_face_contradicts_it():
    (eye, limbus), elsewhere = tracked(FIVE[1]), still((20, 15)).truth.direction
    agreed = Estimator().estimate(with_face(eye, limbus, eye.truth.direction))
    assert agreed.weights["shape"] > 0.6
    overruled = Estimator().estimate(with_face(eye, limbus, elsewhere))
    assert overruled.weights["shape"] < 0.5
    assert overruled.gaze.error95 > 2 * agreed.gaze.error95


def test_an_appearance_that_falls_short_of_a_wide_look_hardly_moves_a_large_iris():
    (eye, limbus), short = tracked((0, 9)), still((0, -3)).truth.direction
    gaze = Estimator().estimate(with_face(eye, limbus, short)).gaze
    alone = Estimator().estimate(Glimpse(Header(), 0, None, [limbus], in_video=False)).gaze
    assert degrees_between(gaze.direction, alone.direction) < 1.2


@given(*[st.floats(-0.5, 0.5)] * 2, *[st.floats(1e-5, 0.1)] * 2)
def test_weighing_stays_between_the_cues(one, other, first, second):
    cues = (
        Cue(np.full(2, angle), np.full(2, variance), np.full(2, variance), {name: 1.0}, wild=0.05)
        for name, angle, variance in (("a", one, first), ("b", other, second))
    )
    joined = weighed(*cues)
    assert (np.abs(joined.angles - (one + other) / 2) <= abs(one - other) / 2 + 1e-12).all()
    assert sum(joined.weights.values()) == pytest.approx(1)
    assert (joined.noise >= 0).all()


def with_turned_eye(look):
    """The left eye looks 20 degrees outwards of what the right one looks at."""
    eye, right = tracked(look, seed=1)
    left = tracked((look[0] + 20, look[1]), Side.LEFT, seed=1)[1]
    return eye, Glimpse(Header(), 0, None, [left, right], in_video=False)


def test_the_fixating_eye_is_followed_and_until_it_is_known_the_error_reaches_both():
    estimator, (eye, glimpse) = Estimator(), with_turned_eye(OTHERS[0])
    answer = estimator.estimate(glimpse)
    assert answer.followed_eye == FollowedEye.UNDECIDED
    assert degrees_between(answer.gaze.direction, eye.truth.direction) < np.degrees(
        answer.gaze.error95
    )
    result = estimator.calibrate(0, [(g, e.target) for e, g in map(with_turned_eye, FIVE)])
    estimator.adopt(0, Profile.from_document(result.profile.to_document(), "stored"))
    answer = estimator.estimate(glimpse)
    assert answer.followed_eye == FollowedEye.RIGHT
    assert degrees_between(answer.gaze.direction, eye.truth.direction) < 1
    assert estimator.estimate(replace(glimpse, limbi=glimpse.limbi[:1])).gaze.error95 > np.radians(
        20
    )


def test_more_outlines_of_one_person_soon_stop_adding_certainty(monkeypatch):
    monkeypatch.setattr("gazegraph.corneal.shape.learning.DIFFERENT", -1)

    def spread(repeats):
        learner = Learner(ModelFit(), population())
        for look in OTHERS * repeats:
            learner.offer(observe(tracked(look, seed=1)[1]), in_video=False)
        learner.refit()
        return learner.explanations[0].belief.covariance.diagonal()[INDEX["limbus_oval"]]

    assert spread(6) > 0.8 * spread(2)


def test_an_infants_cornea_is_as_curved_as_an_adults():
    assert population(0.0054).mean[INDEX["cornea_radius_mm"]] == pytest.approx(7.76, abs=0.1)
