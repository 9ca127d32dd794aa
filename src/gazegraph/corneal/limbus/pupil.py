"""The pupil to a fraction of a pixel, among the reflections on the cornea."""

import math
from dataclasses import replace

import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.limbus.outline import Outline, fit_outline
from gazegraph.corneal.limbus.pupil_search import GlintedIris, darkest_outline
from gazegraph.corneal.limbus.rough_outline import Sketch, green_and_red
from gazegraph.geometry.edges import Levels, Profiles, linear_light, quantile, refine_peaks, rise
from gazegraph.geometry.ellipse import apart, mean_radius
from gazegraph.messages.limbus import Ellipse

_RAYS, _STEPS = 48, 29
_MIDDLE, _SEARCH = _STEPS // 2, 6
_BESIDE = np.arange(3, 7)
_OFF_CENTRE = 0.13
_LEAST_SUPPORT = 0.3
_SHAPE_SIGMA = 0.015
"""How far a pupil's stretch is from what the limbus implies, as a share of its radius."""


def find_pupil(pixels: Pixels, sketch: Sketch, limbus: Ellipse) -> Outline | None:
    """Return the pupil near a guess at the limbus, or None if it cannot be told from the iris."""
    rough = darkest_outline(sketch, limbus)
    if rough and apart(rough, limbus) > _OFF_CENTRE * limbus.r_major:
        rough = darkest_outline(sketch, replace(limbus, cx=rough.cx, cy=rough.cy))
    return _measure(pixels, rough, limbus) if rough and _fits(rough, limbus) else None


def find_pupil_within(pixels: Pixels, sketch: Sketch, limbus: Ellipse) -> Outline | None:
    """Return a faint or half-hidden pupil, leaning on a measured limbus for its shape."""
    iris = GlintedIris(sketch, limbus)
    if (rough := iris.pupil()) is None:
        return None
    clear = iris.clear_along(rough, _RAYS)
    return _measure(pixels, rough, limbus, clear, _SHAPE_SIGMA * rough.r_major)


def _measure(
    pixels: Pixels,
    rough: Ellipse,
    limbus: Ellipse,
    clear: Levels | float = 1.0,
    shape_sigma: float = math.inf,
) -> Outline | None:
    """Place the edges in the red channel, in which a brown iris is palest."""
    scale = mean_radius(limbus)
    profiles = Profiles(pixels, rough, _RAYS, min(0.13 * scale / mean_radius(rough), 0.9), _STEPS)
    light = linear_light(green_and_red(profiles.values)[1])
    slopes = rise(light, max(1.5, 0.6 / profiles.pixels_per_step))
    # A reflection's edge is steeper than the pupil's, but starts from or leads to more light.
    relative = slopes / (light + quantile(light[:, -3:], 0.5) + 1e-4)
    first = _MIDDLE - _SEARCH
    peaks = relative[:, first : _MIDDLE + _SEARCH + 1].argmax(axis=1) + first
    at = profiles.starts + peaks[:, None]
    peaks += slopes.take(at + np.arange(-1, 2)).argmax(axis=1) - 1
    inner, outer = light.take(at - _BESIDE), light.take(at + _BESIDE)
    low = inner.mean(axis=1)
    contrast = np.maximum(outer.mean(axis=1) - low, 1e-6)
    typical = quantile(contrast, 0.5)
    clutter = (np.ptp(inner, axis=1) + np.ptp(outer, axis=1) / 2) / contrast
    glare = np.maximum(low - quantile(low, 0.3), 0) / typical
    doubt = (1 + (clutter / 0.4) ** 2) * (1 + (glare / 0.7) ** 2)
    doubt *= 1 + (np.log(contrast / typical) / 0.6) ** 4
    weights = np.minimum(quantile(doubt, 0.2) / doubt, 1) * profiles.in_image * clear
    points = profiles.points(refine_peaks(slopes, peaks))
    pupil = fit_outline(points, weights, rough, 0.0015 * scale, 0.02 * scale, shape_sigma)
    # Large scatter means glints or a pupil barely darker than the iris, and either misleads.
    pupil = replace(pupil, doubt=max(pupil.noise / (0.005 * scale), 1) ** 1.5)
    return pupil if pupil.support > _LEAST_SUPPORT and _fits(pupil.ellipse, limbus) else None


def _fits(pupil: Ellipse, limbus: Ellipse) -> bool:
    return 0.12 < pupil.r_major / limbus.r_major < 0.85 and pupil.r_minor > 0.45 * pupil.r_major
