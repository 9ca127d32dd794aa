"""The published models give their authors' results."""

import re

import numpy as np
import pytest
from support.pcr import HEAD_MOVES, RECTANGLE, RING, Bench, grid

from gazegraph.errors import InputError
from gazegraph.files.tables import read_table
from gazegraph.mapping import create_mapping
from gazegraph.mapping.descriptors import POLYNOMIALS
from gazegraph.mapping.normalisation import Normalisation

ONE_GLINT = "pupil_u", "pupil_v", "g0_u", "g0_v"


def noisy_rows(path, *columns):
    table = read_table(path, columns)
    return table.numbers(*columns)[np.array(table.strings("calib")) == "noisy"]


@pytest.mark.parametrize("count", [9, 25])
@pytest.mark.parametrize("name", [*POLYNOMIALS, "stampe_1993"])
def test_equals_pyetsimul_with_the_points_in_any_order(shared_data, name, count):
    folder, column = shared_data / "pcr", name if name == "stampe_1993" else f"{name}_1g"
    points = noisy_rows(folder / "calibration.csv", "target_x", "target_z", *ONE_GLINT)[:count]
    points = np.random.default_rng(count).permutation(points)
    expected = noisy_rows(folder / f"pred_{count}.csv", "row", f"{column}_x", f"{column}_z")
    samples = read_table(folder / "test.csv", ONE_GLINT).numbers(*ONE_GLINT)
    mapping = create_mapping(name).fit(points[:, 2:], points[:, :2])
    found = mapping.predict(samples[expected[:, 0].astype(int)])
    np.testing.assert_allclose(found, expected[:, 1:], atol=0.001)


def test_stampe_reproduces_a_real_eyelinks_calibration(shared_data):
    text = (shared_data / "gaze/eyelink_syelink/left_eye.asc").read_text("latin-1")
    number = r"\s+(-?[\d.]+)"
    points = np.array(re.findall(rf"!CAL{number},{number}{number},{number}", text)[:9], float)
    features = np.column_stack([points[:, :2], np.zeros((9, 2))])
    mapping = create_mapping("stampe_1993").fit(features, points[:, 2:])
    assert np.abs(mapping.predict(features) - points[:, 2:]).max() < 3  # 260 units a degree
    trackers_own = np.array(re.search(r"Cal coeff.*\n(.*)\n(.*)", text)[1].split(), float)
    along_x = mapping.predict(features[0] + [(0.01, 0, 0, 0), (-0.01, 0, 0, 0)])[:, 0]
    assert (along_x[0] - along_x[1]) / 0.02 == pytest.approx(trackers_own[1], rel=0.01)


def test_stampes_second_form_fits_each_quadrant_by_least_squares():
    targets = grid(5, 5)
    features = Bench().features(targets, noise=0.05)
    x, y = (features[:, :2] - features[:, 2:4]).T
    terms = np.column_stack([x**0, x, y, x * x, y * y])
    expected = terms @ np.linalg.lstsq(terms, targets, rcond=None)[0]
    offsets = expected - targets.mean(axis=0)
    product, quadrant = offsets.prod(axis=1), (offsets >= 0) @ [1, 2]
    for own in (quadrant == q for q in range(4)):
        gains = product[own] @ (targets - expected)[own] / (product[own] @ product[own])
        expected[own] += np.outer(product[own], gains)
    found = create_mapping("stampe_1993_least_squares").fit(features, targets).predict(features)
    np.testing.assert_allclose(found, expected, atol=0.05)


@pytest.mark.parametrize("name", ["stampe_1993", "stampe_1993_least_squares"])
def test_stampe_takes_five_points_as_a_plus_but_not_as_a_cross(name):
    plus, cross = grid()[[1, 3, 4, 5, 7]], grid()[::2]
    mapping = create_mapping(name).fit(Bench().features(plus), plus)
    np.testing.assert_allclose(mapping.predict(Bench().features(plus)), plus, atol=1e-6)
    with pytest.raises(InputError, match=r"shape of a \+"):
        mapping.fit(Bench().features(cross), cross)


@pytest.mark.parametrize(
    ("count", "shear", "keystone"),
    [(8, 0.1 + 0.05j, 0.1 - 0.07j), (4, 0.1 + 0.05j, 0.1 - 0.07j), (3, 0.2j, 0), (2, 0, 0)],
    ids=["homography of eight", "homography of four", "affine", "similarity"],
)
def test_normalisation_undoes_its_transform_exactly(count, shear, keystone):
    def seen(place):
        moved = 300 + 200j + (9 + 2j) * (place + shear * np.conj(place))
        return moved / (1 + (np.conj(keystone) * place).real)

    places, pupil = np.exp(2j * np.pi * np.arange(count) / count + 0.3j), 0.4 - 1.3j
    normalisation = Normalisation(places, (0, 0))
    place, _, _ = normalisation.solve(normalisation.forms @ (seen(places) - seen(pupil)))
    assert place == pytest.approx(pupil, abs=1e-5)


@pytest.mark.parametrize("lights", [RING, RECTANGLE, RECTANGLE[:3], RECTANGLE[:2]], ids=len)
def test_homography_holds_when_the_head_moves_and_a_polynomial_does_not(lights):
    bench, targets = Bench(lights), grid()
    features = bench.features(targets)
    errors = {
        name: bench.error_deg(create_mapping(name).fit(features, targets), HEAD_MOVES).mean()
        for name in ("homography", "homography_gp", "second_order")
    }
    assert errors["homography_gp"] <= errors["homography"] < 0.6 < 1.2 < errors["second_order"]


def test_homography_survives_a_rolled_camera_and_rejects_a_missed_target():
    targets = grid(5, 5)
    features = Bench().features(targets)
    features[3] = features[12]
    mapping = create_mapping("homography").fit(features, targets)
    assert mapping.rejected_.tolist() == [targets[3].tolist()]
    assert Bench(roll=np.radians(35)).error_deg(mapping).mean() < 0.5


def test_homography_refuses_one_glint():
    with pytest.raises(InputError, match="at least 2 glints"):
        create_mapping("homography").fit(Bench(RECTANGLE[:1]).features(grid()), grid())
