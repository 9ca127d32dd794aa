"""The dark pupil in an infrared image, to a fraction of a pixel."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from gazegraph.arrays import Floats, Mask, Pixels
from gazegraph.geometry.edges import Rays, refine_peaks, rise, shrink
from gazegraph.geometry.ellipse import distances, fit_ellipse, mean_radius, moved
from gazegraph.messages.limbus import Ellipse

SMALLEST_PUPIL_PX = 16.0
_RAYS, _STEPS = 64, 25
_NEXT = np.arange(1, _RAYS + 1) % _RAYS
_THRESHOLDS = 0.15, 0.3, 0.5
"""Shares of the way from the image's darkest patch to its mean."""
_MAX_CANDIDATES = 4
_FLATTEST = 0.4
_ROUNDNESS = 0.1
"""A faint pull towards a circle, which tells only when a lid hides much of the outline."""
_LEAST_OUTLINE, _WHOLE_OUTLINE = 0.45, 0.85
_LEAST_CONTRAST = 12
_BRIGHTEST_PUPIL = 0.7
"""As a share of the iris's level."""
_SQUARE = np.ones((3, 3), np.uint8)


class Pupil(NamedTuple):
    """The outline in pixels, and the share of it that was `seen`."""

    outline: Ellipse
    seen: float


def find_pupil(grey: Pixels, smallest_diameter: float = SMALLEST_PUPIL_PX) -> Pupil | None:
    """Return the pupil, or None unless about half of its outline shows.

    Dark blobs in a reduced image are tried in turn, the darkest first. Each frame stands alone,
    so a mistake does not carry over to the next.
    """
    if min(grey.shape) < 2 * smallest_diameter:
        return None
    for blob in islice(_dark_blobs(grey, smallest_diameter), _MAX_CANDIDATES):
        pupil = _refine(grey, blob)
        if pupil and 2 * pupil.outline.r_minor >= smallest_diameter:
            return pupil
    return None


