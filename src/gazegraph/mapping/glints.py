"""The lights' reflections on the cornea, to a fraction of a pixel."""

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
_WEAKEST = 0.1
"""As a share of the likeliest glint's score."""


def find_glints(grey: Pixels, pupil: Ellipse) -> Floats:
    """Return the (n, 2) centres of small bright spots round the pupil, the likeliest first."""
    radius = pupil.r_major
    centre = np.array([pupil.cx, pupil.cy])
    corners = np.maximum([centre - _REACH * radius, centre + _REACH * radius], 0).astype(int)
    (left, top), (right, bottom) = corners.tolist()
    near = grey[top:bottom, left:right]
    if not near.size:
        return np.empty((0, 2))
    width, peak = max(int(_WIDEST_GLINT * radius), 11) | 1, int(near.max())
    # An opening keeps the pupil's edge, so a glint that lies across it is not pulled aside.
    ground = cv2.morphologyEx(near, cv2.MORPH_OPEN, np.ones((width, width), np.uint8))
    heights = cv2.subtract(near, ground)
    halfway = np.maximum(cv2.convertScaleAbs(ground, alpha=-0.5, beta=peak / 2), _LEAST_HEIGHT)
    spots = (heights > halfway).view(np.uint8)

    scored = []
    for contour in cv2.findContours(spots, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = box = cv2.boundingRect(contour)
        if min(w, h) < 2 or max(w, h) > 2 * min(w, h) + 1:
            continue
        # Sparkles on the skin and on the white of the eye stand on a bright ground.
        contrast = _BRIGHTEST_SURROUND * peak - cv2.mean(near[_window(box, max(w, h))])[0]
        away = math.hypot(left + x + w / 2 - pupil.cx, top + y + h / 2 - pupil.cy) / radius
        if contrast > 0 and near[_window(box, 0)].max() > _FAINTEST * peak:
            scored.append((min(w, h) * math.sqrt(contrast) / (4 + away**3), box))
    scored.sort(reverse=True)

    centres = []
    for score, box in scored[:MOST_GLINTS]:
        if score < _WEAKEST * scored[0][0]:
            break
        rows, columns = window = _window(box, 1)
        # As a share of the room left above the ground, a saturated glint is symmetric again.
        share = heights[window] / (peak + 1.0 - ground[window])
        moments = cv2.moments(np.maximum(share - 0.3, 0))
        x0, y0 = left + columns.start, top + rows.start
        centres.append((x0 + moments["m10"] / moments["m00"], y0 + moments["m01"] / moments["m00"]))
    return np.reshape(centres, (-1, 2))


def _window(box: Sequence[int], margin: int) -> tuple[slice, slice]:
    x, y, w, h = box
    return slice(max(y - margin, 0), y + h + margin), slice(max(x - margin, 0), x + w + margin)
