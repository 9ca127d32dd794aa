"""An iris and its lids to a few per cent of its radius, as the network sees them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.corneal.limbus import network
from gazegraph.corneal.limbus.lids import Lids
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
_MOST_STRETCH = 0.3


@dataclass(frozen=True, eq=False)
class RoughIris:
    """In pixels of the picture."""

    ellipse: Ellipse
    lids: Lids
    pupil: Ellipse
    """Where it would be, whether or not it shows."""
    log_odds: float

    def clearance(self, points: Floats) -> Floats:
        """Return how many radii each of (n, 2) points lies clear of the lids and their shadow."""
        x, y = ((points - (self.ellipse.cx, self.ellipse.cy)) / mean_radius(self.ellipse)).T
        return self.lids.clearance(x, y, _SHADOW)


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
    stretch = values[network.STRETCH].clip(-_MOST_STRETCH, _MOST_STRETCH) * radius
    ellipse = from_coefficients(np.array([*centre, radius, *stretch]))
    dx, dy, share = (values[network.PUPIL] * radius).tolist()
    return RoughIris(
        ellipse,
        Lids(values[network.LIDS].reshape(2, -1)),
        moved(circle(dx, dy, share), ellipse.cx, ellipse.cy),
        values[network.LOG_ODDS],
    )
