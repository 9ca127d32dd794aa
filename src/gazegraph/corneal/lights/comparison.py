"""One person's lights against their other cues: two biases, of which frames show the difference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal import accuracy
from gazegraph.corneal.cues import Cue
from gazegraph.corneal.lights.offset import RoomBiases
from gazegraph.corneal.lights.pattern import Pattern
from gazegraph.corneal.lights.running import Running
from gazegraph.corneal.lights.spots import Spots
from gazegraph.corneal.lights.watch import GlareTest, Watch
from gazegraph.messages.base import Side

_MOST_INDEPENDENT = 30
"""Errors that go with the direction of gaze come back, so more looks add no certainty."""
_SHIFT, _GAZE, _OTHER_NOISE, _LIGHTS_NOISE = _QUANTITIES = range(4)
_POPULATION_IN_LOOKS = 4
_NOISE_IN_HALVES = 1.5
"""The noise of both eyes' mean, over that of half their difference: some errors are in both."""
_NEW_DIRECTION = math.radians(10)
_RANGE_IN_VARIANCES = 2
_GUESSED_SHARE = 0.5
_KNOWN_ROOM = math.radians(5) ** 2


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


@dataclass(frozen=True, eq=False)
class Expectation:
    """What a person's frames so far say of their next ones."""

    biases: Biases
    moved: float
    """The variance that a change of seat adds to the shift."""
    half_difference: Floats
    """By how much the left eye's shift usually exceeds the mean of both."""
    other_noise_share: Floats
    """The person's own noise over the population's."""
    lights_noise_share: Floats
    usual_gaze: Floats
    usual_range: float
    """The squared angle from `usual_gaze` within which they have looked."""
    usual_lights_noise: Floats
    is_proven: bool
    """The highlights have behaved as a light's do, in this person's eyes or in others'."""

    def lone_offset(self, side: Side) -> Floats:
        return self.half_difference if side == Side.LEFT else -self.half_difference

    def noises(self, other: Cue, lights_noise: Floats) -> tuple[Floats, Floats]:
        """Return the other cues' noise and the lights', for this person."""
        # Nothing is known of the other cues where the person has not looked yet.
        beyond = math.dist(other.angles, self.usual_gaze) ** 2 - self.usual_range
        share = np.maximum(self.other_noise_share, min(beyond / _NEW_DIRECTION**2, 1))
        lights_noise = np.maximum(lights_noise, self.usual_lights_noise)
        return other.noise * share, lights_noise * self.lights_noise_share


class Comparison:
    """What one person's frames have shown of one pattern. A shift is the lights less the rest."""

    def __init__(self, who: int, pattern: Pattern, looks: Floats | None = None) -> None:
        """`looks` is the mean shift from the truth in their calibration, then their number."""
        self._who, self.pattern, self._looks = who, pattern, looks
        self._seat: Floats | None = None
        self._frames, self._halves = Running(len(_QUANTITIES)), Running(1)
        self.watch, self.glare = Watch(), GlareTest()
        self.expectation: Expectation | None = None

    @property
    def has_frames(self) -> bool:
        return self._frames.count > 1

    def add(
        self, other: Cue, shift: Floats, noise: Floats, eyes: Sequence[Spots], worth: float
    ) -> None:
        """Take in a frame that is `worth` so many independent looks."""
        values, seat = np.array([shift, other.angles, other.noise, noise]), _seat(eyes)
        self._frames.add(values, worth, weight=1 / float((other.noise + noise).sum()))
        before = seat if self._seat is None else self._seat
        self._seat = before + (seat - before) * worth / self._frames.count
        if self._looks is None:
            mean, variances = self._mean_shift(self._frames.count)
            is_guessed = other.uncalibrated_share > _GUESSED_SHARE
            common = is_guessed * (other.uncalibrated_share * accuracy.ROOM_APPEARANCE) ** 2
            variances += np.maximum(other.bias - common, 0) + accuracy.LIGHTS_PERSONAL**2
            variances += self.pattern.parallax(seat, self.pattern.seat)
            self.pattern.offset.set_share(self._who, mean, variances, is_guessed)

    def add_pair(self, left: Floats, right: Floats, worth: float) -> None:
        """Take in the shifts of both eyes."""
        self._halves.add((left - right)[None] / 2, worth)

    def expect(self, other: Cue, eyes: Sequence[Spots], counted: float = 0.0) -> Expectation:
        """Renew `expectation`. `counted` is the worth of the frame at hand, if it was added."""
        seat, frames, halves = _seat(eyes), self._frames, self._halves
        moved = self.pattern.parallax(seat, self._seat)
        room, is_glare = self.pattern.offset.estimate(self._who), self.glare.verdict()
        is_known = self._looks is not None or room.lights_variance.max() < _KNOWN_ROOM
        self.expectation = Expectation(
            self._biases(other, room, seat, moved, frames.count - counted),
            moved,
            halves.mean[0] * halves.count / (halves.count + 1),
            *self._noise_shares(),
            frames.mean[_GAZE],
            _RANGE_IN_VARIANCES * float(frames.covariance[_GAZE, _GAZE].sum()),
            frames.mean[_LIGHTS_NOISE],
            is_proven=bool(is_known) if is_glare is None else not is_glare,
        )
        return self.expectation

    def _biases(
        self, other: Cue, room: RoomBiases, seat: Floats, moved: float, count: float
    ) -> Biases:
        lights, variance = room.lights, room.lights_variance + accuracy.LIGHTS_PERSONAL**2
        variance += self.pattern.parallax(seat, self.pattern.seat)
        if self._looks is not None:
            gain = variance / (variance + accuracy.LIGHTS_NOISE**2 / self._looks[-1] + moved)
            lights, variance = lights + gain * (self._looks[:-1] - lights), variance * (1 - gain)
        appearance = room.appearance * other.uncalibrated_share
        belief = Biases(appearance, lights, other.bias, variance, np.zeros(2))
        if count <= 0:
            return belief
        mean, variances = self._mean_shift(count)
        return belief.given_difference(mean, variances + moved)

    def _noise_shares(self) -> tuple[Floats, Floats]:
        """The two eyes' highlights err apart, which tells their part in the shifts' scatter."""
        frames, known = self._frames, self._halves.count - 1
        if known <= 0:
            return np.ones(2), np.ones(2)
        trust = known / (known + _POPULATION_IN_LOOKS)
        lights = _NOISE_IN_HALVES * self._halves.covariance[0, 0]
        rest = np.maximum(frames.covariance[_SHIFT, _SHIFT] - lights, 0)
        other_share = 1 - trust + trust * rest / frames.mean[_OTHER_NOISE]
        return other_share, 1 - trust + trust * lights / frames.mean[_LIGHTS_NOISE]

    def _mean_shift(self, count: float) -> tuple[Floats, Floats]:
        mean, (other_share, lights_share) = self._frames.mean, self._noise_shares()
        each = mean[_OTHER_NOISE] * other_share + mean[_LIGHTS_NOISE] * lights_share
        return mean[_SHIFT], each / min(count, _MOST_INDEPENDENT)


def _seat(eyes: Sequence[Spots]) -> Floats:
    return (eyes[0].seat + eyes[-1].seat) / 2
