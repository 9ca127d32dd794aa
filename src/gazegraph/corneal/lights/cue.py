"""Refining one person's gaze by the room's lights, and teaching the room from it."""

from collections.abc import Callable

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal import accuracy
from gazegraph.corneal.binocular import Agreement
from gazegraph.corneal.cues import Cue
from gazegraph.corneal.lights.comparison import Comparison
from gazegraph.corneal.lights.matching import LIKELY, Light, match
from gazegraph.corneal.lights.pattern import Pattern
from gazegraph.corneal.lights.reading import ONE_EYE, Reading, fused, read, without_bias
from gazegraph.corneal.lights.room import Room
from gazegraph.corneal.lights.spots import Spots
from gazegraph.messages.base import SECOND, Side

_LESSON, _LESSON_IN_LOOKS = SECOND // 5, 0.5
"""A video teaches only this often, and a fixation lasts for about two lessons."""
_SELDOM_USED = 0.03
_LIGHTS_NOISE = float(np.sum(accuracy.LIGHTS_NOISE**2))


class LightsReader:
    """One person's use of a room."""

    def __init__(self, who: int, room: Room) -> None:
        self._who, self._room = who, room
        self._comparisons: dict[tuple[Pattern, bool], Comparison] = {}
        """For each pattern, against the other cues with and without the shape."""
        self._looks: dict[Pattern, Floats] = {}
        self._pattern: Pattern | None = None
        self._taught_at = -_LESSON
        self.in_use: list[Light] = []
        self.agreement = Agreement()
        self.trouble = ""
        """Why known lights were doubted at the last lesson."""

    def refine(
        self, other: Cue, spots: Callable[[], list[Spots]], stamp: int | None, *, learns: bool
    ) -> Cue:
        """Return `other`, the rest of the cues, with what the highlights add.

        Unless it `learns`, the frame must have been learnt from before.
        """
        is_lesson = stamp is None or not 0 < stamp - self._taught_at < _LESSON
        reading = self._lesson(other, spots(), stamp, learns) if is_lesson else None
        comparison = self._comparison(self._pattern, other) if self._pattern else None
        if not (comparison and comparison.expectation and comparison.expectation.is_proven):
            return other
        expected, watch = comparison.expectation, comparison.watch
        # Beside large irises the lights are the coarser cue, and can only tell a bias.
        is_finer = expected.noises(other, accuracy.LIGHTS_NOISE**2)[0].sum() > _LIGHTS_NOISE
        if "shape" in other.weights and not is_finer:
            return without_bias(other, expected.biases, watch.doubt)
        if not is_lesson:
            reading = self._read(comparison, other, spots(), stamp)
        if reading:
            return fused(other, reading, expected, watch.doubt)
        return without_bias(other, expected.biases, watch.doubt) if comparison.has_frames else other

    def set_looks(self, offset: Floats | None) -> None:
        """Teach the pattern in use what `KnownLooks.offset` found."""
        if offset is not None and self._room.patterns:
            pattern = self._room.patterns[0]
            self._looks[pattern], self._comparisons = offset, {}
            variances = accuracy.LIGHTS_PERSONAL**2 + accuracy.LIGHTS_NOISE**2 / offset[-1]
            pattern.offset.set_share(self._who, offset[:-1], variances, is_guessed=False)

    def leave(self) -> None:
        """Leave what the person showed to the room."""
        for pattern in self._room.patterns:
            pattern.offset.close_share(self._who)

    def _lesson(
        self, other: Cue, eyes: list[Spots], stamp: int | None, learns: bool
    ) -> Reading | None:
        """Choose the pattern that explains the frame best, and learn from it."""
        self._taught_at, worth = stamp or 0, 1.0 if stamp is None else _LESSON_IN_LOOKS
        self.in_use, self.agreement, self.trouble = [], Agreement(), ""
        options = []
        for pattern in self._room.patterns if eyes else ():
            comparison = self._comparison(pattern, other)
            comparison.expect(other, eyes, counted=0.0 if learns else worth)
            if reading := self._read(comparison, other, eyes, stamp):
                merit = (
                    not comparison.watch.has_moved,
                    reading.odds * (pattern.use_share + _SELDOM_USED),
                )
                options.append((merit, comparison, reading))
        sees_glare = any(known.glare.verdict() for known in self._comparisons.values())
        if learns and not (sees_glare or any(is_sound for (is_sound, _), *_ in options)):
            self._draft(other, eyes)
        if not options:
            return None
        _, comparison, reading = max(options, key=lambda option: option[0])
        self._pattern, self.agreement = comparison.pattern, reading.agreement
        self.in_use = [light for _, found in reading.matches for light in found.lights]
        if learns:
            comparison.glare.add(other.angles, reading.shift, worth)
        if comparison.glare.verdict():
            comparison.pattern.offset.drop_share(self._who)
            self.in_use, self.trouble = [], "the highlights move with the head, as on spectacles"
        elif comparison.watch.has_moved:
            self.trouble = "a light or the camera seems to have moved"
        elif learns:
            self._learn(comparison, reading, other, worth)
        return reading

    def _comparison(self, pattern: Pattern, other: Cue) -> Comparison:
        key, known = (pattern, "shape" in other.weights), self._comparisons
        if key not in known:
            self._comparisons = {k: c for k, c in known.items() if c.pattern in self._room.patterns}
            self._comparisons[key] = Comparison(self._who, pattern, self._looks.get(pattern))
        return self._comparisons[key]

    def _read(
        self, comparison: Comparison, other: Cue, eyes: list[Spots], stamp: int | None
    ) -> Reading | None:
        expected = comparison.expectation
        reading = read(comparison.pattern.steady, eyes, other, expected) if expected else None
        if expected and reading and stamp is not None:
            noises = np.sum(expected.noises(other, reading.noise), axis=0)
            comparison.watch.update(reading.shift, noises + expected.moved, stamp)
        return reading

    def _learn(self, comparison: Comparison, reading: Reading, other: Cue, worth: float) -> None:
        eyes = [eye for eye, _ in reading.matches]
        comparison.add(other, reading.shift, reading.noise, eyes, worth)
        shifts = {eye.side: found.shift for eye, found in reading.matches}
        if len(shifts) == len(Side):
            comparison.add_pair(shifts[Side.LEFT], shifts[Side.RIGHT], worth)
        for eye, found in reading.matches:
            comparison.pattern.learn(eye, eye.tilt_for(other.angles) + found.shift)
        self._room.note_use(comparison.pattern)

    def _draft(self, other: Cue, eyes: list[Spots]) -> None:
        # The draft's lights came from a cue as doubtful as this one.
        draft, variances = self._room.draft, 2 * other.variances + ONE_EYE
        for eye in eyes:
            tilt = eye.tilt_for(other.angles)
            found = match(draft.lights, eye, tilt, np.zeros(2), variances)
            draft.learn(eye, tilt + found.shift if found and found.chance > LIKELY else tilt)
        self._room.promote_draft()
