"""Gaze and calibration on simulated eyes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.eyes import FIVE, FRAME, OTHERS, degrees_between, marked_reflection, tracked

from gazegraph.arrays import unit
from gazegraph.corneal.calibration import Fixation, calibrate
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.smoothing import FixationFilter
from gazegraph.errors import InputError
from gazegraph.files.storage import read_yaml
from gazegraph.messages.base import Header, Pose, Side, Status

NONE = np.full(3, np.nan)
STORED = Path(__file__).with_name("profile_format_1.yaml")


def glimpse_of(*limbi):
    return Glimpse(Header(), 0, None, list(limbi), in_video=False)


def look_at(limbus, target, reflection=NONE[:2]):
    return Fixation(glimpse_of(limbus), np.array(target), reflection, limbus.view.side)


def looks(points=FIVE, targets=True, reflections=True, **who):
    return [
        look_at(
            limbus,
            eye.target if targets else NONE,
            marked_reflection(eye) if reflections else NONE[:2],
        )
        for eye, limbus in (tracked(point, **who) for point in points)
    ]


def estimator_with(profile, method="default"):
    estimator = Estimator(method=method)
    estimator.adopt(0, profile)
    return estimator


def errors(profile=None, method="default", **who):
    """Return the axis's errors and their stated bounds in degrees, and the reflection's in px."""
    eyes = [tracked(point, **who) for point in OTHERS]
    estimator, seen = estimator_with(profile, method), [glimpse_of(limbus) for _, limbus in eyes]
    estimator.study(seen)
    found = [estimator.estimate(glimpse).gaze for glimpse in seen]
    return np.array(
        [
            (
                degrees_between(f.direction, eye.truth.direction),
                np.degrees(f.error95),
                np.hypot(
                    f.reflection_u - eye.truth.reflection_u, f.reflection_v - eye.truth.reflection_v
                ),
            )
            for f, (eye, _) in zip(found, eyes, strict=True)
        ]
    ).T


@pytest.mark.parametrize(
    ("below", "beside"),
    [(20, 0), (-20, 0), (0, 22), (0, -22)],
    ids=["below", "above", "left", "right"],
)
@pytest.mark.parametrize("side", Side)
def test_the_sign_of_the_tilt_comes_from_the_image(below, beside, side):
    axis, stated, _ = errors(below=below, beside=beside, side=side, seed=2)
    assert axis.max() < 4.5
    assert (axis < stated).all()


@pytest.mark.parametrize(
    ("labels", "axis_limit", "pixel_limit"),
    [({}, 0.8, 1), ({"reflections": False}, 0.8, 3), ({"targets": False}, 2.5, 1)],
    ids=["both", "targets", "reflections"],
)
def test_five_looks_calibrate(labels, axis_limit, pixel_limit):
    result = calibrate(looks(seed=1, **labels))
    axis, stated, pixels = errors(result.profile, seed=1)
    assert result.kept.all()
    assert result.profile.error_deg < 1.2
    assert axis.mean() < axis_limit
    assert pixels.mean() < pixel_limit
    assert (axis < stated).all()


def test_a_profile_survives_moving_the_camera_to_the_other_side():
    assert (
        errors(calibrate(looks(seed=2)).profile, seed=2, below=-20, beside=0, side=Side.RIGHT)[
            0
        ].mean()
        < 1.5
    )


def test_the_papers_calibration_removes_kappa():
    calibrated = errors(calibrate(looks(), "paper").profile, "paper")[0]
    assert calibrated.mean() < errors(method="paper")[0].mean() / 1.5


@pytest.mark.parametrize("wrong", [0, 3])
def test_a_look_elsewhere_is_left_out(wrong):
    points, elsewhere = looks(seed=1), tracked(OTHERS[1], seed=1)[1]
    points[wrong] = look_at(elsewhere, tracked(FIVE[wrong], seed=1)[0].target)
    result = calibrate(points)
    assert np.flatnonzero(~result.kept).tolist() == [wrong]
    assert errors(result.profile, seed=1)[0].mean() < 0.8


def test_looks_that_disagree_or_show_no_eye_are_refused():
    eyes = [tracked(point, seed=1) for point in FIVE]
    mixed = [look_at(eyes[i - 1][1], eyes[i][0].target) for i in range(5)]
    with pytest.raises(InputError, match="disagree"):
        calibrate(mixed)
    shifted = [look_at(found, np.add(eye.target, (0, 0.2, -0.06))) for eye, found in eyes]
    with pytest.raises(InputError, match="no eye has"):
        calibrate(shifted)
    with pytest.raises(InputError, match="add points"):
        calibrate([Fixation(glimpse_of(), np.zeros(3))])


def test_both_eyes_give_a_ray_through_the_target():
    eyes = [tracked((8, -5), side) for side in Side]
    gaze = Estimator().estimate(glimpse_of(*(limbus for _, limbus in eyes))).gaze
    origin, direction = gaze.origin, gaze.direction
    assert origin == pytest.approx(np.mean([eye.truth.origin for eye, _ in eyes], axis=0), abs=0.01)
    assert degrees_between(direction, eyes[0][0].target - origin) < 3


def test_the_answer_is_in_the_frame_that_holds_the_camera():
    _, limbus = tracked()
    quarter_turn = Pose((0.1, 0.0, 0.0), (0.0, 0.0, 0.5**0.5, 0.5**0.5))
    turned = replace(limbus, view=replace(limbus.view, camera_pose=quarter_turn))
    own, other = (Estimator().estimate(glimpse_of(eye)).gaze for eye in (limbus, turned))
    direction, origin = np.array([own.direction, own.origin])[:, [1, 0, 2]] * (-1, 1, 1)
    assert other.direction == pytest.approx(direction, abs=0.01)
    assert other.origin == pytest.approx(np.add(origin, (0.1, 0, 0)), abs=1e-3)


def test_an_outline_that_no_eye_has_is_not_answered():
    _, limbus = tracked()
    estimator = estimator_with(Profile.from_document(read_yaml(STORED), STORED))
    twice_as_far = replace(limbus, view=replace(limbus.view, depth=2 * limbus.view.depth))
    assert estimator.estimate(glimpse_of(twice_as_far)).gaze.status == Status.LOST


def test_smoothing_quiets_a_fixation_and_does_not_lag_a_saccade():
    truth = np.repeat([[0, 0, -1], [0.05, 0, -1]], 60, axis=0)
    noisy = unit(truth + np.random.default_rng(0).normal(0, 0.004, truth.shape))
    smoother = FixationFilter()
    smooth = np.array([smoother.smooth(axis[None], n * FRAME)[0] for n, axis in enumerate(noisy)])
    assert smooth[20:60, :2].std() < 0.6 * noisy[20:60, :2].std()
    assert smooth[60] == pytest.approx(noisy[60])


def test_a_profile_of_the_first_format_still_opens():
    assert errors(Profile.from_document(read_yaml(STORED), STORED), seed=1)[0].mean() < 0.8


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(version=3), "upgrade"),
        (lambda d: d.update(eyes={}), "left, right or both"),
        (lambda d: d["eyes"]["right"]["traits"].pop("kappa_up_deg"), "kappa_up_deg"),
        (lambda d: d["eyes"]["right"]["traits"].update(cornea_radius_mm=[78, 1]), "cornea_radius"),
        (lambda d: d["eyes"]["right"]["traits"].update(limbus_oval=[np.nan, 1]), "limbus_oval"),
        (lambda d: d["eyes"]["right"]["correlation"].pop(), "damaged"),
        (lambda d: d["eyes"]["right"]["correlation"][0].__setitem__(0, 3), "contradict"),
    ],
)
def test_a_damaged_profile_is_refused(damage, message):
    document = read_yaml(STORED)
    damage(document)
    with pytest.raises(InputError, match=message):
        Profile.from_document(document, "a file")
