"""Dark, roundish patches of an infrared image, one of which may be the pupil."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.geometry.edges import shrink
from gazegraph.geometry.ellipse import apart, moved
from gazegraph.messages.limbus import Ellipse

FLATTEST = 0.4
"""A pupil's minor axis over its major."""
_SMALLEST_BLOB_PX = 4
_FIRST_LEVEL = 0.15
"""As a share of the way from the image's darkest patch to its mean."""
_LEVEL_STEP, _BLACK = 1.35, 16
"""Each further level is this many times as far above a black that lies this far below zero."""
_LAST_LEVEL = 0.7
"""As a share of the brightest patch."""
_NEIGHBOURHOODS = 0.2, 0.5
"""As shares of the image's shorter side."""
_PER_CENT_OF_NEIGHBOURHOOD = 60, 80
_LEAST_SOLIDITY = 0.6
_SAME_WITHIN = 0.25
"""Radii, in place and in size."""
_SQUARE = np.ones((3, 3), np.uint8)


class _Blob(NamedTuple):
    likeness: float
    outline: Ellipse


def dark_blobs(grey: Pixels, smallest_diameter: float) -> Iterator[Ellipse]:
    """Yield the likeliest of the darkest blobs, and then those of every level, likeliest first.

    Lashes and the picture's corners are often darker than the pupil, but seldom as elliptical.
    """
    small, factor = shrink(grey, max(smallest_diameter / _SMALLEST_BLOB_PX, 1))
    # Opening wipes out the glints; closing then wipes out thin lashes and the lid's line.
    opened = cv2.morphologyEx(small, cv2.MORPH_OPEN, _SQUARE)
    smooth = np.asarray(cv2.morphologyEx(opened, cv2.MORPH_CLOSE, _SQUARE), np.uint8)
    tried: list[Ellipse] = []
    for blob in _in_order(smooth):
        if not any(_is_same(blob.outline, other) for other in tried):
            tried.append(blob.outline)
            yield moved(blob.outline, (factor - 1) / 2, (factor - 1) / 2, factor)


def _in_order(smooth: Pixels) -> Iterator[_Blob]:
    darkest, brightest, *_ = cv2.minMaxLoc(smooth)
    level = darkest + _FIRST_LEVEL * (cv2.mean(smooth)[0] - darkest)
    blobs = list(_below(smooth, level))
    yield from sorted(blobs, key=_unlikeness)[:1]
    while (level := (level + _BLACK) * _LEVEL_STEP - _BLACK) < _LAST_LEVEL * brightest:
        blobs += _below(smooth, level)
    # Towards a dark corner, no one level parts the pupil from the iris.
    for share in _NEIGHBOURHOODS:
        side = max(int(share * min(smooth.shape)), 1)
        relative = cv2.divide(smooth, cv2.blur(smooth, (side, side)), scale=100)
        for level in _PER_CENT_OF_NEIGHBOURHOOD:
            blobs += _below(np.asarray(relative, np.uint8), level)
    yield from sorted(blobs, key=_unlikeness)


def _unlikeness(blob: _Blob) -> float:
    return -blob.likeness


def _below(smooth: Pixels, level: float) -> Iterator[_Blob]:
    _, dark = cv2.threshold(smooth, level, 1, cv2.THRESH_BINARY_INV)
    for contour in cv2.findContours(dark, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        # Outlines of dark patches run one way round, and those of holes in them the other.
        if (area := -cv2.contourArea(contour, oriented=True)) < _SMALLEST_BLOB_PX:
            continue
        # Glints bite into the outline, which the hull mends.
        hull = cv2.moments(cv2.convexHull(contour))
        outline, solidity = _equivalent_ellipse(hull), area / hull["m00"]
        roundness = outline.r_minor / outline.r_major
        if roundness > FLATTEST and solidity > _LEAST_SOLIDITY:
            yield _Blob(area**0.125 * solidity**3 * roundness**0.25, outline)


def _equivalent_ellipse(moments: dict[str, float]) -> Ellipse:
    """Contours run through the middle of a blob's outer pixels, hence the added half pixel."""
    area = moments["m00"]
    mean = (moments["mu20"] + moments["mu02"]) / (2 * area)
    stretch = complex((moments["mu20"] - moments["mu02"]) / 2, moments["mu11"]) / area
    major, minor = (2 * math.sqrt(max(mean + sign * abs(stretch), 0)) + 0.5 for sign in (1, -1))
    angle = math.atan2(stretch.imag, stretch.real) / 2
    return Ellipse(moments["m10"] / area, moments["m01"] / area, major, minor, angle)


def _is_same(first: Ellipse, second: Ellipse) -> bool:
    difference = max(apart(first, second), abs(first.r_major - second.r_major))
    return difference < _SAME_WITHIN * first.r_major
