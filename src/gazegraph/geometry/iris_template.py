"""Where an iris roughly is, by matching the edges of one: two flanks, dark between them."""

from typing import NamedTuple

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.geometry.patches import edge_directions, grey, patch, transformed

_RADIUS = 7
_HALF = _RADIUS + 2
_FLANK = np.radians([-15, 50])
"""Below the horizontal; lids hide the rest."""
_FAINT_SLOPE = 0.25
_MIN_SCORE, SURE_SCORE = 0.2, 0.36
_DISTANCE_COST = 0.05
_SHRINK = 0.94
"""A template that is too small still matches, and a turned iris is narrower."""


class Iris(NamedTuple):
    centre: Floats
    score: float

    @property
    def sure(self) -> bool:
        return self.score > SURE_SCORE


def _flank(direction: int) -> Floats:
    """Return the unit gradients along the left (-1) or right (1) flank, as two channels."""
    y, x = np.mgrid[-_HALF : _HALF + 1, -_HALF : _HALF + 1]
    angle = np.arctan2(y, direction * x)
    weight = np.exp(-((np.hypot(x, y) - _RADIUS) ** 2)) * (angle > _FLANK[0]) * (angle < _FLANK[1])
    return np.asarray([direction * np.cos(angle), np.sin(angle)] * (weight / weight.sum()))


_FLANKS = [_flank(direction).astype(np.float32) for direction in (-1, 1)]


def _scores(pixels: Pixels) -> Floats:
    without_glints = np.asarray(
        cv2.morphologyEx(grey(pixels), cv2.MORPH_OPEN, np.ones((3, 3))), np.uint8
    )
    across, down = edge_directions(without_glints, _FAINT_SLOPE)
    left, right = (cv2.filter2D(across, -1, x) + cv2.filter2D(down, -1, y) for x, y in _FLANKS)
    # The weaker flank counts double, since an eyebrow's end or an eye's corner has only one.
    return np.asarray((left + right + np.minimum(left, right)) / 3)[_HALF:-_HALF, _HALF:-_HALF]


def find_iris(
    pixels: Pixels, guess: Floats, radius: float, reach: float, roll: float
) -> Iris | None:
    """Return the iris within `reach` radii of `guess`, or None for a closed eye."""
    side = 2 * (round(reach * _RADIUS) + _HALF) + 1
    small, to_image = patch(pixels, guess, (side, side), _SHRINK * radius / _RADIUS, roll)
    scores = _scores(small)
    squares = np.linspace(-1, 1, len(scores)) ** 2
    _, _, _, (x, y) = cv2.minMaxLoc(scores - _DISTANCE_COST * (squares + squares[:, None]))
    if scores[y, x] < _MIN_SCORE or {x, y} & {0, len(scores) - 1}:
        return None
    before, after = scores[[y, y - 1], [x - 1, x]], scores[[y, y + 1], [x + 1, x]]
    curvature = np.maximum(2 * scores[y, x] - before - after, 1e-6)
    peak = np.array([x, y]) + np.clip((after - before) / curvature / 2, -0.5, 0.5)
    return Iris(transformed(to_image, peak + _HALF), float(scores[y, x]))
