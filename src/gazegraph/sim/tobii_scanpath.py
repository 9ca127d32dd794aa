"""Where a simulated person looks on a screen: fixations, curved saccades and blinks."""

import math
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.geometry.screen import ScreenGeometry

REACTION_SECONDS = 0.12
BLINK_SECONDS, BLINK_CHANCE = 0.13, 0.08
SHORTEST_FIXATION = 0.12


class Look(NamedTuple):
    """A saccade from `onset` to `landing`, then a fixation at (x, y). Times are seconds."""

    onset: float
    landing: float
    from_x: float
    from_y: float
    x: float
    y: float
    bend: float
    """The path's widest swerve, as a share of its length."""
    blink: float
    """When the eyes close; infinite if they do not."""


class Scanpath:
    """Roams the screen, or holds a stimulus. Ask for times that never decrease."""

    def __init__(self, screen: ScreenGeometry, seed: int = 0) -> None:
        self._screen = screen
        self._random = np.random.default_rng([seed, 0])
        self._bend_phase = self._random.uniform(0, math.tau)
        self.looks = [Look(-1.0, 0.0, 0.5, 0.5, 0.5, 0.5, 0.0, math.inf)]
        """Those that the last call of `at` touched, and the one under way before it."""
        self._next_onset = 0.3
        self._stimulus: tuple[float, float] | None = None

    def show(self, stimulus: tuple[float, float] | None, time: float) -> None:
        """Draw the gaze to a point and hold it there, or release it."""
        if stimulus != self._stimulus:
            self._stimulus = stimulus
            self._next_onset = max(time, self.looks[-1].landing) + REACTION_SECONDS

    def at(self, times: Floats) -> tuple[Floats, Mask]:
        """Return the (n, 2) points of gaze, and whether the eyes are closed."""
        self.looks = self.looks[-1:]
        while self._next_onset <= times[-1]:
            self._plan()
        table = np.array(self.looks)
        rows = table[np.searchsorted(table[:, 0], times, side="right") - 1]
        onset, landing, *_, bend, blink = rows.T
        phase = ((times - onset) / (landing - onset)).clip(0, 1)
        progress = (phase**3 * (10 - 15 * phase + 6 * phase**2))[:, None]  # minimum jerk
        start, chord = rows[:, 2:4], rows[:, 4:6] - rows[:, 2:4]
        sideways = (chord * self._screen.size)[:, ::-1] * (-1, 1) / self._screen.size
        swerve = 4 * progress * (1 - progress) * bend[:, None] * sideways
        return start + progress * chord + swerve, (blink <= times) & (times < blink + BLINK_SECONDS)

    def _plan(self) -> None:
        random, last, onset = self._random, self.looks[-1], self._next_onset
        x, y = self._stimulus or random.uniform(0.05, 0.95, 2).tolist()
        chord = math.dist(self._screen.ray(last.x, last.y), self._screen.ray(x, y))
        landing = onset + 0.021 + 0.0022 * math.degrees(2 * math.asin(chord / 2))  # main sequence
        # Curvature is partly set by direction, and partly by chance.
        heading = math.atan2(y - last.y, x - last.x)
        bend = 0.02 * math.sin(2 * heading + self._bend_phase) + random.normal(0, 0.02)
        blinks = self._stimulus is None and random.random() < BLINK_CHANCE
        blink = landing + SHORTEST_FIXATION if blinks else math.inf
        self.looks.append(Look(onset, landing, last.x, last.y, x, y, bend, blink))
        rest = SHORTEST_FIXATION + random.gamma(2, 0.09) + 2 * BLINK_SECONDS * blinks
        self._next_onset = math.inf if self._stimulus else landing + rest
