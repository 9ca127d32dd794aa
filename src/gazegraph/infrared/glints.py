"""The lights' reflections on the cornea, to a fraction of a pixel."""

import heapq
import math
from collections.abc import Sequence

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.messages.limbus import Ellipse

MOST_GLINTS = 10
_WIDEST_GLINT, _REACH = 0.6, 4.5
"""In pupil radii. The reach must cover the cornea when the pupil is narrow."""
_LEAST_HEIGHT = 40
_FAINTEST, _BRIGHTEST_SURROUND = 0.75, 0.75
"""As shares of the brightest level."""
_WEAKEST = 0.15
"""As a share of the likeliest glint's score."""


def find_glints(grey: Pixels, pupil: Ellipse) -> Floats:
    """Return the (n, 2) centres of small bright spots round the pupil, the likeliest first."""
    radius = pupil.r_major
    around = _window((round(pupil.cx), round(pupil.cy), 1, 1), round(_REACH * radius))
    near, top, left = grey[around], around[0].start, around[1].start
    if not near.size:
        return np.empty((0, 2))
    width, peak = max(int(_WIDEST_GLINT * radius), 11) | 1, int(near.max())
    # An opening keeps the pupil's edge, so a glint that lies across it is not pulled aside.
    ground = cv2.morphologyEx(near, cv2.MORPH_OPEN, np.ones((width, width), np.uint8))
    heights = cv2.subtract(near, ground)
    halfway = cv2.convertScaleAbs(ground, alpha=-0.5, beta=peak / 2)
    spots = ((heights > halfway) & (heights > _LEAST_HEIGHT)).view(np.uint8)

    centres = []
    for box in _likeliest(spots, near, peak, (pupil.cx - left, pupil.cy - top), radius):
        rows, columns = window = _window(box, 1)
        # As a share of the room left above the ground, a saturated glint is symmetric again.
        share = heights[window] / (peak + 1.0 - ground[window])
        moments = cv2.moments(np.maximum(share - 0.3, 0))
        x0, y0 = left + columns.start, top + rows.start
        centres.append((x0 + moments["m10"] / moments["m00"], y0 + moments["m01"] / moments["m00"]))
    return np.reshape(centres, (-1, 2))


def _likeliest(
    spots: Pixels, grey: Pixels, peak: int, pupil: tuple[float, float], radius: float
) -> list[Sequence[int]]:
    """Return the boxes of the spots that are round, large, near the pupil and on a dark ground."""
    shaped = []
    # Eroding by one pixel clears the many specks; each box gets that pixel back.
    cores = cv2.erode(spots, np.ones((2, 2), np.uint8), anchor=(0, 0))
    for contour in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(contour)
        box = x, y, w, h = x, y, w + 1, h + 1
        if w <= 2 * h + 1 and h <= 2 * w + 1:
            away = math.hypot(x + w / 2 - pupil[0], y + h / 2 - pupil[1]) / radius
            shaped.append((min(w, h) / (4 + away**3), box))
    scored = []
    for score, box in heapq.nlargest(MOST_GLINTS + 4, shaped):
        # Sparkles on the skin and on the white of the eye stand on a bright ground.
        contrast = _BRIGHTEST_SURROUND * peak - cv2.mean(grey[_window(box, max(box[2:]))])[0]
        if contrast > 0 and grey[_window(box, 0)].max() > _FAINTEST * peak:
            scored.append((score * math.sqrt(contrast), box))
    best = heapq.nlargest(MOST_GLINTS, scored)
    return [box for score, box in best if score > _WEAKEST * best[0][0]]


def _window(box: Sequence[int], margin: int) -> tuple[slice, slice]:
    x, y, w, h = box
    return slice(max(y - margin, 0), y + h + margin), slice(max(x - margin, 0), x + w + margin)
