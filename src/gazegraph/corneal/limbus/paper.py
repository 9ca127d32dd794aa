"""The limbus as Chong et al. find it: Hough candidates, their Eq. 1, then a particle filter.

A particle is an ellipse's five coefficients, which stand one to one for the paper's corneal centre,
distance and two angles, up to the sign of the tilt.
"""

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.corneal.anatomy import MILLIMETRE
from gazegraph.corneal.eye_model import Complex
from gazegraph.corneal.limbus.hough import hough_ellipses
from gazegraph.corneal.limbus.lids import WIDE_OPEN
from gazegraph.corneal.limbus.outline import Iris, Outline
from gazegraph.corneal.limbus.pupil import find_pupil
from gazegraph.corneal.paper_gaze import LIMBUS_RADIUS_MM
from gazegraph.geometry.edges import GREEN, Profiles, linear_light, quantile, refine_peaks, rise
from gazegraph.geometry.ellipse import (
    RADIUS,
    directions,
    from_coefficients,
    outline,
    to_coefficients,
)
from gazegraph.geometry.patches import grey
from gazegraph.messages.limbus import Ellipse

_PARTICLES = 200
_FIRST_SPREAD = np.array([0.04, 0.04, 0.02, 0.025, 0.025])
_DELTAS = [np.geomspace(0.08, 0.02, 6), np.geomspace(0.03, 0.008, 12)]
"""Eq. 1's delta in each round, in radii. The edges are sought anew between the two series."""
_TEMPERATURE = 0.015
_DARKNESS_PER_DELTA = 4.0
"""Eq. 1's A, where B is one. Darkness finds the iris, but takes in the lashes above it."""
_INSIDE, _OUTSIDE = 0.92, 1.08
_RAYS, _STEPS, _REACH, _SMOOTHING = 96, 41, 0.2, 2.5
_WEAKEST_EDGE, _FAINTEST_EDGE = 0.45, 2e-4
"""As a share of the strong ones, and in linear light. Lids and lashes give weaker edges."""
_STRONG_EDGE, _SCLERA = 0.8, 0.7
"""Quantiles of the edges' slopes, and of the levels round the iris."""
_LEAST_SCORE = 0.22
_SIZE_RANGE = 0.25
_OUTLINE_POINTS = 16
_AROUND = directions(48) @ np.array([1, 1j])


class PaperFinder:
    def __init__(self) -> None:
        self._random = np.random.RandomState(0)  # Its stream is the same in every NumPy.

    def expected_radius(self, limbus_radius: float) -> float:
        return LIMBUS_RADIUS_MM * MILLIMETRE

    def find(self, pixels: Pixels, radius: float, previous: Ellipse | None = None) -> Iris | None:
        levels = grey(pixels)
        score = 0.0
        if previous:
            score, best = self._filter(levels, to_coefficients(previous), radius)
        if score < _LEAST_SCORE:
            # A still has no frames before it, so the filter starts from the best at each tilt.
            starts = [_best_of(levels, group) for group in hough_ellipses(levels, radius)]
            results = [self._filter(levels, start, radius) for start in starts]
            score, best = max(results, key=lambda result: result[0])
        if score < _LEAST_SCORE:
            return None
        ellipse = from_coefficients(best)
        points, noise = outline(ellipse, directions(_OUTLINE_POINTS)), _DELTAS[-1][-1] * radius
        limbus = Outline(ellipse, points, np.ones(len(points)), noise)
        return Iris(ellipse, limbus, find_pupil(pixels, ellipse), WIDE_OPEN)

    def _filter(self, levels: Pixels, mean: Floats, radius: float) -> tuple[float, Floats]:
        """Draw particles as the last ones lay, and weigh them, with an ever smaller delta."""
        spread = np.diag(_FIRST_SPREAD * radius)
        for deltas in _DELTAS:
            evidence, covariance = _Evidence(levels, mean), spread**2
            for delta in deltas * radius:
                steps = self._random.normal(size=(_PARTICLES, len(mean)))
                particles = mean + steps @ np.linalg.cholesky(covariance).T
                scores = evidence.scores(particles, delta)
                weights = np.exp((scores - scores.max()) / _TEMPERATURE)
                weights /= weights.sum()
                moves = particles - mean
                mean, covariance = weights @ particles, covariance / 3 + (moves.T * weights) @ moves
            if abs(mean[RADIUS] / radius - 1) > _SIZE_RANGE:
                return 0.0, mean
            spread /= 2
        return float(scores.max()), mean


def _best_of(levels: Pixels, candidates: Floats) -> Floats:
    delta = _DELTAS[0][0] * candidates[0, RADIUS]
    scores = [_Evidence(levels, one).scores(one[None], delta)[0] for one in candidates]
    return np.asarray(candidates[np.argmax(scores)])


class _Evidence:
    """Eq. 1's edge points E near an ellipse, and its level N between iris and surroundings."""

    def __init__(self, levels: Pixels, near: Floats) -> None:
        profiles = Profiles(levels, from_coefficients(near), _RAYS, _REACH, _STEPS, GREEN)
        slopes = rise(linear_light(profiles.values), _SMOOTHING)
        steepness = slopes.max(axis=1)
        is_edge = steepness > max(_WEAKEST_EDGE * quantile(steepness, _STRONG_EDGE), _FAINTEST_EDGE)
        points = profiles.points(refine_peaks(slopes, slopes.argmax(axis=1)))
        self._levels, self._edges = levels, points[is_edge] @ np.array([1, 1j])
        self._radius = near[RADIUS]
        inner, *_, outer = profiles.values.T
        self._iris = (quantile(inner, 0.5) + quantile(outer, _SCLERA)) / 2

    def scores(self, particles: Floats, delta: float) -> Floats:
        """Eq. 1: dark pixels inside against those outside, plus edges near the outline."""
        x, y, radius, p, q = particles.T[..., None]
        centre, stretch = x + 1j * y, p + 1j * q
        spokes = radius * _AROUND + stretch * _AROUND.conj()
        inside, outside = (self._dark(centre + share * spokes) for share in (_INSIDE, _OUTSIDE))
        offsets = self._edges - centre
        reach = np.abs(radius * offsets - stretch * offsets.conj())
        distances = (reach - radius**2 + np.abs(stretch) ** 2) / radius
        # A count that fades out towards delta leaves the particles no flat ground.
        near = np.maximum(1 - (distances / delta) ** 2, 0).sum(axis=1) / _RAYS
        darkness = inside / (outside + 0.5)
        return np.asarray(_DARKNESS_PER_DELTA * delta / self._radius * darkness + near)

    def _dark(self, points: Complex) -> Floats:
        x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
        levels = cv2.remap(self._levels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray((levels < self._iris).mean(axis=1))
