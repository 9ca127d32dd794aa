"""The limbus as Chong et al. find it: Hough candidates, their Eq. 1, then a particle filter."""

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.corneal.eye_model import Complex
from gazegraph.corneal.limbus.measurement import Sighting
from gazegraph.corneal.limbus.outline import Outline
from gazegraph.corneal.limbus.pupil import find_pupil
from gazegraph.corneal.limbus.rough_outline import Sketch
from gazegraph.corneal.paper_gaze import CORNEA_RADIUS_MM, LIMBUS_RADIUS_MM
from gazegraph.geometry.edges import Levels, grey, shrink
from gazegraph.geometry.ellipse import (
    directions,
    from_coefficients,
    moved,
    outline,
    to_coefficients,
)
from gazegraph.messages.limbus import Ellipse

_RADIUS = 40
"""Pixels. Images are scaled to it, so that the paper's sizes in pixels serve any camera."""
_LONG_RADII = _RADIUS + np.arange(-6, 7, 2)
_TILTS = [
    0j,
    *(
        np.tan(np.radians(tau / 2)) * np.exp(1j * np.pi * k / n)
        for tau, n in ((22, 4), (34, 6), (44, 8))
        for k in range(n)
    ),
]
"""Half the paper's angle tau, as a tangent, in the direction of its angle phi."""
_CANDIDATES = 12
_PARTICLES = 200
_SPREADS = np.array([1.0, 1.0, 0.5, 0.035, 0.035])
_ANNEALING = 3.0, 1.5, 0.8, 0.4
_TEMPERATURE = 0.02
_DARKNESS_WEIGHT, _EDGE_WEIGHT, _NEAR_EDGE = 0.25, 1.0, 1.5
"""A, B and delta of Eq. 1."""
_LEAST_SCORE = 0.85
_LIMBUS_TO_CORNEA = np.sqrt((CORNEA_RADIUS_MM / LIMBUS_RADIUS_MM) ** 2 - 1)
_AROUND = directions(64) @ np.array([1, 1j])


class PaperFinder:
    """A pose is the cornea's centre (x, y), the limbus's radius, which gives distance, and tilt."""

    def __init__(self) -> None:
        self._random = np.random.RandomState(0)

    def expected_radius(self, limbus_radius: float) -> float:
        return LIMBUS_RADIUS_MM / 1000

    def find(
        self, pixels: Pixels, radius: float, previous: Ellipse | None = None
    ) -> Sighting | None:
        small, scale = shrink(grey(pixels), radius / _RADIUS)
        evidence, corner = _Evidence(small), (scale - 1) / 2
        score = 0.0
        if previous:
            pose, score = self._filter(
                evidence, _pose(moved(previous, -corner / scale, -corner / scale, 1 / scale))
            )
        if not previous or score < _LEAST_SCORE:
            candidates = evidence.hough()
            evidence.set_iris(candidates[0])
            pose, score = self._filter(evidence, candidates[evidence.scores(candidates).argmax()])
        if score < _LEAST_SCORE:
            return None
        ellipse = moved(_ellipse(pose), corner, corner, scale)
        limbus = Outline(ellipse, outline(ellipse, directions(16)), np.ones(16), scale / 2)
        return Sighting(
            ellipse, limbus, find_pupil(pixels, Sketch(pixels, ellipse), ellipse), score
        )

    def _filter(self, evidence: "_Evidence", pose: Floats) -> tuple[Floats, float]:
        """Spread, weigh and resample particles, more narrowly each time; return their mean."""
        evidence.set_iris(pose)
        particles = np.tile(pose, (_PARTICLES, 1))
        for spread in _ANNEALING:
            steps = self._random.normal(size=particles.shape) * _SPREADS * spread
            # The eye turns about a point behind the cornea, which keeps the limbus nearly still.
            before = _coefficients(particles)[0]
            particles[:, 2:] += steps[:, 2:]
            particles[:, 2] = particles[:, 2].clip(_LONG_RADII[0], _LONG_RADII[-1])
            drift = _coefficients(particles)[0] - before
            particles[:, :2] += steps[:, :2] - np.column_stack([drift.real, drift.imag])
            scores = evidence.scores(particles)
            weights = np.exp((scores - scores.max()) / _TEMPERATURE)
            particles = particles[
                self._random.choice(_PARTICLES, _PARTICLES, p=weights / weights.sum())
            ]
        # Mirrored tilts give one ellipse, so it is ellipses that are averaged.
        centre, radius, stretch = (part.mean() for part in _coefficients(particles))
        mean = np.array([centre.real, centre.imag, radius.real, stretch.real, stretch.imag])
        return _pose(from_coefficients(mean)), float(scores.max())


