"""A cubic that bends only as far as the points justify, and the points that were missed."""

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.mapping.base import Complexes, is_collinear, spread
from gazegraph.mapping.terms import design

POWERS = [(i, degree - i) for degree in range(4) for i in range(degree, -1, -1)]
_LINEAR = 3
_PRIOR_WIDTHS = np.array([1, 1, 1, 0.5, 0.5, 0.5, 0.5])
_RIDGES = np.logspace(-4, 3, 29)[:, None]
_SMALLEST_MISS = 0.12
"""As a share of the targets' spread: about 1.5 degrees on a desktop screen."""
_MISS_SIGMAS = 4.0
_FEWEST_KEPT = 4


def fit_cubic(places: Complexes, targets: Complexes) -> Complexes:
    """Return the coefficients of `POWERS` for places with a spread of about one.

    The non-linear terms get a ridge. Rather than pick one weight for it, which nine points cannot
    do reliably, the fits for all weights are averaged by their marginal likelihood.
    """
    terms = design(POWERS, places)
    linear, bends = terms[:, :_LINEAR], terms[:, _LINEAR:] * _PRIOR_WIDTHS
    inverse = np.linalg.pinv(linear)
    left = targets - linear @ (inverse @ targets)
    axes, gains, directions = np.linalg.svd(bends - linear @ (inverse @ bends), full_matrices=False)
    along, variances = axes.T @ left, 1 + gains**2 / _RIDGES
    misfit = np.vdot(left, left).real - (np.abs(along) ** 2 * (1 - 1 / variances)).sum(axis=1)
    freedom = len(places) - _LINEAR
    evidence = -np.log(variances).sum(axis=1) - freedom * np.log(np.maximum(misfit, 1e-300))
    beliefs = np.exp(evidence - evidence.max())
    bend = directions.T @ (beliefs @ (gains / (gains**2 + _RIDGES)) / beliefs.sum() * along)
    return np.concatenate([inverse @ (targets - bends @ bend), bend * _PRIOR_WIDTHS])


def find_looked_at(places: Complexes, targets: Complexes) -> Mask:
    """Say which targets the person looked at; up to a third may have been missed.

    The suspects are first set aside together, so that two misses cannot vouch for each other, and
    then let back in as the cubic through the others predicts them.
    """
    kept = np.ones(len(places), bool)
    while kept.sum() > max(np.ceil(2 * len(places) / 3), _FEWEST_KEPT):
        worst = np.flatnonzero(kept)[_strain(places[kept], targets[kept]).argmax()]
        kept[worst] = False
        if is_collinear(targets[kept]):
            kept[worst] = True
            break
    terms = design(POWERS, places)
    while not kept.all():
        errors = np.abs(terms @ fit_cubic(places[kept], targets[kept]) - targets)
        noise = np.sqrt((errors[kept] ** 2).sum() / (kept.sum() - _LINEAR))
        # Far from the others, a prediction is less sure.
        leverage = ((terms[:, :_LINEAR] @ np.linalg.pinv(terms[kept, :_LINEAR])) ** 2).sum(axis=1)
        limit = max(_MISS_SIGMAS * noise, _SMALLEST_MISS * spread(targets)) * np.sqrt(1 + leverage)
        cleared = ~kept & (errors < limit)
        if not cleared.any():
            break
        kept |= cleared
    return kept


def _strain(places: Complexes, targets: Complexes) -> Floats:
    """Return by how much leaving out each point would lower an affine fit's squared error.

    The places are fitted to the targets, since a miss is an error in the place.
    """
    basis, _ = np.linalg.qr(design(POWERS[:_LINEAR], targets - targets.mean()))
    residuals = places - basis @ (basis.T @ places)
    return np.asarray(np.abs(residuals) ** 2 / np.maximum(1 - (basis**2).sum(axis=1), 1e-6))
