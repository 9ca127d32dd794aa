"""``gazegraph pupil``, from pictures to gaze."""

from itertools import product

import cv2
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.errors import InputError
from gazegraph.infrared.pupil_table import find_pupils
from gazegraph.mapping.glint_columns import in_steady_columns
from gazegraph.mapping.jobs import apply_mapping, fit_mapping
from gazegraph.sim.stills import infrared_still

NINE = list(product([0.1, 0.5, 0.9], repeat=2))


def pictures(folder, looks):
    folder.mkdir()
    for number, look in enumerate(looks):
        cv2.imwrite(str(folder / f"look{number}.png"), infrared_still(*look).pixels)
    return folder


def test_mappings_read_its_table(gazegraph, tmp_path):
    points = find_pupils(str(pictures(tmp_path / "points", NINE)))
    points = points.hstack(pl.DataFrame(NINE, ["target_x", "target_y"], orient="row"))
    looks, out = [(0.3, 0.7), (0.5, 0.5, 0, 0, 1), (0.8, 0.2)], tmp_path / "pupils.csv"
    assert "2 of 3" in gazegraph("pupil", pictures(tmp_path / "looks", looks), "--out", out)
    for model in ("default", "second_order"):
        gaze = apply_mapping(fit_mapping(points, model), out)
        assert gaze["valid"].to_list() == [True, False, True]
        assert gaze["x", "y"].to_numpy()[::2] == pytest.approx(np.array(looks[::2]), abs=0.025)


def test_a_picture_without_an_eye_still_has_the_columns():
    table = find_pupils(np.zeros((60, 80, 3), np.uint8))
    assert table["valid"].to_list() == [False]
    assert {"pupil_u", "g0_u", "g0_v"} < set(table.columns)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros((60, 80)),), "uint8"),
        (([],), "give paths"),
        (([[0, 1]],), "give paths"),
        (("absent.png",), "no image file"),
        (("absent.png", 0.1), "at least 8 pixels"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        find_pupils(*arguments)


@given(st.integers(0, 1000))
def test_each_light_keeps_its_column_and_no_glint_is_lost(seed):
    random, lights = np.random.default_rng(seed), np.array([-10 + 6j, -10 - 6j, 10 + 6j, 10 - 6j])
    pupils = random.normal(0, 5, (12, 2)).view(complex)
    glints = np.column_stack([lights + pupils / 2, np.full(12, np.nan)])
    glints[3, 4], glints[5, 0] = 40 + 33j, np.nan
    found = random.permuted(glints, axis=1)
    found = np.take_along_axis(found, np.isnan(found).argsort(axis=1, kind="stable"), axis=1)
    steady = in_steady_columns(pupils, found)
    assert np.array_equal(steady, glints[:, [1, 0, 3, 2, 4]], equal_nan=True)


def test_one_light_is_left_open_when_a_second_glint_could_be_it():
    glints = np.column_stack([np.linspace(-5, 5, 9) + 0j, np.full(9, np.nan)])
    glints[2, 1], glints[4] = 3j, (60, 0)
    light = in_steady_columns(np.zeros((9, 1), complex), glints)[:, 0]
    assert np.isnan(light[2])
    assert light[4] == 0
