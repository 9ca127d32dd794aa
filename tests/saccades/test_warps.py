"""Warps, their files, and the basis in which they are fitted."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.errors import InputError
from gazegraph.files.storage import dump_yaml, parse_yaml, read_yaml
from gazegraph.recalibration.distortion import basis, lattice, prior, to_field, to_warp
from gazegraph.saccades.warps import CubicWarp, GridWarp, parse_warp

HERE = Path(__file__).parent
RANDOM = np.random.default_rng(0)
CUBIC = CubicWarp(RANDOM.normal(0, 0.01, (2, 10)))
GRID = GridWarp(RANDOM.normal(0, 0.01, (4, 6, 2)), (0.21, 0.34))
SIZE = np.array([48.0, 30.0])


@pytest.mark.parametrize("warp", [CUBIC, GRID], ids=["cubic", "grid"])
@given(x=st.floats(-50, 50), y=st.floats(-1, 2))
def test_a_stored_warp_gives_the_same_bounded_shift_one_by_one(warp, x, y):
    stored = parse_warp(parse_yaml(dump_yaml(warp.to_document()), "text"), "text")
    moved, lost = warp.apply(np.array([[x, y], [np.nan, np.nan]]))
    assert stored.apply_one(x, y) == tuple(moved)
    assert np.abs(moved - (x, y)).max() < 0.2
    assert np.isnan(lost).all()


@pytest.mark.parametrize(
    ("name", "expected"),
    [("warp_format_1.yaml", (0.77, 0.96)), ("grid_warp_format_1.yaml", (0.9375, 1.5))],
)
def test_format_1_opens(name, expected):
    assert parse_warp(read_yaml(HERE / name), name).apply_one(0.75, 1) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("warp", "change", "message"),
    [
        (CUBIC, {"format": "gazegraph/profile"}, "not a warp"),
        (CUBIC, {"version": 2}, "upgrade"),
        (CUBIC, {"model": "spline"}, "cubic or grid"),
        (CUBIC, {"x": [0], "y": [0]}, "10 numbers"),
        (CUBIC, {"x": [float("nan")] * 10}, "not numbers"),
        (CUBIC, {"x": [40] * 10}, "units of the screen"),
        (GRID, {"columns": 5}, "damaged"),
        (GRID, {"cell": [0, 1]}, "positive cell"),
    ],
)
def test_a_damaged_warp_is_refused(warp, change, message):
    with pytest.raises(InputError, match=message):
        parse_warp(warp.to_document() | change, "warp.yaml")


def test_a_fields_norm_is_its_rms_shift_and_its_warp_shifts_by_it():
    field, points = np.random.default_rng(1).normal(size=20), lattice(60)
    shifts = (to_warp(field, SIZE).apply(points) - points) * SIZE
    assert shifts == pytest.approx(basis(points) @ field.reshape(2, 10).T, abs=1e-4)
    assert np.sqrt(np.square(shifts).sum(1).mean()) == pytest.approx(np.linalg.norm(field), 0.01)
    assert to_field(shifts, points) == pytest.approx(field, abs=1e-4)


@given(width=st.floats(2, 200), height=st.floats(2, 200))
def test_the_prior_is_a_distribution_on_any_screen(width, height):
    belief = prior(np.array([width, height]))
    assert belief.weights.sum() == pytest.approx(1)
    assert np.linalg.eigvalsh(belief.covariances[::7]).min() > 0
