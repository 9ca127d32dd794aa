"""The limbus to a fraction of a pixel, from a rough outline."""

from dataclasses import replace

import numpy as np

from gazegraph.arrays import Floats, Integers, Pixels
from gazegraph.corneal.anatomy import INDEX, MEAN
from gazegraph.corneal.eye_model import PUPIL_FORESHORTENING
from gazegraph.corneal.limbus.outline import Outline, fit_outline
from gazegraph.corneal.limbus.rough_outline import green_and_red
from gazegraph.geometry.edges import Levels, Profiles, linear_light, quantile, refine_peaks, rise
from gazegraph.geometry.ellipse import (
    directions,
    from_coefficients,
    least_squares_step,
    linearise,
    mean_radius,
    to_coefficients,
    tukey,
    with_lobes,
)
from gazegraph.messages.limbus import Ellipse

_RAYS, _STEPS, _REACH = 72, 49, 0.288
_MIDDLE, _SEARCH = _STEPS // 2, 9
_INSIDE, _OUTSIDE = -np.arange(7, 12), np.arange(5, 12)
_BESIDE = np.concatenate([_INSIDE[1:-1], _OUTSIDE[2:]])
_BELOW_UPPER_LID = 1 - np.clip(-directions(_RAYS)[:, 1] / 0.8, 0, 1) ** 2
_ABOVE_LOWER_LID = 1 - 0.4 * np.maximum(directions(_RAYS)[:, 1], 0) ** 4
_NOISE_RANGE = np.array([0.003, 0.015])
"""Shares of the radius."""
_SOFT_CLUTTER = 0.12
"""That of a sharp limbus is half of this, and that of a 20-pixel iris twice."""
_OVAL = MEAN[INDEX["limbus_oval"]]


class LimbusEdges:
    """Edges near a rough outline, weighted by how surely each divides iris from sclera."""

    def __init__(self, pixels: Pixels, rough: Ellipse) -> None:
        self._rough, self._radius = rough, mean_radius(rough)
        self._profiles = Profiles(pixels, rough, _RAYS, _REACH, _STEPS)
        self._green, red = green_and_red(self._profiles.values)
        light = linear_light(self._green)
        slopes, peaks, points = self._steepest(light)
        at = self._profiles.starts + peaks[:, None]
        steepness = np.maximum(slopes.take(at[:, 0]), 1e-6)
        outside = light.take(at + _OUTSIDE).mean(axis=1)
        contrast = np.maximum(outside - light.take(at + _INSIDE).mean(axis=1), 0)
        # Lashes, lid margins and reflections show as slopes beside the edge.
        clutter = np.abs(slopes.take(at + _BESIDE)).mean(axis=1) / steepness
        white = _white(self._green.take(at + _OUTSIDE), red.take(at + _OUTSIDE), contrast)
        strength = np.minimum(contrast / (quantile(contrast * white, 0.88) + 1e-6), 1)
        strength *= (np.abs(peaks - _MIDDLE) < _SEARCH) * self._profiles.in_image
        purity = white / (1 + (clutter / 0.15) ** 2)
        weights = _even(purity * strength * (0.3 + 0.7 * _BELOW_UPPER_LID))
        outline = fit_outline(points, weights, rough, *(_NOISE_RANGE * self._radius))
        self._lenient = strength**0.15 / (1 + clutter**2) * _BELOW_UPPER_LID * _ABOVE_LOWER_LID
        shares = outline.weights / (outline.weights.sum() + 1e-9)
        self.sclera = float(shares @ self._green.take(at[:, 0] + _OUTSIDE[2]))
        self.sideways = float(outline.weights @ directions(_RAYS)[:, 0] ** 2) / _RAYS
        """Up to a half, for the left and right arcs, which no lid can fake."""
        self.clutter = float(shares @ clutter)
        """Slope beside the edge over slope at it, which blur raises too."""
        self._softness = min(self.clutter / _SOFT_CLUTTER, 2) ** 2 + 0.05
        # Shadows shift whole arcs of a soft edge, which their scatter does not show.
        self.outline = replace(outline, doubt=max(self._softness, 1))

    def _steepest(self, levels: Levels) -> tuple[Levels, Integers, Floats]:
        slopes = rise(levels, max(2.5, 0.6 / self._profiles.pixels_per_step))
        first = _MIDDLE - _SEARCH
        peaks = slopes[:, first : _MIDDLE + _SEARCH + 1].argmax(axis=1) + first
        return slopes, peaks, self._profiles.points(refine_peaks(slopes, peaks))

    def ellipse(self, pupil: Outline | None) -> Ellipse:
        """Return the whole limbus, filling in what the lids hide from what eyes are like.

        The softer the edges, the more the shape leans on the pupil's, or on an average eye's.
        """
        points, weights, radius = self.outline.points, self.outline.weights, self._radius
        softness = self._softness
        if softness > 0.5:
            # Lids and shadows have blurred into every edge. More edges then beat purer ones, and
            # encoded values, in which resampling blurs, are less biased than linear light.
            share = softness**2 / (0.5 + softness**2)
            points = points + share * (self._steepest(self._green)[2] - points)
            weights = weights + share * (_even(self._lenient) - weights)
        coefficients = np.append(to_coefficients(self._rough), (0, 0))
        expected = np.array([*coefficients[:3], _OVAL * radius, 0, 0, 0])
        # An oval on a curved cornea is not flat, and its lobes would pull an arc's centre aside.
        firmness = np.array([1e-3, 1e-3, 1e-3, 0, 0, 2 * softness, 2 * softness])
        if pupil:
            *expected[:2], size, p, q = to_coefficients(pupil.ellipse)
            expected[3:5] += np.array([p, q]) * (radius / size / PUPIL_FORESHORTENING)
            firmness[:2] = 0.02 * softness**2
        for _ in range(2):
            residuals, movement = linearise(coefficients[:5], points)
            movement = with_lobes(movement)
            residuals -= movement[:, 5:] @ coefficients[5:]
            kept = weights * tukey(residuals, radius * (0.008 + softness / 300))
            surprise = coefficients - expected
            # Most looks pass near the camera, but some are far from it: a heavy tail.
            stretch = np.hypot(*surprise[3:5]) / (0.03 * radius)
            firmness[3:5] = 1.5 * softness**2 / (1 + stretch**2)
            coefficients += least_squares_step(movement, residuals, kept, firmness, surprise)
        return from_coefficients(coefficients[:5])


def _white(green: Levels, red: Levels, contrast: Levels) -> Levels:
    """Return one for rays that end on sclera, which is less red than lids under any light."""
    redness = np.log((red + 8) / (green + 8)).mean(axis=1)
    sclera = quantile(redness[contrast >= quantile(contrast, 0.7)], 0.3)
    spread = max(0.3 * (quantile(redness, 0.85) - sclera), 0.03)
    return np.asarray(np.exp(-0.5 * (np.maximum(redness - sclera, 0) / spread) ** 2))


def _even(weights: Floats | Levels) -> Floats:
    """Trim the end of each arc, where a lid begins to show, and scale the best weights to one."""
    wrapped = np.concatenate([weights[-1:], weights, weights[:1]]).astype(float)
    weights = np.minimum(weights, np.sqrt(wrapped[2:] * wrapped[:-2]))
    return np.asarray(np.minimum(weights / (quantile(weights, 0.85) + 1e-12), 1), float)
