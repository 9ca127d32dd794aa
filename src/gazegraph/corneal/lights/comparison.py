"""One person's lights against their other cues: two biases, of which frames show the difference."""

import math
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal import accuracy
from gazegraph.corneal.cues import Cue
from gazegraph.corneal.lights.pattern import Pattern
from gazegraph.corneal.lights.running import Running
from gazegraph.messages.base import SECOND, Side

_MOST_INDEPENDENT = 10
"""Errors that go with the direction of gaze come back, so more looks add no certainty."""
_SHIFT, _GAZE, _OTHER_NOISE, _LIGHTS_NOISE = _QUANTITIES = range(4)
_POPULATION_IN_LOOKS = 4
_NOISE_IN_HALVES = 1.5
"""The noise of both eyes' mean, over that of half their difference: some errors are in both."""
_NEW_DIRECTION = math.radians(10)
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
        self._frames, self._halves = Running(len(_QUANTITIES)), Running(1)
        self._recent, self._stamp = np.zeros(2), 0
        self._usual = np.ones(2)

    def set_looks(self, offset: Floats) -> None:
        """Take in calibration looks: their mean shift from the truth, then their number."""
        self._looks = offset
        variances = accuracy.LIGHTS_PERSONAL**2 + accuracy.LIGHTS_NOISE**2 / offset[-1]
        self._pattern.offset.set_share(self._who, offset[:-1], variances, is_guessed=False)

    def add(self, other: Cue, shift: Floats, noise: Floats, seat: Floats, worth: float) -> None:
        """Take in a frame that is `worth` so many independent looks."""
        values = np.array([shift, other.angles, other.noise, noise])
        self._frames.add(values, worth, weight=1 / float((other.noise + noise).sum()))
        before = seat if self._seat is None else self._seat
        self._seat = before + (seat - before) * worth / self._frames.count
        if self._looks is None:
            mean, variances = self._mean_shift(self._frames.count)
            is_guessed = other.uncalibrated_share > _GUESSED_SHARE
            own = (
                other.bias - is_guessed * other.uncalibrated_share**2 * accuracy.ROOM_APPEARANCE**2
            )
            variances += np.maximum(own, 0) + accuracy.LIGHTS_PERSONAL**2
            variances += self._pattern.parallax(seat, self._pattern.seat)
            self._pattern.offset.set_share(self._who, mean, variances, is_guessed)

    def add_pair(self, left: Floats, right: Floats, worth: float) -> None:
        """Take in the shifts of both eyes."""
        self._halves.add((left - right)[None] / 2, worth)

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
        if self._frames.count <= counted:
            return belief
        mean, variances = self._mean_shift(self._frames.count - counted)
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
        spread, together = self._frames.covariance[_GAZE, [_GAZE, _SHIFT]].sum(axis=1)
        return bool(spread > _GLARE_SPREAD**2 and together > _GLARE_SLOPE * spread)

    def lone_offset(self, side: Side) -> Floats:
        """Return by how much one eye's shift usually exceeds the mean of both."""
        known = self._halves.count / (self._halves.count + 1)
        return np.asarray(self._halves.mean[0] * (known if side == Side.LEFT else -known))

    def own_noises(self, other: Cue, lights_noise: Floats) -> tuple[Floats, Floats]:
        """Return the other cues' noise and the lights', as this person's frames have shown them.

        The two eyes' highlights err apart, which tells their part in the scatter of the shifts.
        """
        frames, pairs = self._frames, self._halves.count
        if pairs <= 1:
            return other.noise, lights_noise
        trust = (pairs - 1) / (pairs - 1 + _POPULATION_IN_LOOKS)
        lights = _NOISE_IN_HALVES * self._halves.covariance[0, 0]
        rest = np.maximum(frames.covariance[_SHIFT, _SHIFT] - lights, 0)
        rest_share = 1 - trust + trust * rest / frames.mean[_OTHER_NOISE]
        lights_share = 1 - trust + trust * lights / frames.mean[_LIGHTS_NOISE]
        # Nothing is known of the other cues where the person has not looked yet.
        beyond = (other.angles - frames.mean[_GAZE]) ** 2 - 2 * frames.covariance[_GAZE, _GAZE]
        novelty = min(max(beyond.sum(), 0) / _NEW_DIRECTION**2, 1)
        return other.noise * np.maximum(rest_share, novelty), lights_noise * lights_share

    def _mean_shift(self, count: float) -> tuple[Floats, Floats]:
        mean = self._frames.mean
        each = mean[_OTHER_NOISE] + mean[_LIGHTS_NOISE]
        return mean[_SHIFT], each / min(count, _MOST_INDEPENDENT)
