"""A gaze direction that is still during a fixation and does not lag a saccade."""

import math
from collections import deque
from statistics import median_low

from gazegraph.geometry.vectors import angle, normalised
from gazegraph.messages.base import SECOND, Vector

_WINDOW = SECOND // 4
_STEPS_KEPT = 31
_JUMP_IN_STEPS = 2.5
"""The median step between noisy samples is 1.7 sigma, so noise seldom jumps this far."""


class SteadyGaze:
    """Averages the samples since the last jump, judged against the source's own noise."""

    def __init__(self) -> None:
        self._samples: deque[tuple[int, Vector]] = deque()
        self._steps: deque[float] = deque(maxlen=_STEPS_KEPT)
        self._mean: Vector = (0.0, 0.0, 0.0)

    def update(self, stamp: int, direction: Vector) -> Vector:
        samples = self._samples
        while samples and stamp - samples[0][0] > _WINDOW:
            samples.popleft()
        if samples:
            usual_step = median_low(self._steps) if self._steps else 0.0
            self._steps.append(angle(direction, samples[-1][1]))
            if angle(direction, self._mean) > _JUMP_IN_STEPS * usual_step:
                samples.clear()
        samples.append((stamp, direction))
        x, y, z = map(math.fsum, zip(*(sample for _, sample in samples), strict=True))
        self._mean = normalised((x, y, z))
        return self._mean
