"""The smooth closed curve that most edges agree with, among lids, lashes and reflections."""

from functools import cache

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.edges import Levels, Rays, refine_peaks
from gazegraph.corneal.ellipse import directions

_TRIALS = 192
_RAYS_PER_TRIAL = 5


def follow_outline(
    rays: Rays, evidence: Levels, stiffness: float, anchoring: float = 0
) -> tuple[Floats, Floats]:
    """Return an edge point on each ray, and its evidence, along the best near-elliptic curve.

    `evidence` has a value from 0 to 1 for each sample of the rays. A change of shape by a tenth of
    the radius must gain `stiffness` in mean evidence, and a move by as much `anchoring`.
    """
    count, steps = evidence.shape
    harmonics, fits = _trials(count)
    peaks = refine_peaks(evidence, evidence.argmax(axis=1)).astype(np.float32)
    coefficients = (fits @ peaks).reshape(_TRIALS, 5)
    curves = np.clip(coefficients @ harmonics.T + 0.5, 1, steps - 2).astype(np.intp)
    starts = np.arange(count) * steps
    support = evidence.take(curves + starts).mean(axis=1)
    price = np.array([0, anchoring, anchoring, stiffness, stiffness]) * (10 * rays.step) ** 2
    best = curves[np.argmax(support - coefficients**2 @ price)]
    nearby = evidence.take(best + starts + np.array([[-1], [0], [1]]))
    positions = refine_peaks(evidence, best + nearby.argmax(axis=0) - 1)
    return rays.points(positions), nearby.max(axis=0).astype(float)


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
