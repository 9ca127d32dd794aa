"""The mean of two eyes, with no step where one is lost: that would look like a saccade."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from gazegraph.arrays import Floats

EYE_MEMORY_SAMPLES = 64
"""While one eye is lost, the eyes' disagreement over this many samples stands in for it."""


def combine_eyes(left: Floats, right: Floats | None = None) -> Floats:
    """Average two (n, k) arrays, in which a lost eye is NaN.

    >>> combine_eyes(np.array([[1.0, 0], [1, 0]]), np.array([[3, 0], [np.nan, np.nan]]))[:, 0]
    array([2., 2.])
    """
    if right is None:
        return left
    mean = (left + right) / 2
    left_seen, right_seen = np.isfinite(left[:, 0]), np.isfinite(right[:, 0])
    pairs, singles = np.flatnonzero(left_seen & right_seen), np.flatnonzero(left_seen ^ right_seen)
    stop = np.searchsorted(pairs, singles)
    start = np.maximum(stop - EYE_MEMORY_SAMPLES, 0)
    for axis in range(left.shape[1] if len(singles) else 0):
        sums = np.concatenate([[0], np.cumsum(right[pairs, axis] - left[pairs, axis])])
        half_gap = (sums[stop] - sums[start]) / np.maximum(stop - start, 1) / 2
        mean[singles, axis] = np.fmax(
            left[singles, axis] + half_gap, right[singles, axis] - half_gap
        )
    return mean


class EyeCombiner:
    """`combine_eyes` for one sample after another."""

    def __init__(self) -> None:
        self._pairs: deque[tuple[Sequence[float], Sequence[float]]] = deque(
            maxlen=EYE_MEMORY_SAMPLES
        )
        self._from_left: list[float] | None = None

    def add(self, left: Sequence[float] | None, right: Sequence[float] | None) -> list[float]:
        """Return the mean, which is empty if both eyes are lost."""
        if left and right:
            self._pairs.append((left, right))
            self._from_left = None
            return [(a + b) / 2 for a, b in zip(left, right, strict=True)]
        if not (seen := left or right):
            return []
        if self._from_left is None:  # it holds until both eyes are seen again
            alone = np.zeros(len(seen)), np.full(len(seen), np.nan)
            eyes = np.array([*self._pairs, alone]).swapaxes(0, 1)
            self._from_left = list(combine_eyes(*eyes)[-1].tolist())
        sign = 1 if left else -1
        return [a + sign * shift for a, shift in zip(seen, self._from_left, strict=True)]
