"""The pupil to a fraction of a pixel, among the reflections on the cornea."""

from dataclasses import replace

import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.corneal.limbus.outline import Outline, fit_outline
from gazegraph.corneal.limbus.pupil_search import RAYS, rough_pupil
from gazegraph.geometry.edges import RED, TINY, Profiles, linear_light, quantile, refine_peaks, rise
from gazegraph.geometry.ellipse import mean_radius
from gazegraph.messages.limbus import Ellipse

_STEPS, _SEARCH = 29, 6
_MIDDLE = _STEPS // 2
_BESIDE = np.arange(3, 7)
_SMOOTHING_SAMPLES, _SMOOTHING_PX = 1.5, 0.6
# Lengths are shares of the limbus's radius.
_REACH = 0.13
_LEAST_NOISE, _USUAL_NOISE, _CLEAR_NOISE, _MOST_NOISE = 0.0015, 0.005, 0.008, 0.02
_SMALLEST, _LARGEST_CLEAR, _LARGEST = 0.12, 0.68, 0.85
_SMALLEST_CLEAR_PX = 10
_LEAST_SUPPORT, _CLEAR_SUPPORT = 0.3, 0.38
_FLATTEST = 0.45
_MOST_REACH = 0.9
"""Of the pupil's own radius."""
_DOUBT_POWER = 1.5
_DARKEST = 1e-4
"""In linear light."""
_UNLIT, _SUREST = 0.3, 0.2
"""Quantiles of the levels inside the edges, and of the edges' doubts."""
_SHAPE_SIGMA = 0.015
"""How far a pupil's stretch is from what the limbus implies, as a share of its own radius."""
# What halves an edge's weight, against the step from pupil to iris.
_HALVING_CLUTTER, _HALVING_GLARE, _HALVING_LOG_CONTRAST = 0.4, 0.7, 0.6


def find_pupil(pixels: Pixels, rim: Ellipse) -> Outline | None:
    """Return the pupil, or None if it cannot be told from the iris.

    `rim` is the limbus, moved to where the pupil is expected. A faint or half-hidden pupil leans
    on it for its shape.
    """
    if (found := rough_pupil(pixels, rim)) is None:
        return None
    (rough, clear), scale = found, mean_radius(rim)
    points, weights = _edges(pixels, rough, min(_REACH * scale / mean_radius(rough), _MOST_REACH))
    noises = _LEAST_NOISE * scale, _MOST_NOISE * scale
    pupil = fit_outline(points, weights, rough, *noises)
    if not is_clear(pupil, rim):
        pupil = fit_outline(points, weights * clear, rough, *noises, _SHAPE_SIGMA * rough.r_major)
    major, minor = pupil.ellipse.r_major, pupil.ellipse.r_minor
    is_pupil = _SMALLEST < major / rim.r_major < _LARGEST and minor > _FLATTEST * major
    # The inner side of a soft limbus passes for a very wide pupil.
    is_doubtful = major > _LARGEST_CLEAR * rim.r_major and not _is_sharp(pupil, rim)
    if not is_pupil or is_doubtful or pupil.support <= _LEAST_SUPPORT:
        return None
    # Large scatter means glints or a pupil barely darker than the iris, and either misleads.
    return replace(pupil, doubt=max(pupil.noise / (_USUAL_NOISE * scale), 1) ** _DOUBT_POWER)


def is_clear(pupil: Outline, limbus: Ellipse) -> bool:
    """Tell whether a pupil is so well outlined, in so many pixels, that its shape is its own."""
    has_size = _SMALLEST_CLEAR_PX < pupil.ellipse.r_major < _LARGEST_CLEAR * limbus.r_major
    return has_size and _is_sharp(pupil, limbus)


def _is_sharp(pupil: Outline, limbus: Ellipse) -> bool:
    return pupil.noise < _CLEAR_NOISE * limbus.r_major and pupil.support > _CLEAR_SUPPORT


def _edges(pixels: Pixels, rough: Ellipse, reach: float) -> tuple[Floats, Floats]:
    """Return points and their weights, from the red channel, in which a brown iris is palest."""
    profiles = Profiles(pixels, rough, RAYS, reach, _STEPS, RED)
    light = linear_light(profiles.values)
    slopes = rise(light, max(_SMOOTHING_SAMPLES, _SMOOTHING_PX / profiles.pixels_per_step))
    # A reflection's edge is steeper than the pupil's, but starts from or leads to more light.
    relative = slopes / (light + quantile(light[:, -3:], 0.5) + _DARKEST)
    first = _MIDDLE - _SEARCH
    peaks = relative[:, first : _MIDDLE + _SEARCH + 1].argmax(axis=1) + first
    at = profiles.starts + peaks[:, None]
    peaks += slopes.take(at + np.arange(-1, 2)).argmax(axis=1) - 1
    inner, outer = light.take(at - _BESIDE), light.take(at + _BESIDE)
    low = inner.mean(axis=1)
    contrast = np.maximum(outer.mean(axis=1) - low, TINY)
    typical = quantile(contrast, 0.5)
    clutter = (np.ptp(inner, axis=1) + np.ptp(outer, axis=1) / 2) / contrast
    glare = np.maximum(low - quantile(low, _UNLIT), 0) / typical
    doubt = (1 + (clutter / _HALVING_CLUTTER) ** 2) * (1 + (glare / _HALVING_GLARE) ** 2)
    doubt *= 1 + (np.log(contrast / typical) / _HALVING_LOG_CONTRAST) ** 4
    weights = np.minimum(quantile(doubt, _SUREST) / doubt, 1) * profiles.in_image
    return profiles.points(refine_peaks(slopes, peaks)), weights
