"""One person's lights against their other cues: two biases, of which frames show the difference."""

import math
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal import accuracy
from gazegraph.corneal.cues import Cue
from gazegraph.corneal.lights.pattern import Pattern
from gazegraph.messages.base import SECOND

_MOST_INDEPENDENT = 10
"""Errors that go with the direction of gaze come back, so more looks add no certainty."""
_MEMORY = 60
_RECENT = SECOND // 4
_DOUBTED_SIGMAS, _MOVED_SIGMAS = 1.5, 2.0
_GUESSED_SHARE = 0.5
_GLARE_SLOPE, _GLARE_SPREAD = 0.5, math.radians(5)
"""A spot on spectacles stays with the head, and moves against the iris twice as far as a light."""


class Biases(NamedTuple):
    """A normal belief, along each axis, about the biases of the other cues and of the lights."""

    other: Floats
    lights: Floats
    other_variance: Floats
    lights_variance: Floats
    covariance: Floats

    @property
    def difference(self) -> Floats:
        return self.lights - self.other

    @property
    def difference_variance(self) -> Floats:
        return self.other_variance + self.lights_variance - 2 * self.covariance

    def given_difference(self, difference: Floats, variance: Floats) -> "Biases":
        total, news = self.difference_variance + variance, difference - self.difference
        other = self.covariance - self.other_variance
        lights = self.lights_variance - self.covariance
        return Biases(
            self.other + other * news / total,
            self.lights + lights * news / total,
            self.other_variance - other**2 / total,
            self.lights_variance - lights**2 / total,
            self.covariance - other * lights / total,
        )


class Comparison:
    """What one person's frames have shown of one pattern. A shift is the lights less the rest."""

    def __init__(self, who: int, pattern: Pattern) -> None:
        self._who, self._pattern = who, pattern
        self._looks: Floats | None = None
        self._seat: Floats | None = None
        self._count = 0.0
        self._sums = np.zeros((len(_Sums._fields), 2))
        self._recent, self._stamp = np.zeros(2), 0
        self._usual = np.ones(2)

    def set_looks(self, offset: Floats) -> None:
        """Take in calibration looks: their mean shift from the truth, then their number."""
        self._looks = offset
        variances = accuracy.LIGHTS_PERSONAL**2 + accuracy.LIGHTS_NOISE**2 / offset[-1]
        self._pattern.offset.set_share(self._who, offset[:-1], variances, is_guessed=False)

    def add(self, other: Cue, shift: Floats, noise: Floats, seat: Floats, worth: float) -> None:
        """Take in a frame that is `worth` so many independent looks."""
        fading = 1 - worth / _MEMORY
        self._count = self._count * fading + worth
        terms = _Sums(np.ones(2), shift, other.angles, other.angles**2, other.angles * shift)
        self._sums = self._sums * fading + worth / noise * np.array(terms)
        before = seat if self._seat is None else self._seat
        self._seat = before + (seat - before) * worth / self._count
        if self._looks is None:
            mean, variances = self._mean_shift(self._count)
            is_guessed = other.uncalibrated_share > _GUESSED_SHARE
            own = (
                other.bias - is_guessed * other.uncalibrated_share**2 * accuracy.ROOM_APPEARANCE**2
            )
            variances += np.maximum(own, 0) + accuracy.LIGHTS_PERSONAL**2
            variances += self._pattern.parallax(seat, self._pattern.seat)
            self._pattern.offset.set_share(self._who, mean, variances, is_guessed)

    def biases(self, other: Cue, seat: Floats, counted: float = 0.0) -> Biases:
        """Return the belief. `counted` is the worth of the frame at hand, if it was added."""
        pattern = self._pattern
        room, moved = pattern.offset.estimate(self._who), pattern.parallax(seat, self._seat)
        lights = room.lights
        variance = room.lights_variance + accuracy.LIGHTS_PERSONAL**2
        variance = variance + pattern.parallax(seat, pattern.seat)
        if self._looks is not None:
            gain = variance / (variance + accuracy.LIGHTS_NOISE**2 / self._looks[-1] + moved)
            lights, variance = lights + gain * (self._looks[:-1] - lights), variance * (1 - gain)
        appearance = room.appearance * other.uncalibrated_share
        belief = Biases(appearance, lights, other.bias, variance, np.zeros(2))
        if self._count <= counted:
            return belief
        mean, variances = self._mean_shift(self._count - counted)
        return belief.given_difference(mean, variances + moved)

    def watch(self, surprise: Floats, variances: Floats, stamp: int | None) -> Floats:
        """Return the variances to add to the lights' because they have lately been off."""
        if stamp is None:
            return np.zeros(2)
        rate = 1 - math.exp(-min(abs(stamp - self._stamp), _RECENT) / _RECENT)
        self._recent, self._stamp = self._recent + rate * (surprise - self._recent), stamp
        self._usual = variances
        return np.asarray(np.maximum(self._recent**2 - _DOUBTED_SIGMAS**2 * variances, 0))

    @property
    def has_moved(self) -> bool:
        """Whether a light or the camera seems to have moved."""
        return bool((self._recent**2 > _MOVED_SIGMAS**2 * self._usual).any())

    @property
    def is_glare(self) -> bool:
        """Whether the highlights follow the head, as reflections on spectacles do."""
        if self._count < 1:
            return False
        means = _Sums(*(self._sums / self._sums[0]))
        spread = (means.gaze_squared - means.gaze**2).sum()
        slope_times_spread = (means.gaze_times_shift - means.gaze * means.shift).sum()
        return bool(spread > _GLARE_SPREAD**2 and slope_times_spread > _GLARE_SLOPE * spread)

    def _mean_shift(self, count: float) -> tuple[Floats, Floats]:
        sums = _Sums(*self._sums)
        each = self._count / sums.weight
        return sums.shift / sums.weight, each / min(count, _MOST_INDEPENDENT)


class _Sums(NamedTuple):
    weight: Floats
    shift: Floats
    gaze: Floats
    gaze_squared: Floats
    gaze_times_shift: Floats
