"""Noticing an unusable picture."""

import cv2
import numpy as np
import pytest

from gazegraph.devices.camera_picture import Picture
from gazegraph.sim.stills import eye_still, infrared_still


@pytest.mark.parametrize(
    ("spoil", "flaw"),
    [
        (lambda pixels: pixels // 8, "is dark"),
        (lambda pixels: cv2.convertScaleAbs(pixels, alpha=8), "is overexposed"),
        (lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 5), "is blurred"),
        (lambda pixels: np.random.default_rng(0).integers(0, 256, pixels.shape, "u1"), "noise"),
    ],
    ids=["dark", "burnt", "blurred", "noise"],
)
def test_each_flaw_is_named(spoil, flaw):
    for pixels in (eye_still().pixels, infrared_still(0.5, 0.5).pixels):
        assert Picture.measure(pixels).flaw == ""
        assert flaw in Picture.measure(spoil(pixels)).flaw


def test_real_photographs_raise_no_alarm(shared_data):
    for path in sorted((shared_data / "faces").glob("*/*.jpg"))[::4]:
        assert Picture.measure(cv2.imread(str(path))).flaw == "", path.name
