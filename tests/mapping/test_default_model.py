"""The default holds on any rig, and when looks or glints go wrong."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.pcr import HEAD_MOVES, RECTANGLE, RING, Bench, grid

from gazegraph.errors import InputError
from gazegraph.mapping import create_mapping
from gazegraph.mapping.base import as_points

STILL = np.zeros((1, 3))
BENCHES = {
    "rectangle": Bench(),
    "ring, camera above": Bench(RING, camera=(200, -40)),
    "camera aside and rolled": Bench(camera=(380, 290), roll=2.0),
    "mirrored": Bench(mirrored=True),
    "triangle": Bench([(-20, 265), (420, 265), (200, -15)]),
    "three in a row": Bench([(0, 280), (160, 280), (400, 280)]),
    "pair": Bench([(30, 290), (370, 290)], mirrored=True),
}


@cache
def fitted(bench, scale=1.0, geometry=True):
    targets = grid(4, 4)
    where = {
        "camera": np.multiply(bench.camera, scale),
        "lights": np.multiply(bench.lights, scale)[::-1],
    }
    mapping = create_mapping(**where if geometry else {})
    return mapping.fit(bench.features(targets, noise=0.005), targets * scale)


def spoiling(change):
    """Turn a function of (glints, a random glint of each row, a step) into one of rows."""

    def spoil(rows):
        random, points = np.random.default_rng(3), as_points(rows)
        glints = points[:, 1:].copy()
        chosen = np.arange(len(rows)), random.integers(glints.shape[1], size=len(rows))
        step = random.uniform(4, 8, len(rows)) * np.exp(2j * np.pi * random.random(len(rows)))
        glints = random.permuted(change(glints, chosen, step), axis=1)
        return np.column_stack([points[:, 0], glints]).copy(order="C").view(float)

    return spoil


def displaced(glints, chosen, step):
    glints[chosen] += step
    return glints


FAULTS = {
    "shuffled": lambda glints, *_: glints,
    "missing": lambda glints, chosen, _: displaced(glints, chosen, np.nan),
    "displaced": displaced,
    "extra": lambda glints, chosen, step: np.column_stack([glints, glints[chosen] + step]),
}


@pytest.mark.parametrize("scale", [1.0, 4.8, (1 / 400, -1 / 250)], ids=["mm", "px", "0 to 1, y up"])
@pytest.mark.parametrize("name", BENCHES)
def test_geometry_corrects_for_distance_on_any_rig_in_any_unit(name, scale):
    bench = BENCHES[name]
    with_it, without = (
        bench.error_deg(fitted(bench, scale, geometry), to_mm=1 / np.array(scale)).mean()
        for geometry in (True, False)
    )
    assert with_it < (0.35 if name in ("pair", "three in a row") else 0.2)
    assert with_it < without - 0.05 < 0.45


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", ["rectangle", "ring, camera above", "camera aside and rolled"])
def test_glint_faults_cost_little(name, fault):
    bench = BENCHES[name]
    errors = bench.error_deg(fitted(bench), spoil=spoiling(FAULTS[fault]))
    assert np.isfinite(errors).mean() > 0.95
    assert np.nanmean(errors) < 0.3


@pytest.mark.parametrize("fault", FAULTS)
def test_the_calibration_may_have_glint_faults_too(fault):
    targets = np.repeat(grid(), 4, axis=0)
    features = spoiling(FAULTS["shuffled"])(Bench().features(targets, noise=0.02))
    spoilt = spoiling(FAULTS[fault])(features[::3])
    features = np.pad(features, ((0, 0), (0, spoilt.shape[1] - 10)), constant_values=np.nan)
    features[::3] = spoilt
    mapping = create_mapping(camera=Bench().camera, lights=RECTANGLE).fit(features, targets)
    assert Bench().error_deg(mapping).mean() < 0.3


def test_two_glints_that_fit_two_pairs_count_only_in_their_own_columns():
    mapping = fitted(Bench())

    def lower_pair(columns):
        return lambda rows: np.pad(rows, ((0, 0), (0, 1)), constant_values=np.nan)[:, columns]

    in_place = Bench().error_deg(mapping, STILL, lower_pair([0, 1, -1, -1, -1, -1, 6, 7, 8, 9]))
    packed = Bench().error_deg(mapping, STILL, lower_pair([0, 1, 8, 9, 6, 7, -1, -1, -1, -1]))
    assert in_place.max() < 0.5
    assert np.isnan(packed).all()


def test_a_false_glint_of_two_mostly_gives_no_answer():
    bench = BENCHES["pair"]
    assert np.isnan(bench.error_deg(fitted(bench), spoil=spoiling(displaced))).mean() > 0.75


def test_one_glint_is_enough():
    bench = Bench([(200, 300)])
    assert bench.error_deg(fitted(bench), STILL).mean() < 0.1


@given(st.lists(st.integers(0, 15), max_size=3, unique=True), st.integers(1, 15))
def test_exactly_the_missed_targets_are_left_out(missed, further):
    targets = grid(4, 4)
    looked_at = targets.copy()
    looked_at[missed] = targets[(np.array(missed, int) + further) % 16]
    mapping = create_mapping().fit(Bench().features(looked_at, noise=0.03), targets)
    assert sorted(mapping.rejected_.tolist()) == sorted(targets[missed].tolist())


def test_looks_beyond_the_screen_stay_sane_and_impossible_pupils_get_no_answer():
    mapping, beyond = fitted(Bench()), np.array([(-150.0, 125), (200, 420)])
    features = Bench().features(beyond)
    assert np.abs(mapping.predict(features) - beyond).max() < 30
    features[:, 0] += 200
    assert np.isnan(mapping.predict(features)).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"camera": (0, 0)}, "both the camera's and the lights'"),
        ({"camera": (0, 0), "lights": RECTANGLE[:3]}, "3 lights, but the calibration shows 4"),
        ({"camera": (0, 0), "lights": RECTANGLE / 1000}, "the targets' unit"),
        ({"camera": (np.nan, 0), "lights": RECTANGLE}, "not a number"),
    ],
)
def test_wrong_geometry_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        create_mapping(**settings).fit(Bench().features(grid()), grid())


def test_a_person_who_ignored_the_targets_is_refused():
    targets = grid(5, 5)
    with pytest.raises(InputError, match="does not follow the targets"):
        create_mapping().fit(
            Bench().features(np.random.default_rng(0).permutation(targets)), targets
        )


@pytest.mark.parametrize("name", ["rectangle", "triangle", "ring, camera above"])
@pytest.mark.parametrize("shuffled", [False, True])
@settings(max_examples=15)
@given(st.floats(1, 30), st.floats(0, 6.3), st.floats(0.8, 1.2))
def test_a_ghost_of_the_glints_gives_the_right_answer_or_none(name, shuffled, reach, angle, scale):
    def with_ghost(rows):
        pupils, glints = np.hsplit(as_points(rows), [1])
        middle = glints.mean(axis=1, keepdims=True)
        ghost = middle + scale * (glints - middle) + reach * np.exp(1j * angle)
        both = np.hstack([ghost, glints])
        both = np.random.default_rng(0).permuted(both, axis=1) if shuffled else both
        return np.hstack([pupils, both]).copy(order="C").view(float)

    bench = BENCHES[name]
    assert not (bench.error_deg(fitted(bench), HEAD_MOVES[2:3], with_ghost) > 1).any()