class _Evidence:
    def __init__(self, levels: Pixels) -> None:
        self._levels = np.asarray(cv2.medianBlur(levels, 5), np.uint8)
        dx, dy = (cv2.Sobel(self._levels, cv2.CV_16S, *order) for order in ((1, 0), (0, 1)))
        strong = float(np.quantile(np.hypot(dx, dy), 0.85)) + 8
        edges = cv2.Canny(dx, dy, strong / 2, strong, L2gradient=True)
        self._to_edge = np.asarray(cv2.distanceTransform(255 - edges, cv2.DIST_L2, 3), np.float32)
        y, x = np.nonzero(edges)
        gradient = dx[y, x] + 1j * dy[y, x]
        self._edges, self._normals = x + 1j * y, gradient / np.abs(gradient)
        self._iris = 0.0

    def hough(self) -> Floats:
        """Let each edge vote, for every shape, for the centre that lies against its gradient."""
        height, width = self._levels.shape
        found = []
        for major in _LONG_RADII:
            for tilt in _TILTS:
                radius = major / (1 + abs(tilt) ** 2)
                stretch = -radius * tilt**2
                around = radius * self._normals + stretch * self._normals.conj()
                centres = self._edges - (radius * around + stretch * around.conj()) / np.abs(around)
                x, y = (centres.real / 2).astype(int), (centres.imag / 2).astype(int)
                inside = (x >= 0) & (y >= 0) & (x < width // 2) & (y < height // 2)
                votes = np.bincount((y * (width // 2) + x)[inside], minlength=width * height // 4)
                grid = votes[: height // 2 * (width // 2)].reshape(height // 2, -1).astype("f4")
                _, most, _, (cx, cy) = cv2.minMaxLoc(cv2.GaussianBlur(grid, (3, 3), 0))
                coefficients = np.array(
                    [2 * cx + 1, 2 * cy + 1, radius, stretch.real, stretch.imag]
                )
                found.append((most, coefficients))
        found.sort(key=lambda entry: -entry[0])
        return np.array([_pose(from_coefficients(c)) for _, c in found[:_CANDIDATES]])

    def set_iris(self, pose: Floats) -> None:
        """Set N of Eq. 1 between the levels of the iris and of its surroundings."""
        inside, outside = (self._at(self._levels, pose[None], share) for share in (0.85, 1.15))
        self._iris = (np.median(inside) + np.quantile(outside, 0.7)) / 2

    def scores(self, poses: Floats) -> Floats:
        """Eq. 1: dark pixels inside against those outside, plus edges near the outline."""
        inside, outside = (
            (self._at(self._levels, poses, share) < self._iris).mean(axis=1)
            for share in (0.92, 1.08)
        )
        near = np.maximum(1 - self._at(self._to_edge, poses, 1) / (2 * _NEAR_EDGE), 0).mean(axis=1)
        return np.asarray(_DARKNESS_WEIGHT * inside / (outside + 0.5) + _EDGE_WEIGHT * near, float)

    @staticmethod
    def _at(image: Pixels | Levels, poses: Floats, share: float) -> Floats:
        centre, radius, stretch = (part[:, None] for part in _coefficients(poses))
        points = centre + share * (radius * _AROUND + stretch * _AROUND.conj())
        x, y = points.real.astype("f4"), points.imag.astype("f4")
        return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _coefficients(poses: Floats) -> tuple[Complex, Complex, Complex]:
    """Project poses: the limbus's centre, mean radius and stretch."""
    tilt = poses[:, 3] + 1j * poses[:, 4]
    radius = poses[:, 2] / (1 + tilt * tilt.conj())
    centre = poses[:, 0] + 1j * poses[:, 1] + 2 * _LIMBUS_TO_CORNEA * radius * tilt
    return centre, radius, -radius * tilt**2


def _ellipse(pose: Floats) -> Ellipse:
    (centre,), (radius,), (stretch,) = _coefficients(pose[None])
    return from_coefficients(
        np.array([centre.real, centre.imag, radius.real, stretch.real, stretch.imag])
    )


def _pose(ellipse: Ellipse) -> Floats:
    cx, cy, radius, p, q = to_coefficients(ellipse)
    tilt = np.sqrt(-complex(p, q) / radius)
    cornea = complex(cx, cy) - 2 * _LIMBUS_TO_CORNEA * radius * tilt
    return np.array([cornea.real, cornea.imag, ellipse.r_major, tilt.real, tilt.imag])
