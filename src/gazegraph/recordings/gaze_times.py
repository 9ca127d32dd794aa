"""Timestamps in an unstated unit, or rounded more coarsely than the tracker measures."""

import numpy as np

from gazegraph.arrays import Floats

TIME_UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
RATES_HZ = 12.0, 5000.0
"""Less than a factor of 1000 apart, so that only one unit can fit."""
_ROUNDINGS = 1e-2, 1e-3, 1e-4
_SMOOTHED_SAMPLES = 120
_CHUNK_SAMPLES = 2**15


def usual_step(times: Floats) -> float:
    """Return the mean step between samples, without pauses and missing rows; NaN if unknown."""
    steps = np.diff(times)
    if not (steps > 0).any():
        return np.nan
    typical = np.median(steps[steps > 0])
    # A step of twice the typical one is a missing row, unless rounding makes it common.
    factor = 2.5 if np.mean((steps > 1.5 * typical) & (steps < 2.5 * typical)) > 0.15 else 1.5
    return float(steps[(steps >= 0) & (steps < factor * typical)].mean())


def unround(times: Floats) -> Floats:
    """Spread rounded seconds evenly again, moving none further than rounding could have.

    >>> exact = np.arange(1200) / 1200
    >>> bool(np.ptp(unround(exact.round(3)) - exact) < 5e-5)
    True
    """
    step, steps = usual_step(times), np.diff(times)
    grain = next((g for g in _ROUNDINGS if _are_multiples(steps[:10_000], g)), 0.0)
    if grain < 0.05 * step or np.mean(np.abs(steps - np.median(steps)) < grain / 2) > 0.95:
        return times
    regular = np.abs(steps - step) < grain
    if not regular.any():
        return times
    period, even = steps[regular].mean(), times.copy()
    for start in range(0, len(times), _CHUNK_SAMPLES):
        first, stop = max(start - _SMOOTHED_SAMPLES, 0), start + _CHUNK_SAMPLES
        shifts = _shifts(times[first : stop + _SMOOTHED_SAMPLES], period, grain)
        even[start:stop] += shifts[start - first : stop - first]
    return np.maximum.accumulate(even)


def _shifts(times: Floats, period: float, grain: float) -> Floats:
    """Within each unbroken stretch, average how far the stamps are from an even clock."""
    index = np.arange(len(times))
    lag = times - times[0] - index * period
    breaks = np.flatnonzero(np.abs(np.diff(times) - period) >= grain) + 1
    edges = np.concatenate([[0], breaks, [len(times)]])
    start = np.maximum(edges[:-1].repeat(np.diff(edges)), index - _SMOOTHED_SAMPLES)
    stop = np.minimum(edges[1:].repeat(np.diff(edges)), index + _SMOOTHED_SAMPLES)
    sums = np.concatenate([[0], np.cumsum(lag)])
    return np.asarray((sums[stop] - sums[start]) / (stop - start) - lag).clip(-grain / 2, grain / 2)


def _are_multiples(steps: Floats, grain: float) -> bool:
    return bool((np.abs(steps - grain * np.rint(steps / grain)) < 1e-6).all())
