"""The dark pupil in an infrared image, to a fraction of a pixel."""

import math
from itertools import chain, islice
from typing import NamedTuple

import cv2
import numpy as np

from gazegraph.arrays import Floats, Mask, Pixels
from gazegraph.geometry.edges import Rays, quantile, refine_peaks, rise
from gazegraph.geometry.ellipse import distances, fit_ellipse, mean_radius, to_coefficients
from gazegraph.infrared.dark_blobs import FLATTEST, dark_blobs
from gazegraph.messages.limbus import Ellipse

SMALLEST_PUPIL_PX = 16.0
_RAYS, _STEPS = 64, 25
_NEXT = np.arange(1, _RAYS + 1) % _RAYS
_MAX_CANDIDATES = 16
_ROUNDNESS = 0.1
"""A faint pull towards a circle, which tells only when a lid hides much of the outline."""
_LEAST_OUTLINE, _BEYOND_DOUBT, _WHOLE_OUTLINE = 0.45, 0.7, 0.85
_LEAST_CONTRAST = 12
_BRIGHTEST_PUPIL = 0.7
"""As a share of the iris's level."""
_RAGGED = 1.3
"""The median distance of edges from the ellipse, over that expected of a pupil. The less of an
outline shows, the smoother it must be."""
_WELL_INSIDE, _WELL_OUTSIDE = slice(0, 7), slice(11, 14)
"""Tenths of the way to the outline, less one."""
_UNEVEN = 0.35
"""How much the inside may vary, as a share of the step to the iris."""


class Pupil(NamedTuple):
    """The outline in pixels, and the share of it that was `seen`."""

    outline: Ellipse
    seen: float


def find_pupil(
    grey: Pixels, smallest_diameter: float = SMALLEST_PUPIL_PX, previous: Ellipse | None = None
) -> Pupil | None:
    """Return the pupil, or None unless about half of its outline shows.

    Of the dark blobs, the one with the longest elliptical edge wins. The `previous` frame's
    pupil is merely tried first, so a doubtful answer does not carry over.
    """
    if min(grey.shape) < 2 * smallest_diameter:
        return None
    if previous and (still := _measure(grey, previous)) and _is_where_it_was(still, previous):
        return still
    best: Pupil | None = None
    blobs = dark_blobs(grey, smallest_diameter)
    for blob in chain([previous] if previous else [], islice(blobs, _MAX_CANDIDATES)):
        if best and blob.r_major < _edge_length(best):
            continue
        pupil = _refine(grey, blob)
        if pupil and _is_large_enough(pupil, smallest_diameter) and _is_plain(grey, pupil):
            best = max(best or pupil, pupil, key=_edge_length)
            if best.seen >= _BEYOND_DOUBT or _edge_length(best) > smallest_diameter:
                break
    return best


def _is_where_it_was(pupil: Pupil, previous: Ellipse) -> bool:
    change = np.abs(to_coefficients(pupil.outline) - to_coefficients(previous)).max()
    return pupil.seen >= _BEYOND_DOUBT and change < _fine_reach(previous) / 2


def _is_large_enough(pupil: Pupil, smallest_diameter: float) -> bool:
    """Many specks have a short elliptical edge, so the smallest pupils must be nearly whole."""
    return 2 * min(_size(pupil), _edge_length(pupil) / _WHOLE_OUTLINE) >= smallest_diameter


def _edge_length(pupil: Pupil) -> float:
    """Return the radius of a circle that is as long as what was seen of the outline."""
    return pupil.seen * _size(pupil)


def _size(pupil: Pupil) -> float:
    """A pupil seen from the side counts for more than its narrow axis, but a slit does not."""
    return float(pupil.outline.r_major**0.6 * pupil.outline.r_minor**0.4)


def _is_plain(grey: Pixels, pupil: Pupil) -> bool:
    """Tell a pupil from an iris, which has a darker middle, and from a clump of lashes."""
    levels = Rays(pupil.outline, _RAYS // 2, 0.1, 1.4, 14).sample(grey)
    inside, outside = levels[:, _WELL_INSIDE], levels[:, _WELL_OUTSIDE]
    darkest, usual = quantile(inside, 0.1), quantile(inside, 0.55)
    return usual - darkest < _UNEVEN * (quantile(outside, 0.5) - usual)


def _refine(grey: Pixels, blob: Ellipse) -> Pupil | None:
    radius = mean_radius(blob)
    sigma, reach = _edge_sigma(blob), 0.3 * radius + 3
    points, clean = _edges(grey, blob, reach)
    if clean.mean() < 0.7 * _LEAST_OUTLINE:
        return None
    pupil, kept = fit_ellipse(points, blob, 1.5 * sigma, clean.astype(float), reach=reach / 2)
    if (kept > 0.3).sum() < _WHOLE_OUTLINE * clean.sum():
        pupil = _best_arc(points[clean], pupil, 3 * sigma)
    if not FLATTEST * pupil.r_major < pupil.r_minor or not 0.6 < mean_radius(pupil) / radius < 1.6:
        return None
    return _measure(grey, pupil)


def _edge_sigma(pupil: Ellipse) -> float:
    """A real pupil is itself an ellipse only to about a hundredth of its radius."""
    return max(0.2, 0.012 * mean_radius(pupil))


def _fine_reach(pupil: Ellipse) -> float:
    return max(4.0, 0.12 * mean_radius(pupil))


def _measure(grey: Pixels, pupil: Ellipse) -> Pupil | None:
    """Fit to the edges within a few pixels of a good guess."""
    sigma, reach = _edge_sigma(pupil), _fine_reach(pupil)
    points, clean = _edges(grey, pupil, reach)
    pupil, kept = fit_ellipse(
        points, pupil, sigma, clean.astype(float), reach=reach / 2, roundness=_ROUNDNESS
    )
    seen = int(np.count_nonzero(kept)) / _RAYS
    if seen < _LEAST_OUTLINE or pupil.r_minor <= FLATTEST * pupil.r_major:
        return None
    # A clump of lashes fills an ellipse too, but with a ragged edge.
    scatter = quantile(np.abs(distances(pupil, points[clean])), 0.5)
    is_smooth = scatter < _RAGGED * sigma * min(seen / _BEYOND_DOUBT, 1)
    return Pupil(pupil, seen) if is_smooth else None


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
        if min(axes) > FLATTEST * max(axes):
            candidates.append(Ellipse(x, y, max(axes) / 2, min(axes) / 2, angle))

    def cost(ellipse: Ellipse) -> float:
        # A lid only ever hides the pupil, so edges outside an ellipse speak more against it.
        return float((np.clip(distances(ellipse, points), -tolerance, 2 * tolerance) ** 2).sum())

    return min(candidates, key=cost)
