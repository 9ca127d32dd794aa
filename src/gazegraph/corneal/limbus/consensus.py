"""The smooth closed curve that most edges agree with, among lids, lashes and reflections."""

from functools import cache

import numpy as np

from gazegraph.geometry.edges import Levels, Rays, refine_peaks
from gazegraph.geometry.ellipse import (
    directions,
    from_coefficients,
    least_squares_step,
    linearise,
    to_coefficients,
)
from gazegraph.messages.limbus import Ellipse

_TRIALS = 192
_RAYS_PER_TRIAL = 5
_DAMPING = np.array([1e-3, 1e-3, 1e-3, 0.05, 0.05])


def best_outline(
    rays: Rays, evidence: Levels, stiffness: float, anchoring: float = 0
) -> tuple[Ellipse, float]:
    """Return the ellipse along which the evidence is greatest, and its mean evidence.

    `evidence` has a value from 0 to 1 for each sample of the rays. A change of the rays' shape by
    a tenth of the radius must gain `stiffness`, and a move by as much `anchoring`.
    """
    count, steps = evidence.shape
    harmonics, fits = _trials(count)
    peaks = evidence.argmax(axis=1).astype(np.float32)
    coefficients = (fits @ peaks).reshape(_TRIALS, 5)
    curves = np.minimum(np.maximum(coefficients @ harmonics.T + 0.5, 1), steps - 2).astype(np.intp)
    starts = np.arange(count) * steps
    support = evidence.take(curves + starts) @ np.full(count, 1 / count, np.float32)
    price = np.array([0, anchoring, anchoring, stiffness, stiffness]) * (10 * rays.step) ** 2
    best = curves[np.argmax(support - coefficients**2 @ price)]
    nearby = evidence.take(best + starts + np.array([[-1], [0], [1]]))
    positions = refine_peaks(evidence, best + nearby.argmax(axis=0) - 1)
    strengths, points = nearby.max(axis=0), rays.points(positions)
    # Rays without evidence keep a little weight, which holds the curve where nothing shows.
    weights = (strengths / (strengths.max() + 1e-9)) ** 2 + 0.01
    fitted = to_coefficients(rays.ellipse)
    fitted[2:] *= rays.inner + rays.step * positions.mean()
    for _ in range(2):
        residuals, movement = linearise(fitted, points)
        fitted += least_squares_step(movement, residuals, weights, _DAMPING)
    return from_coefficients(fitted), float(strengths.mean())


@cache
def _trials(count: int) -> tuple[Levels, Levels]:
    """Return the harmonics that span near-elliptic curves, and their fits to subsets of the rays.

    The subsets are fixed, so all trials together are one product of matrices.
    """
    cos, sin = directions(count).T
    harmonics = np.column_stack([np.ones(count), cos, sin, cos**2 - sin**2, 2 * cos * sin])
    # Lids hide the top most often, and the bottom next.
    chance = 0.1 + cos**2 + 0.3 * np.maximum(sin, 0)
    random = np.random.RandomState(0)  # Its stream is the same in every NumPy.
    fits = np.zeros((_TRIALS, 5, count))
    for trial, fit in enumerate(fits):
        chosen = random.choice(count, _RAYS_PER_TRIAL, replace=False, p=chance / chance.sum())
        ridge = np.diag([0, 1e-3, 1e-3, 1, 1]) * (1.0 if trial % 3 == 0 else 0.01)
        rows = harmonics[chosen]
        fit[:, chosen] = np.linalg.solve(rows.T @ rows + ridge, rows.T)
    return harmonics.astype(np.float32), fits.reshape(-1, count).astype(np.float32)
