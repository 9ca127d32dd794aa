"""The limbus to a fraction of a pixel, from a rough iris and its lids."""

from dataclasses import replace

import numpy as np

from gazegraph.arrays import Floats, Integers, Pixels
from gazegraph.corneal.anatomy import INDEX, MEAN
from gazegraph.corneal.eye_model import PUPIL_FORESHORTENING
from gazegraph.corneal.limbus.outline import Outline, fit_outline
from gazegraph.corneal.limbus.rough_iris import RoughIris
from gazegraph.geometry.edges import (
    GREEN,
    TINY,
    Levels,
    Profiles,
    linear_light,
    quantile,
    refine_peaks,
    rise,
)
from gazegraph.geometry.ellipse import (
    CENTRE,
    RADIUS,
    STRETCH,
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
_MIDDLE, _SEARCH = _STEPS // 2, 10
_INSIDE, _OUTSIDE = -np.arange(7, 12), np.arange(5, 12)
"""Samples from the edge."""
_BESIDE = np.concatenate([_INSIDE[1:-1], _OUTSIDE[2:]])
_SMOOTHING_SAMPLES, _SMOOTHING_PX = 2.5, 0.6
_AT_THE_LID, _CLEAR_OF_THE_LID = -0.1, 0.15
"""Radii inside a lid, between which an edge goes from counting for nothing to counting fully."""
_STRONG, _BEST = 0.88, 0.85
"""Quantiles of the edges' contrasts, and of their weights."""
_LENIENCE = 0.15
"""The power of its contrast by which a soft edge counts."""
_HALVING_CLUTTER = 0.15
_LEAST_NOISE, _MOST_NOISE = 0.003, 0.015
"""Shares of the radius."""
_SOFT_CLUTTER = 0.12
"""That of a sharp limbus is half of this, and that of a 20-pixel iris twice."""
_LEAST_SOFTNESS, _SOFT, _MOST_SOFTNESS = 0.05, 0.5, 4.05
_OVAL = MEAN[INDEX["limbus_oval"]]
_USUAL_STRETCH = 0.03
"""Radii. Most looks pass near the camera, but some are far from it."""
_MOST_SURPRISE = 0.2
"""Radii by which edges may change the network's outline."""
_SHAPE_SIGMA = 0.015
"""Radii by which the limbus's stretch differs from what a clear pupil implies."""
_EDGE_SIGMA, _EDGE_SIGMA_PER_SOFTNESS = 0.008, 0.005
# How many edges each expectation is worth at a softness of one.
_PUPIL_WEIGHT, _STRETCH_WEIGHT, _LOBE_WEIGHT, _LEAST_WEIGHT = 0.02, 2.0, 2.0, 0.005
# ``fitting/limbus_weights.py`` chooses these three.
CENTRE_WEIGHT, SIZE_WEIGHT = 0.1, 0.15
PLAIN_STRETCH = 0.07
"""Radii from a usual eye's stretch, beyond which the network's is believed."""
_LOBES = slice(STRETCH.stop, STRETCH.stop + 2)


class LimbusEdges:
    """Edges near a rough iris, weighted by how surely each divides iris from sclera."""

    def __init__(self, pixels: Pixels, rough: RoughIris, clear_pupil: Outline | None) -> None:
        self._expected, self._radius = (
            _expected(rough.ellipse, clear_pupil),
            mean_radius(rough.ellipse),
        )
        self._pupil, start = clear_pupil, from_coefficients(self._expected)
        self._profiles = Profiles(pixels, start, _RAYS, _REACH, _STEPS, GREEN)
        light = linear_light(self._profiles.values)
        slopes, peaks, points = self._steepest(light)
        at = self._profiles.starts + peaks[:, None]
        outside, inside = (light.take(at + side).mean(axis=1) for side in (_OUTSIDE, _INSIDE))
        contrast = np.maximum(outside - inside, 0)
        # Lashes, lid margins and reflections show as slopes beside the edge.
        steepness = np.maximum(slopes.take(at[:, 0]), TINY)
        clutter = np.abs(slopes.take(at + _BESIDE)).mean(axis=1) / steepness
        clearance = (rough.clearance(points) - _AT_THE_LID) / (_CLEAR_OF_THE_LID - _AT_THE_LID)
        shown = clearance.clip(0, 1) * self._profiles.in_image * (np.abs(peaks - _MIDDLE) < _SEARCH)
        strength = np.minimum(contrast / (quantile(contrast * shown, _STRONG) + TINY), 1)
        weights = _even(shown * strength / (1 + (clutter / _HALVING_CLUTTER) ** 2))
        shape_sigma = (_SHAPE_SIGMA if clear_pupil else _MOST_SURPRISE / 2) * self._radius
        noises = _LEAST_NOISE * self._radius, _MOST_NOISE * self._radius
        outline = fit_outline(points, weights, start, *noises, shape_sigma)
        self._lenient = shown * strength**_LENIENCE / (1 + clutter**2)
        # Blur raises the clutter too.
        usual_clutter = float(outline.weights @ clutter) / (outline.weights.sum() + TINY)
        self._softness = min(_LEAST_SOFTNESS + (usual_clutter / _SOFT_CLUTTER) ** 2, _MOST_SOFTNESS)
        # Shadows shift whole arcs of a soft edge, which their scatter does not show.
        self.outline = replace(outline, doubt=max(self._softness, 1))

    @property
    def is_sharp(self) -> bool:
        return self._softness < 1

    def _steepest(self, levels: Levels) -> tuple[Levels, Integers, Floats]:
        slopes = rise(
            levels, max(_SMOOTHING_SAMPLES, _SMOOTHING_PX / self._profiles.pixels_per_step)
        )
        first = _MIDDLE - _SEARCH
        peaks = slopes[:, first : _MIDDLE + _SEARCH + 1].argmax(axis=1) + first
        return slopes, peaks, self._profiles.points(refine_peaks(slopes, peaks))

    def ellipse(self) -> Ellipse:
        """Return the whole limbus, filling in what the lids hide.

        The softer the edges, the more it leans on the network, and on a clear pupil's shape.
        """
        (points, weights), radius, softness = self._evidence(), self._radius, self._softness
        expected = np.append(self._expected, (0, 0))
        coefficients, firmness = expected.copy(), np.full(len(expected), _LEAST_WEIGHT)
        blur = max(softness - _SOFT, 0)
        firmness[CENTRE] += CENTRE_WEIGHT * blur**2
        firmness[RADIUS] += SIZE_WEIGHT * blur**2
        # An oval on a curved cornea is not flat, and its lobes would pull an arc's centre aside.
        firmness[_LOBES] = _LOBE_WEIGHT * softness
        if self._pupil:
            expected[CENTRE] = self._pupil.ellipse.cx, self._pupil.ellipse.cy
            firmness[CENTRE] = _LEAST_WEIGHT + _PUPIL_WEIGHT * softness**2
        sigma = radius * (_EDGE_SIGMA + _EDGE_SIGMA_PER_SOFTNESS * softness)
        if self.is_sharp:
            coefficients[: STRETCH.stop] = to_coefficients(self.outline.ellipse)
        for _ in range(2):
            residuals, movement = linearise(coefficients[: STRETCH.stop], points)
            movement = with_lobes(movement)
            residuals -= movement[:, _LOBES] @ coefficients[_LOBES]
            surprise = coefficients - expected
            oddness = np.hypot(*surprise[STRETCH]) / (_USUAL_STRETCH * radius)
            firmness[STRETCH] = _STRETCH_WEIGHT * softness**2 / (1 + oddness**2)
            kept = weights * tukey(residuals, sigma)
            coefficients += least_squares_step(movement, residuals, kept, firmness, surprise)
        # One short arc can lead a fit far astray, which the network seldom is.
        fitted = coefficients[: STRETCH.stop]
        is_astray = np.abs(fitted - self._expected).max() > _MOST_SURPRISE * radius
        return from_coefficients(self._expected if is_astray else fitted)

    def _evidence(self) -> tuple[Floats, Floats]:
        points, weights = self.outline.points, self.outline.weights
        if self._softness <= _SOFT:
            return points, weights
        # Lids and shadows have blurred into every edge. More edges then beat purer ones, and
        # encoded values, in which resampling blurs, are less biased than linear light.
        share = self._softness**2 / (_SOFT + self._softness**2)
        *_, encoded = self._steepest(self._profiles.values)
        return points + share * (encoded - points), weights + share * (
            _even(self._lenient) - weights
        )


def _expected(rough: Ellipse, clear_pupil: Outline | None) -> Floats:
    """Return the network's coefficients, with a stretch that the pupil or a usual eye bears out."""
    expected = to_coefficients(rough)
    oval = np.array([_OVAL * expected[RADIUS], 0])
    if clear_pupil:
        seen = to_coefficients(clear_pupil.ellipse)
        enlargement = expected[RADIUS] / seen[RADIUS] / PUPIL_FORESHORTENING
        implied = oval + seen[STRETCH] * enlargement
        # Glints may leave a sharp, dark part of a pupil that has not its shape.
        if np.hypot(*(implied - expected[STRETCH])) < _MOST_SURPRISE * expected[RADIUS]:
            expected[STRETCH] = implied
    else:
        # The network sees an iris's width, but under the lids it only guesses the height.
        change = oval - expected[STRETCH]
        change /= 1 + (np.hypot(*change) / (PLAIN_STRETCH * expected[RADIUS])) ** 4
        expected[STRETCH] += change
        expected[RADIUS] -= change[0]
    return expected


def _even(weights: Floats | Levels) -> Floats:
    """Trim the end of each arc, where a lid begins to show, and scale the best weights to one."""
    wrapped = np.concatenate([weights[-1:], weights, weights[:1]]).astype(float)
    weights = np.minimum(weights, np.sqrt(wrapped[2:] * wrapped[:-2]))
    return np.asarray(np.minimum(weights / (quantile(weights, _BEST) + TINY), 1), float)
