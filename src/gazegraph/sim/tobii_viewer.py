"""A simulated person at a screen, as a tracker with noise and a distortion measures them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats, Mask, unit
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.sim.tobii_scanpath import Scanpath

USUAL_SCREEN = ScreenGeometry.centred((1920, 1080), (528, 297), 650)
EYE_SPACING = 0.063
HEAD_MOVE = 0.06
_TERM_WEIGHTS = np.repeat([1, 0.8, 0.5, 0.3], [1, 2, 3, 4])[:, None]


@dataclass(frozen=True)
class Conditions:
    """How well the tracker measures, how the head moves, and what the application knows."""

    noise_deg: float = 0.08
    """Each eye's standard deviation along each axis."""
    distortion_deg: float = 1.2
    """The mean error over the screen with the head at rest; a move adds a field as large."""
    drift_deg_per_minute: float = 0.0
    head_move_seconds: float = 60.0
    anchor_share: float = 0.6
    """Of fixations."""
    wrong_share: float = 0.15
    """Of anchors."""


class Measured(NamedTuple):
    """Points are 0 to 1 on the screen, and places metres in its frame. The left eye is first."""

    truth: Floats
    """(n, 2)"""
    closed: Mask
    points: Floats
    """(2, n, 2), NaN while the eyes are closed."""
    origins: Floats
    """(2, n, 3)"""
    anchors: list[tuple[float, float, float, float]]
    """Start, end, x and y of looks that ended during these samples."""


class Viewer:
    """Seeded and free of clocks, so an hour can be had in seconds.

    >>> measured = Viewer(seed=1).take(np.arange(3000) / 300)
    >>> measured.points.mean(axis=0).shape, len(measured.anchors) > 5
    ((3000, 2), True)
    """

    def __init__(
        self,
        screen: ScreenGeometry = USUAL_SCREEN,
        conditions: Conditions | None = None,
        seed: int = 0,
    ) -> None:
        self.screen, self.conditions = screen, conditions or Conditions()
        self.scanpath = Scanpath(screen, seed)
        self._seed = seed
        self._noise, self._application, shape = (
            np.random.default_rng([seed, n]) for n in (1, 2, 3)
        )
        self._degree = np.radians(screen.distance) / screen.size
        # One cubic field for the head at rest, and one for each direction in which it can move.
        fields = shape.normal(size=(4, 10, 2)) * _TERM_WEIGHTS
        sizes = np.linalg.norm(cubic_terms(shape.random((200, 2))) @ fields, axis=2).mean(axis=1)
        self._fields = fields / sizes[:, None, None] * self.conditions.distortion_deg
        self._drift = unit(shape.normal(size=2)) * self.conditions.drift_deg_per_minute / 60

    def take(self, times: Floats) -> Measured:
        """Measure at `times`: seconds from the start, later than those of the last call."""
        truth, closed = self.scanpath.at(times)
        noise = self._noise.normal(0, self.conditions.noise_deg, (2, len(times), 2))
        points = self.distorted(truth, times) + noise * self._degree
        points[:, closed] = np.nan
        half = unit(np.subtract(self.screen.top_right, self.screen.top_left)) * EYE_SPACING / 2
        head = self.screen.viewer + self.head_shift(times)
        return Measured(
            truth, closed, points, np.array([head - half, head + half]), self._anchors()
        )

    def distorted(self, points: Floats, times: Floats) -> Floats:
        """Return what the tracker would report for (n, 2) true points, without noise."""
        shares = np.column_stack([np.ones(len(times)), self.head_shift(times) / HEAD_MOVE])
        error = np.einsum("nf,fnc->nc", shares, cubic_terms(points) @ self._fields)
        return np.asarray(points + (error + times[:, None] * self._drift) * self._degree)

    def head_shift(self, times: Floats) -> Floats:
        """Return metres from the resting place. Each move takes a second."""
        count, since = np.divmod(times, self.conditions.head_move_seconds)
        first = int(count.min())
        places = np.array([self._place(n) for n in range(first - 1, int(count.max()) + 1)])
        before, after = (places[count.astype(int) - first + step] for step in (0, 1))
        eased = (1 - np.cos(np.pi * since.clip(0, 1)))[:, None] / 2
        return np.asarray(before + eased * (after - before))

    def _place(self, move: int) -> Floats:
        if move <= 0:
            return np.zeros(3)
        return HEAD_MOVE * unit(np.random.default_rng([self._seed, 4, move]).normal(size=3))

    def _anchors(self) -> list[tuple[float, float, float, float]]:
        random, anchors = self._application, []
        for look, following in pairwise(self.scanpath.looks):
            if random.random() < self.conditions.anchor_share:
                x, y = (look.x, look.y) + random.normal(0, 0.2, 2) * self._degree
                if random.random() < self.conditions.wrong_share:
                    x, y = random.random(2)
                anchors.append((look.landing, following.onset, float(x), float(y)))
        return anchors


def cubic_terms(points: Floats) -> Floats:
    """Return the ten monomials of (n, 2) points about the screen's centre, lowest first."""
    u, v = (2 * points - 1).T
    return np.column_stack([u ** (n - k) * v**k for n in range(4) for k in range(n + 1)])
