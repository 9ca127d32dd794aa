"""The pupil inside a known limbus, among the reflections on the cornea."""

from dataclasses import replace

import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.consensus import best_outline
from gazegraph.corneal.edges import Profiles, Rays, linear_light, quantile, refine_peaks, rise
from gazegraph.corneal.ellipse import apart, mean_radius
from gazegraph.corneal.outline import Outline, fit_outline
from gazegraph.corneal.sketch import Sketch, green_and_red
from gazegraph.messages.limbus import Ellipse

_RAYS, _STEPS = 48, 29
_MIDDLE, _SEARCH = _STEPS // 2, 6
_BESIDE = np.arange(3, 7)
_OFF_CENTRE = 0.13
_LEAST_CONTRAST = 4
_LEAST_SUPPORT = 0.35


def find_pupil(pixels: Pixels, sketch: Sketch, limbus: Ellipse) -> Outline | None:
    """Return the pupil, or None if it cannot be told from the iris.

    It is sought in the red channel, in which a brown iris is palest.
    """
    rough = _rough_pupil(sketch, limbus)
    if rough and apart(rough, limbus) > _OFF_CENTRE * limbus.r_major:
        rough = _rough_pupil(sketch, replace(limbus, cx=rough.cx, cy=rough.cy))
    if rough is None or not _fits(rough, limbus):
        return None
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
    weights = np.minimum(quantile(doubt, 0.2) / doubt, 1) * profiles.in_image
    points = profiles.points(refine_peaks(slopes, peaks))
    pupil = fit_outline(points, weights, rough, 0.0015 * scale, 0.02 * scale)
    # Large scatter means glints or a pupil barely darker than the iris, and either misleads.
    pupil = replace(pupil, doubt=max(pupil.noise / (0.005 * scale), 1) ** 1.5)
    return pupil if pupil.support > _LEAST_SUPPORT and _fits(pupil.ellipse, limbus) else None


def _rough_pupil(sketch: Sketch, limbus: Ellipse) -> Ellipse | None:
    iris = sketch.from_image(limbus)
    rays = Rays(iris, 32, 0.04, 0.84, 25)
    _, red = green_and_red(rays.sample(sketch.pixels))
    dark, pale = quantile(red[:, :8], 0.2), quantile(red[:, 19:], 0.5)
    if pale - dark < _LEAST_CONTRAST:
        return None
    levels = np.clip((red - dark) / (pale - dark), 0, 1)
    evidence = np.maximum(rise(levels, 0.8), 0) * (1.1 - levels)
    return sketch.to_image(best_outline(rays, evidence / (evidence + 0.1), 0.05)[0])


def _fits(pupil: Ellipse, limbus: Ellipse) -> bool:
    return 0.12 < pupil.r_major / limbus.r_major < 0.85 and pupil.r_minor > 0.45 * pupil.r_major
