"""Where a swaying head will be a moment from now."""

from math import inf

import numpy as np

from gazegraph.arrays import Floats

_NOISE = 0.002
_JERK_DENSITY = 1.5
_FIRST_COVARIANCE = np.diag([_NOISE, 0.2, 0.7]) ** 2
_JUMP_SIGMAS = 5
_MAX_GAP_SECONDS = 0.5
_MAX_AHEAD_SECONDS = 0.25


class Motion:
    """A Kalman filter with constant acceleration, for any array of coordinates in metres.

    It starts again at a jump, a gap or time that runs back, so none of those causes overshoot.
    """

    def __init__(self) -> None:
        self.seconds = -inf
        """The time of the last measurement."""
        self._state = np.zeros((1, 3))
        self._covariance = _FIRST_COVARIANCE

    def update(self, seconds: float, measured: Floats) -> None:
        elapsed, self.seconds = seconds - self.seconds, seconds
        if 0 <= elapsed < _MAX_GAP_SECONDS:
            step = np.array([[1, elapsed, elapsed**2 / 2], [0, 1, elapsed], [0, 0, 1]])
            jerk = np.array([elapsed**2 / 6, elapsed / 2, 1])
            covariance = step @ self._covariance @ step.T
            covariance += np.outer(jerk, jerk) * _JERK_DENSITY * elapsed
            state, variance = self._state @ step.T, covariance[0, 0] + _NOISE**2
            surprise = measured - state[..., 0]
            if np.abs(surprise).max() < _JUMP_SIGMAS * np.sqrt(variance):
                gain = covariance[0] / variance
                self._state = state + surprise[..., None] * gain
                self._covariance = covariance - np.outer(gain, covariance[0])
                return
        self._state = np.multiply.outer(measured, [1.0, 0, 0])
        self._covariance = _FIRST_COVARIANCE

    def at(self, seconds: float) -> Floats:
        """Return the coordinates at a time near the last measurement's."""
        ahead = min(max(seconds - self.seconds, -_MAX_AHEAD_SECONDS), _MAX_AHEAD_SECONDS)
        return np.asarray(self._state @ [1, ahead, ahead**2 / 2])
