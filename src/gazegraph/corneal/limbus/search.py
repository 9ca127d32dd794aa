"""Where in an image an iris of roughly known size may be."""

from functools import cache

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.geometry.edges import Levels, grey, shrink
from gazegraph.geometry.ellipse import circle, moved
from gazegraph.messages.limbus import Ellipse

_RADIUS = 9
"""Pixels. At this size the outline of a tilted iris is still within a pixel or two of a circle."""
_RADII = _RADIUS * np.array([0.78, 0.9, 1.02, 1.16])
_RIVAL_SHARE = 0.62


def iris_candidates(pixels: Pixels, radius: float, count: int = 3) -> list[Ellipse]:
    """Return the circles whose left and right arcs most look like an iris's edge.

    Before them comes one about the darkest spot of the best, where its pupil would be.
    """
    small, scale = shrink(pixels, radius / _RADIUS)
    without_glints = cv2.morphologyEx(grey(small), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    # Half filling in dark spots narrower than the iris keeps a wide pupil from passing for it.
    filled = cv2.morphologyEx(without_glints, cv2.MORPH_CLOSE, np.ones((1, _RADIUS + 2), np.uint8))
    levels = np.multiply(without_glints // 2 + filled // 2, filled, dtype=np.float32)
    dx, dy = (cv2.Sobel(levels, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    # Direction counts for more than contrast, or lashes and brows would outvote a pale iris.
    steepness = cv2.magnitude(dx, dy)
    # Contrast is relative to the light nearby, or a lit cheek would outvote an eye in shadow.
    light = cv2.blur(levels, (15, 15)) + (0.2 * levels.mean() + 1e-3)
    steepness += 6 * (steepness / light).mean() * light + 1e-3
    dx, dy = dx / steepness, dy / steepness
    scores = np.array(
        [
            cv2.filter2D(dx, -1, across, borderType=cv2.BORDER_CONSTANT)
            + cv2.filter2D(dy, -1, down, borderType=cv2.BORDER_CONSTANT)
            for across, down in _rings()
        ]
    )
    best = scores.max(axis=0)
    least = max(_RIVAL_SHARE * float(best.max()), 0)
    found = []
    for _ in range(count):
        _, score, _, (x, y) = cv2.minMaxLoc(best)
        if score <= least:
            break
        found.append((x, y, (_RADII[scores[:, y, x].argmax()] + _RADIUS) / 2))
        cv2.circle(best, (x, y), _RADIUS // 2, (0,), cv2.FILLED)
    if found:
        found.insert(
            0, (*_darkest_near(np.asarray(without_glints, np.uint8), *found[0][:2]), _RADIUS)
        )
    return [moved(circle(x + 0.5, y + 0.5, r), -0.5, -0.5, scale) for x, y, r in found]


def _darkest_near(levels: Pixels, x: int, y: int) -> tuple[int, int]:
    reach = 2 * _RADIUS // 3
    left, top = max(x - reach, 0), max(y - reach, 0)
    around = cv2.GaussianBlur(levels, (7, 7), 1.2)[top : y + reach + 1, left : x + reach + 1]
    x, y = cv2.minMaxLoc(around)[2]
    return left + x, top + y


@cache
def _rings() -> list[tuple[Levels, Levels]]:
    """Return, for each radius, the kernels that sum the outward gradient round a circle."""
    kernels = []
    for radius in _RADII:
        reach = int(radius + 2)
        y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        distance = np.hypot(x, y) + 1e-9
        sideways = 0.15 + (x / distance) ** 2
        ring = np.exp(-0.5 * ((distance - radius) / 0.7) ** 2) * sideways
        ring /= ring.sum() * distance
        kernels.append(((ring * x).astype(np.float32), (ring * y).astype(np.float32)))
    return kernels
