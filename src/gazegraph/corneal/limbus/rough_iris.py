"""An iris and its lids to a few per cent of its radius, as the network sees them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.corneal.limbus import network
from gazegraph.geometry.edges import Levels, shrink
from gazegraph.geometry.ellipse import circle, from_coefficients, mean_radius, moved
from gazegraph.geometry.patches import patch
from gazegraph.messages.limbus import Ellipse

_WORTH_A_LOOK = -3.0
"""Log odds."""
_BAND_CELLS, _OVERLAP_CELLS = 32, 3
"""A large picture is searched in bands, which bounds the memory."""
_SHADOW = 0.1
"""Radii below the upper lid in which its shadow and lashes shift an edge."""
_HALF_WINDOW = np.array(network.WINDOW) // 2
_TO_PARABOLA = np.linalg.inv(np.vander(network.LID_STATIONS))


@dataclass(frozen=True, eq=False)
class RoughIris:
    """Pixels of the picture. `error` is that to expect in the centre, in radii."""

    ellipse: Ellipse
    lids: Floats
    """The upper and the lower lid, as in the network's answer."""
    pupil: Ellipse
    """Where it would be, whether or not it shows."""
    log_odds: float
    error: float

    @property
    def opening(self) -> float:
        """The share of the iris's height that the lids leave open."""
        upper, lower = (min(max(lid[len(lid) // 2], -1), 1) for lid in self.lids.tolist())
        return float(lower - upper) / 2

    def clearance(self, points: Floats) -> Floats:
        """Return how many radii each of (n, 2) points lies inside the nearer lid."""
        x, y = ((points - (self.ellipse.cx, self.ellipse.cy)) / mean_radius(self.ellipse)).T
        bend, slope, height = (_TO_PARABOLA @ self.lids.T)[..., None]
        upper, lower = (bend * x + slope) * x + height
        return np.asarray(np.minimum(y - upper - _SHADOW, lower - y))


def look_at(pixels: Pixels, guess: Ellipse, both_ways: bool = False) -> RoughIris:
    """Return what lies within half a radius of a guess; `both_ways` adds the mirror's opinion."""
    step = mean_radius(guess) / network.RADIUS
    small, _ = patch(pixels, np.array([guess.cx, guess.cy]), network.WINDOW, step)
    column, row = _HALF_WINDOW // network.CELL
    answer = network.answers(small)[row, column]
    if both_ways:
        mirror = network.answers(np.asarray(cv2.flip(small, 1), np.uint8))[row, column]
        answer = (answer + network.mirrored(mirror)) / 2
    return _read(answer, guess.cx, guess.cy, step)


def search(pixels: Pixels, radius: float, most: int) -> list[RoughIris]:
    """Return the likeliest places for an iris within a third of `radius`, the best first."""
    small, step = shrink(pixels, radius / network.RADIUS)
    answers = np.vstack(list(_in_bands(small)))
    odds, found = answers[..., network.LOG_ODDS].copy(), []
    for _ in range(most):
        _, best, _, (column, row) = cv2.minMaxLoc(odds)
        if best < _WORTH_A_LOOK:
            break
        x, y = ((cell * network.CELL + 0.5) * step - 0.5 for cell in (column, row))
        found.append(_read(answers[row, column], x, y, step))
        odds[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] = -np.inf
    return found


def _in_bands(small: Pixels) -> Iterator[Levels]:
    for first in range(0, math.ceil(len(small) / network.CELL), _BAND_CELLS):
        top, bottom = max(first - _OVERLAP_CELLS, 0), first + _BAND_CELLS + _OVERLAP_CELLS
        answers = network.answers(small[top * network.CELL : bottom * network.CELL])
        yield answers[first - top :][:_BAND_CELLS]


def _read(answer: Levels, x: float, y: float, step: float) -> RoughIris:
    """Read the answer of the cell at (x, y), in which one pixel spans `step` of the picture's."""
    values = answer.astype(float)
    centre = (x, y) + values[network.OFFSET] * (network.CELL * step)
    radius = math.exp(min(max(values[network.SIZE], -1), 1)) * network.RADIUS * step
    stretch = values[network.STRETCH].clip(-0.3, 0.3) * radius
    ellipse = from_coefficients(np.array([*centre, radius, *stretch]))
    dx, dy, share = (values[network.PUPIL] * radius).tolist()
    return RoughIris(
        ellipse,
        values[network.LIDS].reshape(2, -1),
        moved(circle(dx, dy, share), ellipse.cx, ellipse.cy),
        values[network.LOG_ODDS],
        math.exp(min(values[network.ERROR], 0)),
    )
