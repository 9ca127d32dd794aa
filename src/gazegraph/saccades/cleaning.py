"""Filters for (n, 2) gaze angles with uneven timestamps, in which a lost sample is NaN.

Each output depends only on nearby samples and is summed in a fixed order, so that overlapping
pieces of a stream give the very same numbers as the whole. `reach` counts the samples used on
either side.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gazegraph.arrays import Floats, Integers, Mask

MAX_FILLED_SECONDS = 0.05


def runs(mask: Mask) -> tuple[Integers, Integers]:
    """Return the first index of each stretch of True, and the index after its last.

    >>> [edges.tolist() for edges in runs(np.array([True, False, True, True]))]
    [[0, 2], [1, 4]]
    """
    padded = np.concatenate([[False], mask, [False]])
    (edges,) = (padded[1:] != padded[:-1]).nonzero()
    return edges[::2], edges[1::2]


def cover(count: int, starts: Integers, stops: Integers) -> Mask:
    """Undo `runs`; the stretches may overlap and reach past either end."""
    # Starts and stops, each sorted on its own, make stretches that cover the same.
    edges = np.empty(2 * len(starts) + 2, int)
    edges[0], edges[1:-1:2], edges[2::2], edges[-1] = 0, np.sort(starts), np.sort(stops), count
    edges = np.minimum(np.maximum.accumulate(edges), count)
    return np.asarray((np.arange(len(edges) - 1) % 2 == 1).repeat(edges[1:] - edges[:-1]))


def fill_gaps(times: Floats, degrees: Floats, period: float) -> Floats:
    """Interpolate linearly where less than 50 ms of samples is lost."""
    lost = np.isnan(degrees[:, 0])
    if not lost.any():
        return degrees
    starts, stops = runs(lost)
    short = (stops - starts + 0.01) * period < MAX_FILLED_SECONDS
    starts, stops = (edge[short & (starts > 0) & (stops < len(lost))] for edge in (starts, stops))
    before, after = np.repeat([starts - 1, stops], stops - starts, axis=1)
    inside = np.flatnonzero(cover(len(lost), starts, stops))
    share = (times[inside] - times[before]) / np.maximum(times[after] - times[before], 1e-9)
    filled = degrees.copy(order="K")
    filled[inside] = degrees[before] + share[:, None] * (degrees[after] - degrees[before])
    return filled


def remove_jitter(degrees: Floats, reach: int) -> Floats:
    """Take the running median, which removes spikes and leaves steps and ramps as they are."""
    if reach == 0:
        return degrees
    padded = _padded(degrees, reach)
    if reach == 1:  # twenty times as fast as sorting
        low, high = np.minimum(padded[:-2], padded[2:]), np.maximum(padded[:-2], padded[2:])
        median = np.minimum(np.maximum(degrees, low, out=low), high, out=low)
    else:
        ordered = np.sort(sliding_window_view(padded, 2 * reach + 1, axis=0))
        median = np.where(np.isnan(ordered[..., -1]), np.nan, ordered[..., reach])
    np.copyto(median, degrees, where=np.isnan(median))
    return np.asarray(median)


def low_pass(degrees: Floats, cutoff: float) -> Floats:
    """Smooth by a Gaussian that halves the power at `cutoff` cycles a sample, without delay."""
    sigma = np.sqrt(np.log(2)) / (2 * np.pi * cutoff)
    reach = int(np.ceil(3 * sigma))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    padded = _padded(degrees, reach)
    smooth = sum(w * padded[lag:][: len(degrees)] for lag, w in enumerate(weights / weights.sum()))
    return np.where(np.isnan(smooth), degrees, smooth)


def velocities(times: Floats, degrees: Floats, *reaches: int) -> list[Floats]:
    """Return (2, n) degrees of visual angle a second for each reach, NaN that near a lost sample.

    With even timestamps this is the slope of a least-squares line; with any, it is exact for
    steady movement.
    """
    count, most = len(times), max(reaches)
    rows = np.empty((3, count + 2 * most))
    rows[:2, most:-most], rows[2, most:-most] = degrees.T, times
    rows[:, :most], rows[:, -most:] = rows[:, most, None], rows[:, -most - 1, None]
    # In single precision the cosine is four times as fast.
    narrowing = np.cos((rows[1, most:-most] * (np.pi / 180)).astype(np.float32)).astype(float)
    change, step, found = np.empty((3, count)), np.empty((3, count)), {}
    for lag in range(1, most + 1):
        later, earlier = rows[:, most + lag :][:, :count], rows[:, most - lag :][:, :count]
        np.subtract(later, earlier, out=step if lag > 1 else change)
        if lag > 1:
            step *= lag
            change += step
        if lag in reaches:
            found[lag] = change[:2] / np.where(change[2] > 0, change[2], np.nan)
            found[lag][0] *= narrowing
    return [found[reach] for reach in reaches]


def lengths(vectors: Floats) -> Floats:
    """Return the length of each column of a (2, n) array."""
    squares = vectors[0] * vectors[0]
    squares += vectors[1] * vectors[1]
    return np.asarray(np.sqrt(squares, out=squares))


def _padded(values: Floats, reach: int) -> Floats:
    padded = np.empty((len(values) + 2 * reach, 2), order="F")
    padded[:reach], padded[reach:-reach], padded[-reach:] = values[0], values, values[-1]
    return padded
