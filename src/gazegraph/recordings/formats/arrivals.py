"""From when samples arrived, late or in bunches, back to when an even tracker took them."""

import numpy as np
import polars as pl

from gazegraph.arrays import Floats, Mask
from gazegraph.recordings.gaze_times import rough_step

_HURRIED, _UNEVEN, _LATE = 0.25, 0.2, 0.5
"""Shares of the period: a step within a bunch, a step's error, and a single sample's delay."""
_GAP_PERIODS = 2.5
_FEW = 0.02
_LEAST_SPAN, _SPAN_BUNCHES = 48, 4
_CATCHES_UP = 0.25


def even_out(times: Floats, period: float | None = None) -> Floats:
    """Take each stamp's delay off it. Real gaps stay, for no later sample makes up for them.

    >>> late = np.array([0, 10, 40, 40.1, 40.2, *range(50, 2000, 10)]) / 1000
    >>> even_out(late)[:7].round(3).tolist()
    [0.0, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06]
    """
    steps, rough = np.diff(times), rough_step(times)
    if len(steps) < _SPAN_BUNCHES**2 or not steps.min() < (1 - _UNEVEN) * rough:
        return times
    firsts = np.flatnonzero(steps > _HURRIED * rough)
    sizes = np.diff(firsts, append=len(steps))
    paces, gaps = steps[firsts] / sizes, np.zeros(len(steps), bool)
    gaps[firsts] = paces > _GAP_PERIODS * np.median(paces.repeat(sizes))
    errors = np.where(gaps, 0, steps - (own := _period(times, gaps)))
    span = max(min(_LEAST_SPAN, len(steps) // 4), _SPAN_BUNCHES * int(np.quantile(sizes, 0.99)))
    is_sound = np.mean(np.abs(errors) > _UNEVEN * own) < _FEW
    if (is_sound and sizes.max() == 1) or not (own > 0 and _are_made_up_for(errors, span)):
        return times
    # A long wait looks like a gap until later samples have made up for it.
    gaps &= np.diff(times - _delays(times, own, span)) > _GAP_PERIODS * own
    delays = _delays(times, min(_period(times, gaps), period or np.inf), span)
    if is_sound:  # but for a stall here and there, the stamps stay as they were written
        delays[delays < _LATE * own] = 0
    return np.asarray(np.maximum.accumulate(times - delays))


def _delays(times: Floats, period: float, span: int) -> Floats:
    """Return how far each stamp is behind the earliest ones near it: a morphological top hat."""
    lags, size = times - times[0] - np.arange(len(times)) * period, span | 1
    least = pl.Series(lags).rolling_min(size, center=True, min_samples=1)
    return np.asarray(lags - least.rolling_max(size, center=True, min_samples=1).to_numpy())


def _period(times: Floats, gaps: Mask) -> float:
    """Return the slope that the stretches between the gaps have in common."""
    stretches, index = np.cumsum(np.append(0, gaps)), np.arange(len(times), dtype=float)
    index -= (np.bincount(stretches, index) / np.bincount(stretches))[stretches]
    return float(index @ (times - times[0]) / (index @ index))


def _are_made_up_for(errors: Floats, span: int) -> bool:
    """Delays cancel over a span of samples, while the time of missing rows adds up."""
    sums = np.cumsum(errors)
    if span >= len(sums):
        return False
    return bool(np.var(sums[span:] - sums[:-span]) < _CATCHES_UP * span * np.var(errors))
