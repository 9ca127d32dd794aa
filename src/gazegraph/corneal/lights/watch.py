"""Noticing in a video that a light, or the camera, has moved, or that a light is none."""

import math

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.lights.running import Running
from gazegraph.messages.base import SECOND

_RECENT = SECOND // 4
_LOOK = 0.4 * SECOND
_CALM_SIGMAS, _MOVED_SIGMAS = 0.8, 2.0
_GLARE_SLOPE, _LOOKED_ABOUT, _FEWEST_LOOKS = 0.55, math.radians(2.5), 3


class Watch:
    """Holds the lights' shift from the other cues against what it has been for this person.

    Only calm frames count towards that, so a step is not mistaken for the person's own bias later.
    """

    def __init__(self) -> None:
        self._usual_shift, self._looks, self._stamp = np.zeros(2), 0.0, 0
        self._recent = np.zeros(2)
        self.doubt = np.zeros(2)
        """The variances by which the lights may lately be off."""
        self.has_moved = False

    def update(self, shift: Floats, variances: Floats, stamp: int) -> None:
        if not self._looks:
            self._usual_shift, self._looks, self._stamp = shift, 1.0, stamp
        passed, self._stamp = min(abs(stamp - self._stamp), _RECENT), stamp
        news = shift - self._usual_shift
        self._recent = self._recent + (1 - math.exp(-passed / _RECENT)) * (news - self._recent)
        squares, variances = self._recent**2, variances * (1 + 1 / self._looks)
        self.doubt = np.maximum(squares - _CALM_SIGMAS**2 * variances, 0)
        self.has_moved = bool((squares > _MOVED_SIGMAS**2 * variances).any())
        if not self.doubt.any():
            self._looks += passed / _LOOK
            self._usual_shift = self._usual_shift + news * passed / _LOOK / self._looks


class GlareTest:
    """Tells lights from reflections on spectacles, which stay with the head.

    Those move against the iris twice as far as a light does, so their shift follows the gaze.
    """

    def __init__(self) -> None:
        self._looks = Running(2)

    def add(self, gaze: Floats, shift: Floats, worth: float) -> None:
        self._looks.add(np.array([gaze, shift]), worth)

    def verdict(self) -> bool | None:
        """Return whether it is glare, or None until the person has looked about."""
        spread, together = self._looks.covariance[0].sum(axis=1).tolist()
        if spread < _LOOKED_ABOUT**2 or self._looks.count < _FEWEST_LOOKS:
            return None
        return bool(together > _GLARE_SLOPE * spread)
