"""Refining one person's gaze by the room's lights, and teaching the room from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal import accuracy
from gazegraph.corneal.binocular import EyeAngles, share_out
from gazegraph.corneal.cues import Cue, shared
from gazegraph.corneal.lights.comparison import Biases, Comparison
from gazegraph.corneal.lights.matching import Light, Match, match
from gazegraph.corneal.lights.pattern import Pattern
from gazegraph.corneal.lights.room import Room
from gazegraph.corneal.lights.spots import Spots
from gazegraph.messages.base import SECOND, Side
from gazegraph.messages.cues import FollowedEye

_LESSON = SECOND // 5
"""A video teaches only this often, and a second of it counts as one look."""
_LIKELY = 0.5
_SELDOM_USED = 0.03
_ONE_EYE_NOISE = 2.0
_ONE_EYE = np.radians([1.5, 0.8]) ** 2
"""What both eyes would cancel: the person's kappa, and vergence at an unknown distance."""
_GAIN_SPREAD = 0.06
"""Of the lever against the limbus's radius, between people."""
_SMALLEST_COSINE = 0.5
_TRUTH = np.full(2, math.radians(0.3) ** 2)


@dataclass(frozen=True, eq=False)
class _Reading:
    """What one pattern makes of one frame."""

    pattern: Pattern
    lights: list[Light]
    matches: list[tuple[Spots, Match]]
    biases: Biases
    shift: Floats
    noise: Floats
    followed: FollowedEye

    @property
    def chance(self) -> float:
        return 1 - math.prod(1 - found.chance for _, found in self.matches)

    @property
    def odds(self) -> float:
        return math.prod(found.odds for _, found in self.matches)


class LightsReader:
    """One person's use of a room."""

    def __init__(self, who: int, room: Room, fixating: Side | None) -> None:
        self._who, self._room, self._fixating = who, room, fixating
        self._comparisons: dict[Pattern, Comparison] = {}
        self._pattern: Pattern | None = None
        self._taught_at: int | None = None
        self.in_use: list[Light] = []
        self.followed = FollowedEye.BOTH
        self.trouble = ""
        """Why known lights were doubted in the last frame."""

    def refine(
        self, other: Cue, eyes: Sequence[Spots], stamp: int | None, *, learns: bool = True
    ) -> Cue:
        """Return `other`, the rest of the cues, with what the highlights add.

        Unless it `learns`, the frame must have been learnt from before.
        """
        is_lesson = stamp is None or not 0 < stamp - (self._taught_at or -_LESSON) < _LESSON
        if is_lesson:
            self._taught_at = stamp
        worth = 1.0 if stamp is None else _LESSON / SECOND
        self.in_use, self.followed, self.trouble = [], FollowedEye.BOTH, ""
        patterns = self._room.patterns if is_lesson else filter(None, [self._pattern])
        counted = 0.0 if learns else worth
        readings = filter(None, (self._read(p, other, eyes, counted) for p in patterns))
        watched = [(reading, self._watch(reading, other, stamp)) for reading in readings]
        reading, doubt = max(watched, key=lambda pair: self._merit(pair[0]), default=(None, None))
        self._pattern = reading.pattern if reading else self._pattern
        if is_lesson and learns:
            self._learn(reading, other, eyes, worth)
        if reading is None or doubt is None:
            return other
        comparison = self._comparison(reading.pattern)
        if comparison.is_glare:
            self.trouble = "the highlights move with the head, as on spectacles"
            return other
        if comparison.has_moved:
            self.trouble = "a light or the camera seems to have moved"
        used = np.any([found.used for _, found in reading.matches], axis=0)
        self.in_use = [
            light for light, is_used in zip(reading.lights, used, strict=True) if is_used
        ]
        self.followed = reading.followed
        return _fused(other, reading, doubt, *comparison.own_noises(other, reading.noise))

    def offset_of_looks(self, looks: Sequence[tuple[Floats, Sequence[Spots]]]) -> Floats | None:
        """Return how the lights in use miss true angles, as `Comparison.set_looks` takes it."""
        readings = [
            self._read(pattern, Cue(angles, _TRUTH, _TRUTH, {}), eyes, fresh=True)
            for pattern in self._room.patterns[:1]
            for angles, eyes in looks
        ]
        shifts = np.array([reading.shift for reading in readings if reading])
        if not len(shifts):
            return None
        # The mean of the middle half or so, which one look elsewhere cannot spoil.
        cut = len(shifts) // 4
        return np.append(np.sort(shifts, axis=0)[cut : len(shifts) - cut].mean(axis=0), len(shifts))

    def set_looks(self, offset: Floats | None) -> None:
        if offset is not None and self._room.patterns:
            self._comparison(self._room.patterns[0]).set_looks(offset)

    def leave(self) -> None:
        """Leave what the person showed to the room."""
        for pattern in self._room.patterns:
            pattern.offset.close_share(self._who)

    def _comparison(self, pattern: Pattern) -> Comparison:
        if pattern not in self._comparisons:
            kept = {p: c for p, c in self._comparisons.items() if p in self._room.patterns}
            self._comparisons = kept | {pattern: Comparison(self._who, pattern)}
        return self._comparisons[pattern]

    def _read(
        self,
        pattern: Pattern,
        other: Cue,
        eyes: Sequence[Spots],
        counted: float = 0.0,
        fresh: bool = False,
    ) -> _Reading | None:
        eyes = [eye for eye in eyes if self._fixating in (None, eye.side)]
        if not eyes:
            return None
        comparison = Comparison(self._who, pattern) if fresh else self._comparison(pattern)
        biases = comparison.biases(other, _seat(eyes), counted)
        usual = accuracy.LIGHTS_NOISE**2 + (_GAIN_SPREAD * other.angles) ** 2
        alone, cosines = _ONE_EYE_NOISE * usual + _ONE_EYE, _cosines(other.angles)
        variances, lights = biases.difference_variance + other.noise + alone, pattern.steady
        tries = (
            (eye, match(lights, eye, eye.tilt_for(other.angles), biases.difference, variances))
            for eye in eyes
        )
        matches = [(eye, found) for eye, found in tries if found and found.chance > _LIKELY]
        if not matches:
            return None
        # Each eye's angles count from its own line to the camera, and those lines converge.
        angles = {
            eye.side: EyeAngles(found.shift / cosines + (eye.convergence, 0), alone)
            for eye, found in matches
        }
        shares = share_out(angles, self._fixating)
        shifts = [found.shift - comparison.lone_offset(eye.side) for eye, found in matches]
        shift = (shifts[0] + shifts[-1]) / 2
        scatter = np.mean([found.scatter for _, found in matches], axis=0)
        noise = (usual if len(matches) > 1 else alone) + scatter + shares.doubt
        return _Reading(
            pattern, lights, matches, biases, shift / cosines, noise / cosines**2, shares.followed
        )

    def _watch(self, reading: _Reading, other: Cue, stamp: int | None) -> Floats:
        variances = reading.biases.difference_variance + other.noise + reading.noise
        surprise = reading.shift - reading.biases.difference
        return self._comparison(reading.pattern).watch(surprise, variances, stamp)

    def _merit(self, reading: _Reading) -> tuple[bool, float]:
        comparison, use = self._comparison(reading.pattern), reading.pattern.use_share
        return not comparison.has_moved, reading.odds * (use + _SELDOM_USED)

    def _learn(
        self, reading: _Reading | None, other: Cue, eyes: Sequence[Spots], worth: float
    ) -> None:
        if reading is None or self._comparison(reading.pattern).has_moved:
            self._draft(other, eyes)
            return
        comparison = self._comparison(reading.pattern)
        comparison.add(other, reading.shift, reading.noise, _seat(eyes), worth)
        shifts = {eye.side: found.shift for eye, found in reading.matches}
        if len(shifts) == len(Side):
            comparison.add_pair(shifts[Side.LEFT], shifts[Side.RIGHT], worth)
        for eye, found in reading.matches:
            reading.pattern.learn(eye, eye.tilt_for(other.angles) + found.shift)
        self._room.note_use(reading.pattern)

    def _draft(self, other: Cue, eyes: Sequence[Spots]) -> None:
        draft, variances = self._room.draft, 2 * other.variances + _ONE_EYE
        for eye in eyes:
            tilt = eye.tilt_for(other.angles)
            found = match(draft.lights, eye, tilt, np.zeros(2), variances)
            draft.learn(eye, tilt + found.shift if found and found.chance > _LIKELY else tilt)
        self._room.promote_draft()


