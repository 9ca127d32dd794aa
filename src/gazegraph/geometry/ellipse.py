"""Ellipses in images, and their robust fit to edge points.

The fit works on five coefficients (cx, cy, r, p, q): the outline is the unit circle stretched by
the matrix [[r + p, q], [q, r - p]] and moved to (cx, cy). Unlike axes and an angle, these stay
well behaved near a circle.
"""

import math
from functools import lru_cache

import cv2
import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.limbus import Ellipse

CENTRE, RADIUS, STRETCH = slice(0, 2), 2, slice(3, 5)
"""The places of (cx, cy), r and (p, q) among the coefficients."""
_TUKEY_SIGMAS = 4.0


def circle(cx: float, cy: float, radius: float) -> Ellipse:
    """Return a circle as an ellipse."""
    return Ellipse(float(cx), float(cy), float(radius), float(radius), 0.0)


def mean_radius(ellipse: Ellipse) -> float:
    """Return the mean of the semi-axes."""
    return (ellipse.r_major + ellipse.r_minor) / 2


def apart(first: Ellipse, second: Ellipse) -> float:
    """Return the distance between two centres."""
    return math.hypot(first.cx - second.cx, first.cy - second.cy)


def moved(ellipse: Ellipse, dx: float, dy: float, scale: float = 1.0) -> Ellipse:
    """Return the ellipse after each pixel (x, y) has become (scale x + dx, scale y + dy)."""
    centre = ellipse.cx * scale + dx, ellipse.cy * scale + dy
    return Ellipse(*centre, ellipse.r_major * scale, ellipse.r_minor * scale, ellipse.angle)


def to_coefficients(ellipse: Ellipse) -> Floats:
    """Return (cx, cy, r, p, q)."""
    stretch, turn = (ellipse.r_major - ellipse.r_minor) / 2, 2 * ellipse.angle
    shape = mean_radius(ellipse), stretch * math.cos(turn), stretch * math.sin(turn)
    return np.array([ellipse.cx, ellipse.cy, *shape])


def from_coefficients(coefficients: Floats) -> Ellipse:
    """Return the ellipse of (cx, cy, r, p, q), with its angle in [0, pi)."""
    cx, cy, r, p, q = coefficients.tolist()
    stretch = math.hypot(p, q)
    return Ellipse(cx, cy, r + stretch, r - stretch, math.atan2(q, p) / 2 % math.pi)


@lru_cache
def directions(count: int) -> Floats:
    """Return (count, 2) unit vectors evenly spaced from +x towards +y."""
    angles = np.arange(count) * (2 * np.pi / count)
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    vectors.flags.writeable = False
    return vectors


def outline(ellipse: Ellipse, around: Floats) -> Floats:
    """Return the (n, 2) points of the outline that belong to the unit vectors `around`.

    >>> outline(Ellipse(10, 20, 4, 2, 0), directions(4)).round(6).tolist()
    [[14.0, 20.0], [10.0, 22.0], [6.0, 20.0], [10.0, 18.0]]
    """
    cx, cy, r, p, q = to_coefficients(ellipse).tolist()
    return np.asarray(around @ np.array([[r + p, q], [q, r - p]]) + (cx, cy))


def linearise(coefficients: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Return how far (n, 2) points lie outside the outline, and how it moves towards them.

    The second result is the (n, 5) outward movement for a unit change of each coefficient.
    """
    cx, cy, r, p, q = coefficients.tolist()
    # Complex numbers halve the array operations, whose overhead is most of the cost.
    stretch, determinant = complex(p, q), r * r - p * p - q * q
    offsets = np.ascontiguousarray(points).view(complex)[:, 0] - complex(cx, cy)
    around = r * offsets - stretch * offsets.conj()
    reach = np.abs(around) + 1e-12
    around /= reach
    normals = r * around - stretch * around.conj()
    steepness = np.abs(normals)
    normals /= steepness
    movement, twice = np.empty((len(points), 5)), normals * around
    movement[:, 0], movement[:, 1] = normals.real, normals.imag
    movement[:, 2] = (normals * around.conj()).real
    movement[:, 3], movement[:, 4] = twice.real, twice.imag
    return (reach - determinant) / steepness, movement


def with_lobes(movement: Floats) -> Floats:
    """Add two columns to the movement from `linearise`, for a change with three lobes."""
    lobes = (movement[:, 3] + 1j * movement[:, 4]) ** 2 * (movement[:, 0] - 1j * movement[:, 1])
    return np.column_stack([movement, lobes.real, lobes.imag])


def distances(ellipse: Ellipse, points: Floats) -> Floats:
    """Return how many pixels outside the ellipse each of (n, 2) points lies, to first order."""
    return linearise(to_coefficients(ellipse), points)[0]


def tukey(residuals: Floats, sigma: float | Floats) -> Floats:
    """Return weights that fall from one to zero at four `sigma`."""
    return np.asarray(np.maximum(1 - (residuals / (_TUKEY_SIGMAS * sigma)) ** 2, 0) ** 2)


def least_squares_step(
    movement: Floats,
    residuals: Floats,
    weights: Floats,
    firmness: Floats,
    excess: Floats | float = 0,
) -> Floats:
    """Return the change that best removes the residuals, and with `firmness` each `excess`."""
    weighted = movement.T * weights
    normal = weighted @ movement
    normal.flat[:: len(normal) + 1] += firmness
    pull = weighted @ residuals - firmness * excess
    return np.asarray(cv2.solve(normal, pull[:, None], flags=cv2.DECOMP_CHOLESKY)[1][:, 0], float)


def fit_ellipse(
    points: Floats,
    start: Ellipse,
    sigma: float,
    weights: Floats | float = 1.0,
    *,
    reach: float = 0.0,
    roundness: float = 0.0,
) -> tuple[Ellipse, Floats]:
    """Fit an ellipse to (n, 2) points with noise `sigma`, passing over the outliers.

    `start` may be `reach` pixels off. `roundness` pulls towards a circle with the weight of that
    many points. Returns the ellipse and the weight that each point kept. With too few points the
    result stays near `start`, so judge it by those weights.
    """
    coefficients = to_coefficients(start)
    firmness = np.array([0, 0, 0, roundness, roundness]) + 1e-3
    scales = [s for s in (reach / 2, reach / 4, reach / 8) if s > sigma] + [sigma] * 3
    for scale in scales:
        residuals, movement = linearise(coefficients, points)
        kept = weights * tukey(residuals, scale)
        stretch = coefficients * (0, 0, 0, roundness > 0, roundness > 0)
        coefficients += least_squares_step(movement, residuals, kept, firmness, stretch)
    return from_coefficients(coefficients), kept
