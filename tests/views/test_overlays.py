"""Marks land where the results say."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.messages.base import Header, Side, Status
from gazegraph.messages.camera import CameraInfo, RegionOfInterest
from gazegraph.messages.face import EyeCamera, EyeCrop
from gazegraph.messages.features import EyeFeatures
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.messages.images import compress
from gazegraph.messages.limbus import Ellipse, EyeLimbus, Limbus
from gazegraph.views import overlays

INFO = CameraInfo(Header(), binning_x=2, binning_y=2, roi=RegionOfInterest(100, 200, 160, 240))
VIEW = EyeCamera(Side.RIGHT, INFO)
CROP = EyeCrop(VIEW, compress(Header(), np.zeros((80, 120), np.uint8)))
LEFT = EyeLimbus(EyeCamera(Side.LEFT, INFO), Status.VALID, Ellipse(90, 20, 9, 9, 0))
RIGHT = EyeLimbus(VIEW, Status.VALID, Ellipse(40, 30, 20, 10, 1))
EYE = EyeGaze(Side.RIGHT, Status.VALID, reflection_u=180.5, reflection_v=260.5)


@pytest.mark.parametrize(
    "result",
    [
        {"limbus": Limbus(Header(), Status.VALID, [LEFT, RIGHT])},
        {"gaze": Gaze(Header(), Status.VALID, eyes=[EYE])},
        {"features": EyeFeatures(Header(), Status.VALID, Ellipse(180.5, 260.5, 30, 20, 0))},
        {"features": EyeFeatures(Header(), Status.VALID, glints=np.array([180.5, 260.5]))},
    ],
    ids=["this eye's limbus", "reflection", "pupil", "glint"],
)
def test_marks_in_a_binned_crop(result):
    rows, columns = overlays.eye_picture(CROP, **result).any(axis=2).nonzero()
    assert (columns.mean(), rows.mean()) == pytest.approx((40, 30), abs=0.6)


@given(st.builds(Ellipse, *[st.floats(-1e300, 1e300) | st.just(np.nan)] * 5), st.text())
def test_nothing_is_too_odd_to_draw(ellipse, text):
    picture = np.zeros((30, 30, 3), np.uint8)
    overlays.draw_ellipse(picture, ellipse)
    overlays.draw_point(picture, (ellipse.cx, ellipse.cy))
    assert np.isfinite(ellipse.cx) or not picture.any()
    overlays.draw_label(picture, text)