def _dark_blobs(grey: Pixels, smallest_diameter: float) -> Iterator[Ellipse]:
    small, factor = shrink(grey, max(smallest_diameter / 4, 1))
    # Opening wipes out the glints; closing then wipes out the lashes and the lid's line.
    smooth = cv2.morphologyEx(
        cv2.morphologyEx(small, cv2.MORPH_OPEN, _SQUARE), cv2.MORPH_CLOSE, _SQUARE
    )
    darkest, mean = float(smooth.min()), cv2.mean(smooth)[0]
    for share in _THRESHOLDS:
        _, dark = cv2.threshold(
            smooth, darkest + share * (mean - darkest), 1, cv2.THRESH_BINARY_INV
        )
        blobs = []
        for contour in cv2.findContours(dark, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            # Glints bite into the outline, which the hull mends.
            hull = cv2.moments(cv2.convexHull(contour))
            if hull["m00"] < 4:
                continue
            blob = _equivalent_ellipse(hull)
            solidity = cv2.contourArea(contour) / hull["m00"]
            if blob.r_minor > _FLATTEST * blob.r_major and solidity > 0.6:
                blobs.append((hull["m00"] ** 0.25 * solidity * blob.r_minor / blob.r_major, blob))
        for _, blob in sorted(blobs, key=lambda scored: -scored[0])[:2]:
            yield moved(blob, (factor - 1) / 2, (factor - 1) / 2, factor)


def _equivalent_ellipse(moments: dict[str, float]) -> Ellipse:
    """Contours run through the middle of a blob's outer pixels, hence the added half pixel."""
    area = moments["m00"]
    mean = (moments["mu20"] + moments["mu02"]) / (2 * area)
    stretch = complex((moments["mu20"] - moments["mu02"]) / 2, moments["mu11"]) / area
    major, minor = (2 * math.sqrt(max(mean + sign * abs(stretch), 0)) + 0.5 for sign in (1, -1))
    angle = math.atan2(stretch.imag, stretch.real) / 2
    return Ellipse(moments["m10"] / area, moments["m01"] / area, major, minor, angle)


def _refine(grey: Pixels, blob: Ellipse) -> Pupil | None:
    radius = mean_radius(blob)
    # A real pupil is itself an ellipse only to about a hundredth of its radius.
    sigma, reach = max(0.2, 0.012 * radius), 0.3 * radius + 3
    points, clean = _edges(grey, blob, reach)
    if clean.mean() < 0.7 * _LEAST_OUTLINE:
        return None
    pupil, kept = fit_ellipse(points, blob, 1.5 * sigma, clean.astype(float), reach=reach / 2)
    if (kept > 0.3).sum() < _WHOLE_OUTLINE * clean.sum():
        pupil = _best_arc(points[clean], pupil, 3 * sigma)
    if not _FLATTEST * pupil.r_major < pupil.r_minor or not 0.6 < mean_radius(pupil) / radius < 1.6:
        return None
    points, clean = _edges(grey, pupil, max(4.0, 0.12 * radius))
    pupil, kept = fit_ellipse(points, pupil, sigma, clean.astype(float), roundness=_ROUNDNESS)
    seen = np.count_nonzero(kept) / _RAYS
    believable = seen >= _LEAST_OUTLINE and pupil.r_minor > _FLATTEST * pupil.r_major
    return Pupil(pupil, seen) if believable else None


def _edges(grey: Pixels, ellipse: Ellipse, reach: float) -> tuple[Floats, Mask]:
    """Return an edge point for each ray, and whether the ray runs cleanly from pupil to iris."""
    share = min(reach / mean_radius(ellipse), 0.8)
    rays = Rays(ellipse, _RAYS, 1 - share, 1 + share, _STEPS)
    profiles = rays.sample(grey)
    inner, brightest = profiles[:, 0], profiles.max(axis=1)
    pupil, iris = np.sort(inner)[_RAYS // 3], np.sort(profiles[:, -1])[_RAYS // 2]
    contrast = iris - pupil
    if contrast < _LEAST_CONTRAST or pupil > _BRIGHTEST_PUPIL * iris:
        return np.zeros((_RAYS, 2)), np.zeros(_RAYS, bool)
    # Only a ray's first rise is the pupil's edge; the lid's dark line may follow.
    slopes = rise(np.maximum.accumulate(profiles, axis=1), 2.0)
    points = rays.points(refine_peaks(slopes, slopes.argmax(axis=1)))
    # A glint's flank would pull the edge towards itself.
    glinting = brightest > iris + 0.6 * contrast
    steps_up = (inner < pupil + 0.3 * contrast) & (brightest > pupil + 0.4 * contrast)
    by_a_glint = glinting | glinting[_NEXT] | glinting[_NEXT - 2]
    return points, steps_up & ~glinting & ~_between(~steps_up & ~by_a_glint)


def _between(blocked: Mask) -> Mask:
    """Mark the short arcs between blocked rays, whose edges belong to what blocks them."""
    rays, between = np.flatnonzero(blocked).tolist(), np.zeros(2 * _RAYS, bool)
    for start, end in zip(rays, rays[1:] + [first + _RAYS for first in rays[:1]], strict=True):
        between[start:end] = end - start < _RAYS / 3
    return between[:_RAYS] | between[_RAYS:]


def _best_arc(points: Floats, whole: Ellipse, tolerance: float) -> Ellipse:
    """Where a lid cuts the pupil, find the ellipse of the part that most points agree with."""
    count, ring = len(points), np.vstack([points, points]).astype(np.float32)
    candidates = [whole]
    for start in range(0, count, count // 8):
        (x, y), axes, degrees = cv2.fitEllipse(ring[start : start + count * 3 // 5])
        angle = math.radians(degrees + 90 * (axes[1] > axes[0]))
        if min(axes) > _FLATTEST * max(axes):
            candidates.append(Ellipse(x, y, max(axes) / 2, min(axes) / 2, angle))

    def cost(ellipse: Ellipse) -> float:
        # A lid only ever hides the pupil, so edges outside an ellipse speak more against it.
        return float((np.clip(distances(ellipse, points), -tolerance, 2 * tolerance) ** 2).sum())

    return min(candidates, key=cost)
