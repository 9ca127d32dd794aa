"""The step between samples whose stamps are rounded or incomplete, and undoing the rounding."""

import numpy as np

from gazegraph.arrays import Floats

TIME_UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_ROUNDINGS = 1e-2, 1e-3, 1e-4
_SMOOTHED_SAMPLES = 120
_CHUNK_SAMPLES = 2**15
_JUDGED_STEPS = 2**14
_SPAN_STEPS = 48
_COMMON, _NEARLY_ALL, _SHORT_QUANTILE = 0.15, 0.9, 0.2
_OFF_THE_BEAT, _EXACT = 0.3, 0.1
_WITHIN = 0.999  # of a grain: a step that is a whole one longer has a missing row


def rough_step(times: Floats) -> float:
    """Return the step to within a small factor, however the stamps are bunched; NaN if unknown."""
    early = times[:_JUDGED_STEPS]
    spans = _spans(early[np.isfinite(early)])
    return float(np.median(spans[spans > 0])) if (spans > 0).any() else np.nan


def usual_step(times: Floats) -> float:
    """Return the mean step between samples, without pauses and missing rows; NaN if unknown."""
    steps = np.diff(times)
    if len(steps) and np.ptp(steps) < _EXACT * steps[0]:
        return float(steps.mean())
    forward = steps[steps > 0][:_JUDGED_STEPS]
    if not len(forward):
        return np.nan
    shortest = forward[forward < 1.5 * np.quantile(forward, _SHORT_QUANTILE)].mean()
    beats = forward / shortest
    on_the_beat = np.mean(np.abs(beats - np.rint(beats)) < _OFF_THE_BEAT) > _NEARLY_ALL
    typical = shortest if on_the_beat else np.median(forward)
    # A double step is a missing row, unless a coarse clock makes it at an even pace.
    doubles = np.mean(np.rint(forward / typical) == 2)
    common = _COMMON / 2 if np.isclose(typical, max(_ROUNDINGS), rtol=1e-3) else _COMMON
    longest = (2.5 if doubles > common and _is_even(times, typical) else 1.5) * typical
    return float(steps[(steps >= 0) & (steps < longest)].mean())


def _is_even(times: Floats, typical: float) -> bool:
    low, high = np.quantile(_spans(times[:_JUDGED_STEPS]), [0.25, 0.75])
    return bool((high - low) * _span_steps(times) < 1.5 * typical)


def _span_steps(times: Floats) -> int:
    return min(_SPAN_STEPS, max(len(times) // 4, 1))


def _spans(times: Floats) -> Floats:
    """Return the mean step from each sample over the next few, leaving out jumps back."""
    steps, count = np.diff(times), _span_steps(times)
    clock = np.concatenate([[0], np.cumsum(steps.clip(0))])
    return np.asarray((clock[count:] - clock[:-count]) / count)


def unround(times: Floats) -> Floats:
    """Spread rounded seconds evenly again, moving none further than rounding could have.

    >>> exact = np.arange(1200) / 1200
    >>> bool(np.ptp(unround(exact.round(3)) - exact) < 5e-5)
    True
    """
    early = np.diff(times[:_JUDGED_STEPS])
    grain = next((g for g in _ROUNDINGS if _are_multiples(early, g)), 0.0)
    if not grain or np.mean(np.abs(early - np.median(early)) < grain / 2) > 0.95:
        return times
    step, steps = usual_step(times), np.diff(times)
    regular = np.abs(steps - step) < _WITHIN * grain
    if grain < 0.05 * step or not regular.any():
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
    breaks = np.flatnonzero(np.abs(np.diff(times) - period) >= _WITHIN * grain) + 1
    edges = np.concatenate([[0], breaks, [len(times)]])
    start = np.maximum(edges[:-1].repeat(np.diff(edges)), index - _SMOOTHED_SAMPLES)
    stop = np.minimum(edges[1:].repeat(np.diff(edges)), index + _SMOOTHED_SAMPLES)
    sums = np.concatenate([[0], np.cumsum(lag)])
    return np.asarray((sums[stop] - sums[start]) / (stop - start) - lag).clip(-grain / 2, grain / 2)


def _are_multiples(steps: Floats, grain: float) -> bool:
    return bool((np.abs(steps - grain * np.rint(steps / grain)) < 1e-6).all())