def _seat(eyes: Sequence[Spots]) -> Floats:
    return (eyes[0].seat + eyes[-1].seat) / 2


def _cosines(angles: Floats) -> Floats:
    """Return how much the sines of a tilt change with its angles."""
    across, down = np.maximum(np.cos(angles), _SMALLEST_COSINE).tolist()
    return np.array([across * down, down])


def _fused(
    other: Cue, reading: _Reading, doubt: Floats, other_noise: Floats, lights_noise: Floats
) -> Cue:
    """Weigh the two, knowing that what has been learnt ties their biases together."""
    biases, chance = reading.biases, reading.chance
    apart = biases.difference_variance + doubt
    unshared = biases.other_variance - biases.covariance
    gain = (unshared + other_noise) / (apart + other_noise + lights_noise)
    step = gain * (reading.shift - biases.difference)
    # The person's own noises set the weights, but may only widen the stated error.
    other_noise, lights_noise = np.maximum(
        [other_noise, lights_noise], [other.noise, reading.noise]
    )
    gained = 2 * gain * (unshared + other_noise) - gain**2 * (apart + other_noise + lights_noise)
    variances = biases.other_variance + other_noise - chance * gained
    variances += chance * (1 - chance) * step**2
    in_bias = 1 - biases.other_variance / np.maximum(other.bias, _TRUTH)
    share = chance * float(np.mean(np.maximum(gain, in_bias * other.bias / other.variances)))
    bias = np.minimum(biases.other_variance, variances)
    return replace(
        other,
        angles=other.angles - biases.other + chance * step,
        bias=bias,
        noise=variances - bias,
        weights=shared(other.weights, {"lights": 1.0}, min(share, 1)),
    )
