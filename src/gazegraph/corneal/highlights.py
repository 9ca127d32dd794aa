"""The bright spots that lights make in a cornea."""

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Pixels
from gazegraph.corneal.limbus.lids import WIDE_OPEN, Lids
from gazegraph.geometry.patches import grey, patch
from gazegraph.messages.limbus import Ellipse

MOST_HIGHLIGHTS = 6
_RADIUS = 20
"""Pixels of the limbus's radius in the resampled picture."""
_HALF = 24
_WIDEST = cv2.getStructuringElement(cv2.MORPH_RECT, (9, 9))
"""What holds this is sclera, lid or a spectacle's glare."""
_NEIGHBOURS = np.ones((5, 5), np.uint8)
_SMOOTHING = 0.8
OUTERMOST = 0.85
"""In limbus radii. Beyond it the cornea is no sphere, and the tear film glitters."""
_WHITE, _FAINTEST_LEVELS = 255, 25
"""Fainter spots in real irises are mostly lashes and fibres."""
_FAINTEST_SHARE = 0.15
_LID_DOUBT = 0.05
_FOOT = 0.5
"""The share of its peak above which a spot's pixels count for its centre."""
_WINDOW = np.arange(-3, 4)
_INSIDE = np.hypot(*np.ogrid[-_HALF : _HALF + 1, -_HALF : _HALF + 1]) <= OUTERMOST * _RADIUS


def find_highlights(pixels: Pixels, limbus: Ellipse, lids: Lids = WIDE_OPEN) -> NDArray[np.float32]:
    """Return x, y, strength, x, y, ... of the spots between the lids, brightest first.

    Places count from the limbus's centre in units of `r_major`; a strength of one is full white.
    """
    step, size = limbus.r_major / _RADIUS, 2 * _HALF + 1
    iris, _ = patch(pixels, np.array([limbus.cx, limbus.cy]), (size, size), step)
    levels = cv2.GaussianBlur(grey(iris).astype(np.float32), (0, 0), _SMOOTHING)
    spots = cv2.morphologyEx(levels, cv2.MORPH_TOPHAT, _WIDEST)
    is_peak = (spots == cv2.dilate(spots, _NEIGHBOURS)) & _INSIDE & (spots > _FAINTEST_LEVELS)
    rows, columns = np.nonzero(is_peak)
    # Skin between lashes makes spots too, and those would seem to move with the iris.
    clearance = lids.clearance((columns - _HALF) / _RADIUS, (rows - _HALF) / _RADIUS)
    peaks = spots[rows, columns] * (clearance > -_LID_DOUBT)
    brightest = np.argsort(-peaks)[:MOST_HIGHLIGHTS]
    brightest = brightest[peaks[brightest] > _FAINTEST_SHARE * peaks.max(initial=0)]
    rows, columns, peaks = rows[brightest], columns[brightest], peaks[brightest]
    windows = spots[(rows[:, None] + _WINDOW)[:, :, None], (columns[:, None] + _WINDOW)[:, None]]
    weights = np.maximum(windows - _FOOT * peaks[:, None, None], 0)
    weights /= weights.sum(axis=(1, 2), keepdims=True)
    x = (columns + weights.sum(axis=1) @ _WINDOW - _HALF) / _RADIUS
    y = (rows + weights.sum(axis=2) @ _WINDOW - _HALF) / _RADIUS
    return np.column_stack([x, y, peaks / _WHITE]).astype(np.float32).ravel()
