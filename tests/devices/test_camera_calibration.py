"""Calibration files, clean, as people save them, and damaged."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.devices.camera_calibration import read_calibration
from gazegraph.errors import InputError

STANDARD = """\
image_width: 640
image_height: 480
camera_name: wide
camera_matrix:
  rows: 3
  cols: 3
  data: [600.5, 0, 320, 0, 601, 240, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.1, 0.02, 1e-05, 0, 0]
projection_matrix:
  rows: 3
  cols: 4
  data: [590, 0, 320, 0, 0, 591, 240, 0, 0, 0, 1, 0]
"""


def read(folder, text, encoding="utf-8"):
    (folder / "camera.yaml").write_bytes(text.encode(encoding))
    return read_calibration(folder / "camera.yaml")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (STANDARD, "utf-8"),
        (STANDARD.replace("\n", "\r\n"), "utf-8-sig"),
        (STANDARD.upper(), "utf-16"),
    ],
    ids=["clean", "Windows", "capitals in UTF-16"],
)
def test_a_calibration_is_read_however_it_was_saved(tmp_path, text, encoding):
    info = read(tmp_path, text, encoding)
    assert (info.width, info.height, info.distortion_model) == (640, 480, "plumb_bob")
    assert info.k.tolist() == [600.5, 0, 320, 0, 601, 240, 0, 0, 1]
    assert info.d.tolist() == [-0.1, 0.02, 1e-5, 0, 0]
    assert info.p[0] == 590


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("image_width: 640\n", "", "'image_width' is missing"),
        ("640", "640.5", "whole number"),
        ("600.5", "600,5", "camera_matrix must hold 9 numbers"),
        ("600.5", ".nan", "camera_matrix must hold 9 numbers"),
        ("600.5", "0", "calibrate the camera again"),
        ("plumb_bob", "equidistant", "must be plumb_bob or rational_polynomial"),
        ("plumb_bob", "rational_polynomial", "must hold 8 numbers"),
        ("distortion_coefficients", "distortion", "'distortion_coefficients' is missing"),
    ],
)
def test_a_wrong_calibration_is_refused_with_its_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, STANDARD.replace(old, new))


@given(st.integers(0, len(STANDARD)), st.integers(0, 20), st.text("-.,:[]1e \n", max_size=3))
def test_damage_is_refused_or_leaves_a_usable_calibration(tmp_path_factory, start, cut, added):
    try:
        info = read(
            tmp_path_factory.getbasetemp(), STANDARD[:start] + added + STANDARD[start + cut :]
        )
    except InputError:
        return
    assert np.isfinite(info.k).all()
    assert min(info.k[0], info.k[4], info.width, info.height) > 0
