"""Averaging within a fixation, and never across a saccade."""

import statistics
from collections import deque

import numpy as np

from gazegraph.arrays import Floats, unit
from gazegraph.messages.base import SECOND

LONGEST_HOLD = SECOND // 6
"""For so long a still eye need not be measured again."""
_LONGEST_GAP = LONGEST_HOLD + SECOND // 20
_LONGEST_AVERAGE = 8
_STEADY_FRAMES = 2
_KEPT_STEPS = 30
_JUMP_IN_STEPS = 2.5
_SMALLEST_JUMP, _LARGEST_JUMP = np.radians([0.3, 3.0])


class FixationFilter:
    """A running mean that starts again at a jump well above the usual step between frames."""

    def __init__(self) -> None:
        self._steps: deque[float] = deque(maxlen=_KEPT_STEPS)
        self._last = self._mean = np.zeros(0)
        self._stamp: int | None = None
        self._count = 0

    @property
    def is_steady(self) -> bool:
        """Whether the last frames were all of one fixation."""
        return self._count >= _STEADY_FRAMES

    def is_followed_by(self, stamp: int | None) -> bool:
        """Tell whether a frame continues the video. A still has no stamp."""
        last = self._stamp
        return stamp is not None and last is not None and 0 < stamp - last <= _LONGEST_GAP

    def smooth(self, axes: Floats, stamp: int | None) -> Floats:
        """Filter (n, 3) unit vectors that move together."""
        follows, self._stamp = self.is_followed_by(stamp), stamp
        if follows:
            usual = statistics.median_low(self._steps) if self._steps else 0
            jump = min(max(_JUMP_IN_STEPS * usual, _SMALLEST_JUMP), _LARGEST_JUMP)
            self._steps.append(float(np.linalg.norm(axes[0] - self._last[0])))
            follows = bool(np.linalg.norm(axes[0] - self._mean[0]) < jump)
        self._count = min(self._count + 1, _LONGEST_AVERAGE) if follows else 1
        self._last = axes
        self._mean = self._mean + (axes - self._mean) / self._count if self._count > 1 else axes
        return unit(self._mean)
