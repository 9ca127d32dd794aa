"""Smooth pursuit: where gaze goes far, straight and steadily between two saccades."""

import numpy as np

from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.saccades.cleaning import lengths

PURSUIT_DEGREES, PURSUIT_SPEED = 1.0, 1.0
"""The least way, and degrees a second in its slower half, as ``fitting/events.py`` finds them."""
BLOCK_SECONDS, SPAN_BLOCKS, FEWEST_BLOCKS = 0.04, 16, 4
LEAST_STRAIGHTNESS = 0.5


class Blocks:
    """The mean places of short blocks of samples, within stretches that hold two or more."""

    def __init__(self, degrees: Floats, starts: Integers, stops: Integers, period: float) -> None:
        self.size = max(round(BLOCK_SECONDS / period), 1)
        self._seconds = self.size * period
        enough = stops - starts >= 2 * self.size
        self.starts, self.stops = starts[enough], stops[enough]
        self.counts = (self.stops - self.starts) // self.size
        self.firsts = np.cumsum(self.counts) - self.counts
        """Each stretch's first block."""
        self._stretch = np.arange(len(self.counts)).repeat(self.counts)
        self._rank = np.arange(len(self._stretch)) - self.firsts[self._stretch]
        rows = (self.starts[self._stretch] + self._rank * self.size)[:, None] + np.arange(self.size)
        self._places = (
            np.array([degrees[:, axis].take(rows).sum(axis=1) for axis in (0, 1)]) / self.size
        )
        self._steps = lengths(np.diff(self._places, prepend=0)) * (self._rank > 0)

    def extents(self) -> Floats:
        """Return the diagonal of the box round each stretch."""
        low, high = (
            f.reduceat(self._places, self.firsts, axis=1) for f in (np.minimum, np.maximum)
        )
        return lengths(high - low)

    def usual_steps(self) -> Floats:
        """Return each stretch's median distance between successive blocks."""
        order = np.lexsort((self._steps, self._stretch))
        return np.asarray(self._steps[order[self.firsts + self.counts // 2]])

    def pursued(self) -> Mask:
        """Judge the span about each block. A mere step leaves one half of it still."""
        counts = self.counts[self._stretch]
        span = np.minimum(SPAN_BLOCKS, counts - 1)
        half = np.maximum(span // 2, 1)
        first = np.minimum(np.maximum(self._rank - half, 0), counts - 1 - span)
        first += self.firsts[self._stretch]
        start, middle, end = (self._places[:, first + ahead] for ahead in (0, half, span))
        way, travelled = end - start, np.cumsum(self._steps)
        far = lengths(way)
        early, late = ((middle - start) * way).sum(axis=0), ((end - middle) * way).sum(axis=0)
        least = PURSUIT_SPEED * self._seconds * far
        steady = (early > least * half) & (late > least * (span - half))
        straight = far > LEAST_STRAIGHTNESS * (travelled[first + span] - travelled[first])
        pursued = (far > PURSUIT_DEGREES) & steady & straight
        for value in (False, True) if pursued.any() else ():  # close lapses, then drop the brief
            changes = np.flatnonzero((self._rank == 0) | np.diff(pursued, prepend=False))
            sizes = np.diff(changes, append=len(pursued))
            pursued ^= (pursued == value) & (sizes < FEWEST_BLOCKS).repeat(sizes)
        return np.asarray(pursued)
