"""Whole recordings, with and without their future."""

from dataclasses import replace

import numpy as np
import pytest
from support.recalibration import errors, simulate

from gazegraph.recalibration.live import Method
from gazegraph.recalibration.offline import corrected, fit_causally, fit_whole
from gazegraph.sim.tobii_viewer import Conditions


@pytest.mark.parametrize("sees_head", [True, False])
def test_each_place_of_the_head_gets_its_own_warp(sees_head):
    conditions = Conditions(distortion_deg=1.5, head_move_seconds=45, anchor_share=0.3)
    track, truth = simulate(135, conditions, sees_head=sees_head)
    before, after = (
        np.nanmean(errors(points, truth).reshape(3, -1), axis=1)
        for points in (track.points, corrected(track, fit_whole(track, Method())))
    )
    assert (after < 0.45 * before).all()


def test_causal_results_do_not_depend_on_the_future():
    track, _ = simulate(20, sees_head=False)
    early = replace(track, times=track.times[:1234], points=track.points[:1234])
    whole, part = (corrected(t, fit_causally(t, Method())) for t in (track, early))
    np.testing.assert_array_equal(whole[:1234], part)
    assert np.nanmin(np.abs(part - early.points)[-50:]) > 0


@pytest.mark.parametrize("fit", [fit_whole, fit_causally])
@pytest.mark.parametrize("count", [1, 2, 600])
@pytest.mark.parametrize("value", [np.nan, 0.5, 1e6])
def test_gaze_that_shows_nothing_stays_as_it_is(fit, count, value):
    track, _ = simulate(5)
    points = np.full((count, 2), value)
    track = replace(track, times=track.times[:count], points=points, claims=track.claims[:1])
    np.testing.assert_array_equal(corrected(track, fit(track, Method())), points)


def test_a_pause_of_a_day_gets_no_warps():
    track, _ = simulate(10)
    track = replace(track, times=track.times + 86_400 * (track.times > 5))
    assert len(fit_whole(track, Method())) == 2
