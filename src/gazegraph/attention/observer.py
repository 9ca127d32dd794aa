"""What one person is looking at, sample by sample."""

import math

import numpy as np

from gazegraph.attention.looks import LookTracker
from gazegraph.attention.outlines import NOTHING, SIGMAS_IN_95, Outline, probabilities
from gazegraph.attention.scene import Scene
from gazegraph.attention.steady import SteadyGaze
from gazegraph.geometry.vectors import is_finite, normalised, plus
from gazegraph.messages.attention import Attention, Look, Target
from gazegraph.messages.base import SECOND, Point, Status, Vector
from gazegraph.messages.gaze import Gaze

_SMALLEST_SIGMA = math.radians(0.1)
_SMALLEST_MARGIN = math.radians(0.5)
_LISTED_FROM = 0.01


class Observer:
    """Give it samples in order of time. `assumed_error95` is for sources that state none."""

    def __init__(self, scene: Scene, looks: LookTracker, assumed_error95: float) -> None:
        self._scene, self._looks, self._assumed_error95 = scene, looks, assumed_error95
        self._steady = SteadyGaze()
        self.eye: Point | None = None
        self.unplaced: list[Target] = []

    def observe(self, gaze: Gaze) -> tuple[Attention, list[Look]]:
        """Return the state after a sample, and the starts and ends of looks that it settles."""
        if gaze.status != Status.VALID:
            return self._lose(gaze, gaze.status)
        if not (is_finite(*gaze.origin, *gaze.direction) and any(gaze.direction)):
            return self._lose(gaze, Status.LOST)
        self.eye, current = gaze.origin, self._current()
        outlines, self.unplaced = self._scene.seen_from(gaze.origin, gaze.header)
        if any(target.name == current for target in self.unplaced):
            return self._lose(gaze, Status.LOST)
        direction = self._steady.update(gaze.header.stamp, normalised(gaze.direction))
        error95 = gaze.error95 if 0 <= gaze.error95 < math.inf else self._assumed_error95
        sigma = max(error95 / SIGMAS_IN_95, _SMALLEST_SIGMA)
        chances = probabilities(outlines, direction, sigma)
        best = self._choose(chances, outlines, direction, sigma)
        target = self._scene.target(best, gaze.header.stamp)
        events = self._looks.see(gaze.header, best, bool(target and target.eye_contact))

        state = self._state(gaze, Status.VALID)
        state.origin, state.direction = gaze.origin, direction
        state.probability = chances.get(state.target, 0.0)
        listed = [name for name, chance in chances.items() if name and chance >= _LISTED_FROM]
        state.candidates = sorted(listed, key=chances.__getitem__, reverse=True)
        state.probabilities = np.array([chances[name] for name in state.candidates])
        for outline in outlines:
            if outline.name == state.target:
                state.point = plus(gaze.origin, direction, outline.depth(direction))
        return state, events

    def _choose(
        self, chances: dict[str, float], outlines: list[Outline], gaze: Vector, sigma: float
    ) -> str:
        """A look ends further out than it starts, so noise at a border changes nothing."""
        best, current = max(chances, key=chances.__getitem__), self._current()
        if current in (best, NOTHING):
            return best
        lenient = probabilities(outlines, gaze, sigma, current, max(sigma, _SMALLEST_MARGIN))
        return current if max(lenient, key=lenient.__getitem__) == current else best

    def _current(self) -> str:
        return self._looks.current.target if self._looks.current else NOTHING

    def _lose(self, gaze: Gaze, status: Status) -> tuple[Attention, list[Look]]:
        events = self._looks.lose(gaze.header)
        return self._state(gaze, status), events

    def _state(self, gaze: Gaze, status: Status) -> Attention:
        look = self._looks.current
        if not look:
            return Attention(gaze.header, status)
        dwell = (gaze.header.stamp - look.start) / SECOND
        return Attention(
            gaze.header, status, look.target, math.nan, look.start, dwell, look.eye_contact
        )
