"""What one person is looking at, sample by sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazegraph.attention.looks import LookTracker
from gazegraph.attention.outlines import NOTHING, Disc, Outline, judge, probabilities, spread
from gazegraph.attention.scene import Scene
from gazegraph.attention.steady import SteadyGaze
from gazegraph.geometry.vectors import is_finite, normalised, plus
from gazegraph.messages.attention import Attention, Look, Target
from gazegraph.messages.base import SECOND, Header, Point, Status, Vector
from gazegraph.messages.gaze import Gaze

_SMALLEST_MARGIN = math.radians(0.5)
_WIDEST_MARGIN = math.radians(2)
"""Hysteresis is against noise. A wide error is mostly bias, and must not hold a look for ever."""
_LISTED_FROM = 0.01


@dataclass(frozen=True)
class Patience:
    """The seconds of `LookTracker`, and the error (rad) of sources that state none."""

    settle: float = 0.05
    max_gap: float = 0.6
    assumed_error95: float = 0.035


USUAL_PATIENCE = Patience()


def has_ray(gaze: Gaze) -> bool:
    return (
        gaze.status == Status.VALID
        and is_finite(*gaze.origin, *gaze.direction)
        and any(gaze.direction)
    )


class Observer:
    """Give it samples in order of time."""

    def __init__(self, scene: Scene, patience: Patience = USUAL_PATIENCE) -> None:
        self._scene, self._assumed_error95 = scene, patience.assumed_error95
        self._looks = LookTracker(patience.settle, patience.max_gap)
        self._steady = SteadyGaze()
        self._person = 0
        self.latest = Header()
        self.eye: Point | None = None
        self.unplaced: list[Target] = []

    def observe(
        self, gaze: Gaze, person: int = 0, heads: Sequence[Disc] = ()
    ) -> tuple[Attention, list[Look]]:
        """Return the state after a sample, and the starts and ends of looks that it settles.

        `heads` are other people's. A sample of another `person` ends the last one's look.
        """
        ended = []
        if person and person != self._person:
            ended, self._steady = self.interrupt(gaze.header), SteadyGaze()
            self._person = person
        self.latest = gaze.header
        state, looks = self._observe(gaze, heads)
        return state, ended + self._signed(looks)

    def interrupt(self, header: Header) -> list[Look]:
        """End the look without having seen the person look away."""
        return self._signed(self._looks.interrupt(header))

    def _observe(self, gaze: Gaze, heads: Sequence[Disc]) -> tuple[Attention, list[Look]]:
        if not has_ray(gaze):
            return self._lose(gaze, gaze.status or Status.LOST)
        self.eye, current = gaze.origin, self._current()
        outlines, self.unplaced = self._scene.seen_from(gaze.origin, gaze.header, heads)
        if any(target.name == current for target in self.unplaced):
            return self._lose(gaze, Status.LOST)
        direction = self._steady.update(gaze.header.stamp, normalised(gaze.direction))
        error95 = gaze.error95 if 0 <= gaze.error95 < math.inf else self._assumed_error95
        likeliest, chances, sure = judge(outlines, direction, error95)
        best = self._choose(likeliest, outlines, direction, spread(error95))
        if sure or best != likeliest:
            target = self._scene.target(best, gaze.header.stamp)
            events = self._looks.see(gaze.header, best, bool(target and target.eye_contact))
            state = self._state(gaze, Status.VALID)
            state.probability = chances.get(state.target, 0.0)
            for outline in outlines:
                if outline.name == state.target:
                    state.point = plus(gaze.origin, direction, outline.depth(direction))
        else:
            state, events = self._lose(gaze, Status.UNSURE)
        state.origin, state.direction = gaze.origin, direction
        listed = [name for name, chance in chances.items() if name and chance >= _LISTED_FROM]
        state.candidates = sorted(listed, key=chances.__getitem__, reverse=True)
        state.probabilities = np.array([chances[name] for name in state.candidates])
        return state, events

    def _choose(self, best: str, outlines: list[Outline], gaze: Vector, sigma: float) -> str:
        """A look ends further out than it starts, so noise at a border changes nothing."""
        current = self._current()
        if current in (best, NOTHING):
            return best
        margin = min(max(sigma, _SMALLEST_MARGIN), _WIDEST_MARGIN)
        lenient = probabilities(outlines, gaze, sigma, current, margin)
        return current if max(lenient, key=lenient.__getitem__) == current else best

    def _current(self) -> str:
        return self._looks.current.target if self._looks.current else NOTHING

    def _lose(self, gaze: Gaze, status: Status) -> tuple[Attention, list[Look]]:
        events = self._looks.lose(gaze.header)
        return self._state(gaze, status), events

    def _state(self, gaze: Gaze, status: Status) -> Attention:
        state = Attention(gaze.header, status, person=self._person)
        if look := self._looks.current:
            state.target, state.start, state.eye_contact = look.target, look.start, look.eye_contact
            state.dwell = (gaze.header.stamp - look.start) / SECOND
        return state

    def _signed(self, looks: list[Look]) -> list[Look]:
        for look in looks:
            look.person = self._person
        return looks
