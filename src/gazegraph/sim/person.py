"""A person who looks about, blinks and sways, as a function of a seed and the time alone.

So the processes of the wide and the narrow cameras show the same person without talking.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import degrees, inf, pi, sin

import numpy as np

from gazegraph.arrays import Floats, triple, unit
from gazegraph.geometry.vectors import angle
from gazegraph.messages.base import SECOND, Side
from gazegraph.sim.anatomy import Anatomy, Eye
from gazegraph.sim.face import FEATURES, Features
from gazegraph.sim.settings import Simulation
from gazegraph.sim.space import Frame, rotation

LOOK = 1_200_000_000
REACTION = 200_000_000
HIDING_CLOSURE = 0.25
"""The truth is a blink once the upper lid has gone this share of its way."""
_BLINK_INTERVAL = 4 * SECOND
_BLINK = 240_000_000
_LONGEST_SACCADE = SECOND // 2
_KEPT_STIMULI = 8
USUAL_SWAY = Simulation.sway, Simulation.sway_depth
_VERTICAL_SWAY = 0.003
_TURNS = 0.03, 0.04, 0.05  # pitch, yaw and roll
_PUPIL_CHANGE = 0.0002
_PUPIL_RADIUS = 0.0019


@dataclass(frozen=True, eq=False)
class Moment:
    """The person at one time, in the room. `eyes` is indexed by `Side`."""

    head: Frame
    target: Floats
    closure: float
    eyes: tuple[Eye, ...]


class Person:
    """Looks at `sights(n)` in their n-th look, unless a stimulus is shown.

    `sway` is how far the head moves each way, sideways and in depth, about `seat`.
    """

    def __init__(
        self,
        seed: int,
        sights: Callable[[int], Floats],
        sway: tuple[float, float],
        seat: Frame | None = None,
        features: Features = FEATURES[0],
    ) -> None:
        self.anatomy, self.features = Anatomy.drawn(seed), features
        self.seat = seat or Frame()
        self._seed, self._sights = seed, sights
        self._sway = np.array([sway[0], _VERTICAL_SWAY, sway[1], *_TURNS, _PUPIL_CHANGE])
        generator = chance(seed)
        self._periods = generator.uniform([[7], [3]], [[12], [5]], (2, len(self._sway)))
        self._phases = generator.uniform(0, 2 * pi, self._periods.shape)
        self._stimuli: list[tuple[int, Floats | None]] = []

    def show(self, stamp: int, point: Floats | None) -> None:
        """Draw the gaze to a point after the time of a reaction; None lets it go."""
        onset = stamp + REACTION
        earlier = [stimulus for stimulus in self._stimuli[-_KEPT_STIMULI:] if stimulus[0] < onset]
        self._stimuli = [*earlier, (onset, point)]

    def at(self, stamp: int) -> Moment:
        return self.posed(stamp, self._point_of_gaze(stamp), self._closure(stamp))

    def posed(self, stamp: int, target: Floats, closure: float = 0.0) -> Moment:
        """Return the person with the head of that time, but the given gaze and lids."""
        waves = np.sin(2 * pi * (stamp / SECOND / self._periods % 1) + self._phases)
        sway = self._sway * (0.75 * waves[0] + 0.25 * waves[1])
        head, pupil = self.seat.child(Frame(sway[:3], rotation(sway[3:6]))), _PUPIL_RADIUS + sway[6]
        eyes = tuple(Eye.aimed(self.anatomy, side, head, target, pupil, closure) for side in Side)
        return Moment(head, target, closure, eyes)

    def _point_of_gaze(self, stamp: int) -> Floats:
        onset, goal = self._aim(stamp)
        if stamp - onset > _LONGEST_SACCADE:
            return goal
        start, goal = self._aim(onset - 1)[1] - self.seat.origin, goal - self.seat.origin
        amplitude = degrees(angle(triple(start), triple(goal)))
        duration = 0.021 + 0.0022 * amplitude  # the main sequence
        t = min((stamp - onset) / SECOND / duration, 1)
        done = t**3 * (10 - 15 * t + 6 * t**2)  # the profile of least jerk
        distance = (1 - done) * np.linalg.norm(start) + done * np.linalg.norm(goal)
        ray = unit((1 - done) * unit(start) + done * unit(goal))
        return np.asarray(self.seat.origin + distance * ray)

    def _aim(self, stamp: int) -> tuple[int, Floats]:
        """Return when the present look began, and its goal."""
        shown = [stimulus for stimulus in self._stimuli if stimulus[0] <= stamp]
        since, point = shown[-1] if shown else (-inf, None)
        if point is not None:
            return int(since), point
        look = stamp // LOOK
        look -= stamp < _onset(self._seed, look, LOOK)
        return int(max(_onset(self._seed, look, LOOK), since)), self._sights(look)

    def _closure(self, stamp: int) -> float:
        elapsed = (stamp - _onset(self._seed, stamp // _BLINK_INTERVAL, _BLINK_INTERVAL)) / _BLINK
        # Lids close faster than they open.
        return sin(pi * elapsed**0.65) ** 2 if 0 < elapsed < 1 else 0.0


@lru_cache(maxsize=64)
def _onset(seed: int, index: int, interval: int) -> int:
    """Return a time in the first third of the interval with that index."""
    return index * interval + int(chance(seed, interval, index).uniform(0, interval / 3))


def chance(*keys: int) -> np.random.Generator:
    """Return random numbers that depend on the keys alone."""
    return np.random.default_rng([key % 2**64 for key in keys])
