import numpy as np
import pytest

from gazegraph.arrays import angle_between
from gazegraph.saccades.events import detect_events
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Conditions, Viewer

GRID = np.random.default_rng(0).random((400, 2))


def error_deg(first, second):
    return np.degrees(angle_between(USUAL_SCREEN.rays(first), USUAL_SCREEN.rays(second))).mean()


def test_saccades_follow_the_main_sequence_and_curve():
    times = np.arange(60_000) / 1000
    truth = Viewer(seed=3).take(times).truth
    saccades = [
        e for e in detect_events(times, USUAL_SCREEN.to_degrees(truth)) if e.kind == "saccade"
    ]
    assert 2 < len(saccades) / 60 < 4
    assert all(350 < e.peak_speed < 520 for e in saccades if 9 < e.amplitude < 11)
    bends = []
    for saccade in saccades:
        x, y = (USUAL_SCREEN.from_degrees(saccade.degrees) * USUAL_SCREEN.size).T
        path = x - x[0] + 1j * (y - y[0])
        bends.append(np.abs((path / path[-1]).imag).max())
    assert 0.01 < np.mean(bends) < 0.04


def test_the_distortion_changes_only_when_the_head_moves():
    viewer = Viewer(conditions=Conditions(distortion_deg=1.0, head_move_seconds=30))
    at_rest, later, moved = (viewer.distorted(GRID, np.full(400, t)) for t in (0.0, 29.0, 32.0))
    assert error_deg(at_rest, GRID) == pytest.approx(1.0, rel=0.15)
    assert error_deg(at_rest, later) == 0
    assert error_deg(at_rest, moved) > 0.4


def test_drift_grows_with_time():
    viewer = Viewer(conditions=Conditions(distortion_deg=0, drift_deg_per_minute=0.1))
    assert error_deg(viewer.distorted(GRID, np.full(400, 600.0)), GRID) == pytest.approx(1, rel=0.1)


def test_most_anchors_are_right_and_the_scanpath_ignores_chunking():
    times = np.arange(30_000) / 100
    whole, viewer = Viewer(seed=1).take(times), Viewer(seed=1)
    pieces = [viewer.take(piece) for piece in np.array_split(times, 7)]
    assert np.array_equal(np.vstack([piece.truth for piece in pieces]), whole.truth)
    anchors = np.array(whole.anchors)
    looked_at = whole.truth[(anchors[:, :2].mean(axis=1) * 100).astype(int)]
    assert 0.78 < np.mean(np.hypot(*(looked_at - anchors[:, 2:]).T) < 0.04) < 0.92
