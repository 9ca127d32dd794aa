"""What anchors say about a field, when nobody knows which of them are wrong.

Each hypothesis is a Gaussian of the prior, a scatter of the right anchors, and a verdict on every
anchor so far. An anchor splits each hypothesis in two, and the likelier are kept.
"""

from collections.abc import Sequence

import numpy as np

from gazegraph.arrays import Floats, Integers
from gazegraph.recalibration.distortion import SIZE, Mixture, basis
from gazegraph.recalibration.evidence import Match
from gazegraph.recalibration.steps import Steps

_HYPOTHESES = 192
_SCATTERS = {0.3: 0.25, 0.55: 0.6, 0.9: 0.15}
"""Degrees per axis by which right anchors miss, each with its probability."""
_SHARED_SCATTER = 0.4
"""The share of that variance which anchors at one place have in common."""
_PRIOR_RIGHT, _PRIOR_WRONG = 6, 2
"""The application's record is taken to start with this many right and wrong anchors."""
_NEIGHBOUR_DEGREES = 3.5
_TEMPER = 0.6
_NEGLIGIBLE = 1e-9
_LOCAL_DEGREES, _LOCAL_REACH_DEGREES = 0.2, 3.0
_DRIFT_DEGREES_PER_ROOT_SECOND = 0.012
_GOLDEN = (5**0.5 - 1) / 2


def weigh_matches(
    belief: Mixture, matches: Sequence[Match], size: Floats, now: float
) -> Steps[tuple[Mixture, Floats]]:
    """Return the belief about the field at `now`, and the log evidence of each leading part."""
    if not matches:
        return belief, np.zeros(1)
    reported = np.array([match.reported for match in matches])
    misses = (np.array([match.believed for match in matches]) - reported) * size
    ages = np.abs(now - np.array([match.end for match in matches]))
    # Neighbouring anchors share the tracker's local error, which no cubic follows.
    apart = np.square((reported[:, None] - reported) * size / _LOCAL_REACH_DEGREES).sum(2)
    extras = _LOCAL_DEGREES**2 * (np.exp(-apart / 2).sum(1) - 1)
    extras += _DRIFT_DEGREES_PER_ROOT_SECOND**2 * ages
    yield

    weights = np.outer(belief.weights, list(_SCATTERS.values())).ravel()
    chosen, weights = _thin(weights, 0)
    parents, levels = np.divmod(chosen, len(_SCATTERS))
    means, covariances = belief.means[parents], belief.covariances[parents]
    variances, right = np.square(list(_SCATTERS))[levels], np.full(len(chosen), _PRIOR_RIGHT)
    evidence = [0.0]
    for index, terms in enumerate(basis(reported)):
        yield
        # A Kalman update of every hypothesis, kept by the children that find the anchor right.
        design = np.kron(np.eye(2), terms).T
        cross = (covariances.reshape(-1, SIZE) @ design).reshape(-1, SIZE, 2)
        (xx, xy), (_, yy) = (design.T @ cross).transpose(1, 2, 0)
        noise = variances * (_SHARED_SCATTER + (1 - _SHARED_SCATTER) / matches[index].count)
        xx, yy = xx + noise + extras[index], yy + noise + extras[index]
        determinants = xx * yy - xy * xy
        inverses = (np.array([[yy, -xy], [-xy, xx]]) / determinants).transpose(2, 0, 1)
        surprises = misses[index] - means @ design
        pulls = inverses @ surprises[..., None]
        fits = np.exp(-(surprises * pulls[..., 0]).sum(1) / 2) / (2 * np.pi * np.sqrt(determinants))
        trust = right / (_PRIOR_RIGHT + _PRIOR_WRONG + index)
        children = (weights * [(1 - trust) * _stray_density(surprises, size), trust * fits]).ravel()
        evidence.append(evidence[-1] + np.log(children.sum()))
        chosen, kept_weights = _thin(children, index + 1)
        verdicts, parents = np.divmod(chosen, len(weights))
        weights, variances, right = kept_weights, variances[parents], right[parents] + verdicts
        yield
        cross = cross[parents] * verdicts[:, None, None]
        means = means[parents] + (cross @ pulls[parents])[..., 0]
        covariances = covariances[parents]
        covariances -= cross @ inverses[parents] @ cross.transpose(0, 2, 1).copy()
    return Mixture(weights, means, covariances), np.array(evidence)


def _stray_density(misses: Floats, size: Floats) -> Floats:
    """A wrong anchor names a neighbour of what was looked at, or anything on the screen."""
    squares = np.square(misses).sum(1) / _NEIGHBOUR_DEGREES**2
    neighbour = 2 * squares / (1 + squares**2) ** 2 / (np.pi * _NEIGHBOUR_DEGREES**2)
    return np.asarray((neighbour + 1 / size.prod()) / 2)


def _thin(weights: Floats, turn: int) -> tuple[Integers, Floats]:
    """Keep the heavy hypotheses, and an unbiased sample of the light ones.

    Sampling by a root of the weight spares more outsiders, which later anchors may prove right.
    """
    weights = weights / weights.sum()
    claims = np.where(weights > _NEGLIGIBLE, weights**_TEMPER, 0)
    if np.count_nonzero(claims) <= _HYPOTHESES:
        return np.flatnonzero(claims), weights[claims > 0]
    tails = np.cumsum(np.sort(claims))[-_HYPOTHESES:]
    chances = np.minimum(claims / (tails / np.arange(1, _HYPOTHESES + 1)).min(), 1)
    # Systematic sampling, whose offset moves on by the golden ratio in place of a random number.
    marks = np.floor(np.cumsum(chances) + (turn + 1) * _GOLDEN % 1)
    chosen = np.flatnonzero(np.diff(marks, prepend=0))
    return chosen, weights[chosen] / chances[chosen]
