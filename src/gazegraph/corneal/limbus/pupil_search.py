"""The pupil roughly, among the glints in an iris of known outline."""

from functools import cache

import cv2
import numpy as np

from gazegraph.arrays import Floats, Integers, Pixels
from gazegraph.corneal.eye_model import PUPIL_FORESHORTENING
from gazegraph.geometry.edges import RED, Profiles, quantile, rise
from gazegraph.geometry.ellipse import (
    CENTRE,
    RADIUS,
    STRETCH,
    directions,
    from_coefficients,
    to_coefficients,
)
from gazegraph.messages.limbus import Ellipse

RAYS = 48
_STEPS, _STEP = 45, 0.02
"""Samples along a ray, and the share of the way to the limbus between them."""
_RADII, _OFFSETS = np.arange(8, 38), np.mgrid[-4:5:2, -4:5:2].reshape(2, -1).T
"""In samples."""
_BEYOND_PUPIL = slice(27, 40)
# A small circle fits a gap between glints by chance, and pupils lie near where they are expected.
_PRIOR = _RADII**0.15 * np.exp(-(_OFFSETS**2).sum(axis=1, keepdims=True) / 180)
_GLINT_GAIN, _GLINT_LEVELS = 1.1, 10
"""A glint is this many times as bright as the iris, and this many levels more."""
_BLOOM = np.ones((3, 7), np.uint8)
_BLACK = 15
_SMOOTHING_SAMPLES = 1.6
_IRIS, _STEEP = 0.7, 0.8
"""Quantiles of the levels beyond the pupil, and of the slopes."""
_FLAT = 1e-4
_LEAST_EVIDENCE = 0.35
_INSIDE, _OUTSIDE = -np.arange(3, 7), np.arange(3, 7)
_LEAST_LEVELS, _LEAST_RATIO = 5, 1.15
"""How much paler than the pupil the iris must be, for the pupil to show."""


def rough_pupil(pixels: Pixels, rim: Ellipse) -> tuple[Ellipse, Floats] | None:
    """Return the pupil, and for each of `RAYS` whether its edge is clear of glints.

    `rim` is the limbus, moved to where the pupil is expected. Every size and offset is tried.
    Large glints cut the pupil's dark patch short, so only its edge beside them tells its size.
    """
    shape = to_coefficients(rim)
    shape[STRETCH] *= PUPIL_FORESHORTENING
    half = _STEP * (_STEPS - 1) / 2
    halfway = from_coefficients(np.append(shape[CENTRE], half * shape[RADIUS:]))
    levels = Profiles(pixels, halfway, RAYS, 1, _STEPS, RED).values
    unlit = levels < _GLINT_GAIN * quantile(levels[:, _BEYOND_PUPIL], _IRIS) + _GLINT_LEVELS
    clear = np.asarray(cv2.erode(unlit.view(np.uint8), _BLOOM), np.float32)
    slopes = rise(np.log(levels + _BLACK), _SMOOTHING_SAMPLES)
    steepness = np.abs(slopes)
    evidence = clear * slopes / (steepness + quantile(steepness * clear, _STEEP) + _FLAT)
    scores = evidence.take(_circles()) @ np.full(RAYS, 1 / RAYS, np.float32)
    offset, radius = np.unravel_index((scores * _PRIOR).argmax(), scores.shape)
    if scores[offset, radius] < _LEAST_EVIDENCE:
        return None
    edge = _circles()[offset, radius]
    is_clear = clear.take(edge)
    pupil, iris = (
        quantile(levels.take(edge[is_clear > 0, None] + side, mode="clip"), 0.5)
        for side in (_INSIDE, _OUTSIDE)
    )
    if iris < max(pupil + _LEAST_LEVELS, pupil * _LEAST_RATIO):
        return None
    shape[CENTRE] += _OFFSETS[offset] * _STEP * shape[RADIUS]
    shape[RADIUS:] *= _RADII[radius] * _STEP
    return from_coefficients(shape), is_clear.astype(float)


@cache
def _circles() -> Integers:
    """Return the flat index at which each circle crosses each ray: (offsets, radii, rays)."""
    shifts = np.rint(_OFFSETS @ directions(RAYS).T).astype(np.int64)
    samples = np.clip(shifts[:, None] + _RADII[:, None], 0, _STEPS - 1)
    return np.asarray(samples + np.arange(RAYS) * _STEPS)
