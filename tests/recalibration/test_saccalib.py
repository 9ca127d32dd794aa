"""The parts of SacCalib, against the paper's formulas."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.ndimage import uniform_filter

from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.recalibration.attributes import Attributes, describe, vanishing_times
from gazegraph.recalibration.selection import read_forest, write_forest
from gazegraph.recalibration.training import TargetSession, label_saccades, train_forest
from gazegraph.saccades.events import Event
from gazegraph.saccades.moving_least_squares import RigidGrid, straighten

FOREST = Path(__file__).with_name("forest_format_1.json")
SCREEN = ScreenGeometry.centred((500, 300), (500, 300), 600)
ONES = Attributes(*[1.0] * 10)


def test_the_ten_attributes():
    degrees = np.array([[1.0, 1], [-2, 5], [1, 9], [1, 8], [1, 11]])
    saccade = Event("saccade", 0, np.linspace(2, 2.04, 5), degrees, np.array([70.0, 400, 90]))
    expected = Attributes(12, np.degrees(np.arctan2(3, 4)) / 5, 10, 14, 90, 2, 350, 400, 0.2, 0.04)
    assert describe(saccade, [0.5, 1.8, 3]) == pytest.approx(expected)
    assert np.isnan(describe(saccade).latency)


def test_a_target_vanishes_when_it_goes_or_jumps():
    targets = np.repeat([[np.nan], [0.1], [0.1], [0.7], [np.nan], [np.nan]], 2, axis=1)
    assert vanishing_times(np.arange(6.0), targets) == [3, 4]


@pytest.mark.parametrize(("projection", "line"), [("bottom", 0), ("middle", -3), ("peak", -6)])
def test_an_s_shape_is_projected_by_its_widest_swerve(projection, line):
    path = np.array([[0.0, 0], [30, 4], [60, -6], [90, 0]])
    assert straighten(path, projection).tolist() == [[x, line] for x in (0, 30, 60, 90)]


def test_each_vertex_takes_the_best_rigid_motion_and_the_box_filter_smooths_them():
    random, grid = np.random.default_rng(0), RigidGrid(SCREEN.size_px)
    sources = random.random((1500, 2)) * SCREEN.size_px
    sources[0] = 100, 50  # on a vertex
    targets = sources + 10 * np.sin(sources[:, ::-1] / 90)
    sums = grid.sums(sources, targets)
    shifts = grid.shifts(sums)
    for row, column in [(0, 0), (2, 4), (7, 13), (12, 20)]:
        vertex = np.array([25.0 * column, 25.0 * row])
        weights = 1 / np.sqrt(np.square(sources - vertex).sum(1) + 0.25)
        p, q = (np.average(points, 0, weights) for points in (sources, targets))
        turn, _ = orthogonal_procrustes((sources - p) * weights[:, None], targets - q)
        assert vertex + shifts[row, column] == pytest.approx((vertex - p) @ turn + q, abs=0.01)
    smooth = uniform_filter(shifts, (5, 5, 1), mode="nearest")
    between = np.array([25 * 3.5, 25 * 2.0])
    moved = grid.warp(sums).apply(between / SCREEN.size_px) * SCREEN.size_px
    assert moved == pytest.approx(between + smooth[2, 3:5].mean(0), abs=1e-4)


def test_labelling_keeps_the_saccades_that_pull_gaze_towards_its_targets():
    along = np.linspace(0, 1, 21)
    paths = [
        np.column_stack([100 + 300 * along, 150 + 4 * height * along * (1 - along)])
        for height in (20, -20, 20, -20)
    ]
    session = TargetSession(SCREEN, paths, [], np.array([[0.5, 0.57]]), np.array([[0.5, 0.5]]))
    kept = label_saccades(session)
    assert kept[::2].any()
    assert not kept[1::2].any()


@pytest.mark.parametrize("latency", [False, True])
def test_a_stored_forest_has_learnt_the_rare_class(tmp_path, latency):
    rows = [Attributes(*row) for row in np.random.default_rng(0).random((600, 10))]
    forest, importances = train_forest(rows, np.array([row.length > 0.8 for row in rows]), latency)
    write_forest(tmp_path / "forest.json", forest)
    assert read_forest(tmp_path / "forest.json") == forest
    assert (len(forest.trees), len(importances)) == (20, 9 + latency)
    assert max(importances, key=importances.get) == "length"
    assert forest.selects(ONES)
    assert not forest.selects(ONES._replace(length=0.6))
    assert forest.selects(ONES._replace(latency=np.nan)) != latency


def test_too_few_of_a_class_are_refused():
    with pytest.raises(InputError, match="give more recordings"):
        train_forest([ONES] * 50, np.arange(50) < 3)


def test_format_1_opens():
    forest = read_forest(FOREST)
    assert [forest.selects(ONES._replace(amplitude=a)) for a in (4, 9)] == [False, True]


@pytest.mark.parametrize("trees", [[], [[]], [["count", 1, 0, 1]], [["turn", 1, 0]], "text", 3])
def test_a_damaged_forest_is_refused(tmp_path, trees):
    path = tmp_path / "forest.json"
    path.write_text(json.dumps(json.loads(FOREST.read_text()) | {"trees": trees}))
    with pytest.raises(InputError, match=r"forest\.json is damaged"):
        read_forest(path)
