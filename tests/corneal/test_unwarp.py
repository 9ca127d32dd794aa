"""The person's own view, from simulated eyes."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.eyes import cropped

from gazegraph.arrays import angle_between, unit
from gazegraph.corneal.unwarp import Reflection, own_view, panorama, perspective
from gazegraph.errors import InputError
from gazegraph.messages.base import UNKNOWN
from gazegraph.rig.cameras import Camera
from gazegraph.sim.stills import eye_still

angles = st.floats(-1.5, 1.5)


def red_spot(picture):
    redness = cv2.GaussianBlur(picture @ np.array([-1.0, -1.0, 1.0]), (0, 0), 2)
    return np.median(np.argwhere(redness > redness.max() / 2)[:, ::-1], axis=0)


@given(angles, angles, st.tuples(st.floats(0, 99), st.floats(0, 99)))
def test_pixels_and_directions_undo_each_other(a, b, pixel):
    for view in (perspective((a, b, -0.2), 100), panorama(100, (0, np.cos(a), np.sin(a)))):
        direction = view.directions(np.array(pixel))
        assert np.linalg.norm(direction) == pytest.approx(1)
        np.testing.assert_allclose(view.pixels(direction), pixel, atol=1e-6)


def test_the_view_is_not_mirrored_and_survives_a_vertical_gaze():
    view = perspective((0, 0, -1), 101)
    # Someone who faces the camera has its -x on their right.
    assert (view.pixels(unit(np.array([-0.1, 0.1, -1]))) > 50).all()
    assert np.isnan(view.pixels(np.array([0.0, 0, 1]))).all()
    assert np.isfinite(perspective((0, 1, 0), 10).down).all()


@pytest.mark.parametrize("target", ["ball", "partner_face", "blocks"])
@pytest.mark.parametrize("seed", [0, 2])
def test_the_ball_appears_in_its_true_direction(target, seed):
    still = eye_still(target, seed=seed)
    truth = eye_still("ball", seed=seed).target - still.truth.origin
    reflection = Reflection(cropped(still), still.truth)
    for view in (perspective(still.truth.direction, 256, 1.6), panorama(200)):
        seen = view.directions(red_spot(reflection.unwarp(view)))
        assert np.degrees(angle_between(seen, truth)) < 1.5


def test_the_reflection_pixel_puts_the_mark_right_when_the_pose_is_off():
    still = eye_still("ball")
    eye = replace(still.truth, origin=tuple(np.add(still.truth.origin, (0.0003, 0, 0))))
    picture = own_view(cropped(still), eye)
    assert np.abs(red_spot(picture) - 127.5).max() < 2
    assert picture[127:129, 143, 1].max() > 150


def test_the_narrow_camera_s_pose_is_honoured():
    still, camera = eye_still("ball"), Camera("", 1, 1, 1, (0.1, 0.04, 0), (0.1, -0.2, 0.3))
    crop, eye = cropped(still), still.truth
    moved = replace(
        eye,
        origin=tuple(camera.to_wide(np.array(eye.origin))),
        direction=tuple(camera.axes @ eye.direction),
        optical_axis=tuple(camera.axes @ eye.optical_axis),
    )
    posed = replace(crop, view=replace(crop.view, camera_pose=camera.pose))
    view = perspective(moved.direction, 128, down=tuple(camera.axes[:, 1]))
    expected = Reflection(crop, eye).unwarp(perspective(eye.direction, 128))
    assert cv2.absdiff(Reflection(posed, moved).unwarp(view), expected).mean() < 0.5


def test_a_blue_and_a_brown_iris_leave_the_same_grey_wall():
    for seed in (0, 2):
        still = eye_still(seed=seed)
        view = perspective(still.truth.direction, 128)
        tints = [
            np.ptp(np.log(picture[5:25, 5:45].mean((0, 1))))
            for suppress in (False, True)
            for picture in [Reflection(cropped(still), still.truth, suppress).unwarp(view)]
        ]
        assert tints[1] < 0.17 < tints[0]


def test_grey_crops_and_crops_that_miss_the_eye_give_a_picture():
    still = eye_still()
    for pixels in (still.pixels[..., 1], still.pixels[:150, :130], 0 * still.pixels):
        assert own_view(cropped(replace(still, pixels=pixels)), still.truth).shape == (256, 256, 3)


@pytest.mark.parametrize(
    ("origin", "message"), [(UNKNOWN, "lacks the cornea's place"), ((0, 0, 9), "too small")]
)
def test_an_unusable_eye_is_refused(origin, message):
    still = eye_still()
    with pytest.raises(InputError, match=message):
        own_view(cropped(still), replace(still.truth, origin=origin))
