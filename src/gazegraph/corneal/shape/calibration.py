"""Each eye's traits from a few looks at known points, checked on looks left out of the fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats, Integers, Mask, angle_between
from gazegraph.corneal.anatomy import MEAN, SPREAD, Belief, Traits
from gazegraph.corneal.reflection import mirror
from gazegraph.corneal.shape.cue import METHODS
from gazegraph.corneal.shape.model_fit import Explanation, ModelFit
from gazegraph.corneal.shape.observation import Observation

_FEWEST_TO_CHECK = 3
_MOST_FOLDS = 8
_LARGEST_REJECTED_SHARE = 0.4
_OUTLIER = math.radians(3)
_GOOD_QUANTILE, _OUTLIER_IN_GOOD = 0.25, 2
_ODDEST_TRAIT = 7
"""In standard deviations of the population."""
_TRUSTED = {"default": math.radians(3), "paper": math.radians(20)}


@dataclass(frozen=True, eq=False)
class FittedEye:
    """One eye's traits, each look's leave-one-out error, and whether the look was kept."""

    belief: Belief
    errors: Floats
    kept: Mask
    disagreement: str
    """Why the looks do not fit together; empty if they do."""
    oddity: str
    """Why the fit is no eye's; empty if it is. Points all off in one way show only here."""


def fit_eye(observations: Sequence[Observation], method: str) -> FittedEye:
    """Fit one eye to its labelled observations."""
    belief, errors, kept = _Eye(METHODS[method], observations).calibrate()
    error, disagreement, oddity = errors[kept].mean(), "", ""
    oddness = np.abs(belief.mean - MEAN) / SPREAD
    if len(observations) >= _FEWEST_TO_CHECK and not error <= _TRUSTED[method]:
        disagreement = f"the points disagree by {math.degrees(error):.1f} degrees"
    if method == "default" and not oddness.max() <= _ODDEST_TRAIT:
        oddity = f"the points imply a {Traits._fields[oddness.argmax()]} that no eye has"
    return FittedEye(belief, errors, kept, disagreement, oddity)


class _Eye:
    def __init__(self, method: ModelFit, observations: Sequence[Observation]) -> None:
        self._method, self._observations = method, np.array(observations, object)
        self._prior = method.prior(observations[0].view.limbus_radius)

    def calibrate(self) -> tuple[Belief, Floats, Mask]:
        """Leave out the worst looks while they stand out, and enough others remain."""
        count = len(self._observations)
        fewest = max(_FEWEST_TO_CHECK, math.ceil((1 - _LARGEST_REJECTED_SHARE) * count))
        kept, errors = np.ones(count, bool), np.zeros(count)
        while True:
            indices = np.flatnonzero(kept)
            for fold in range(min(len(indices), _MOST_FOLDS)):
                held_out = indices[fold::_MOST_FOLDS]
                errors[held_out] = self._errors(np.setdiff1d(indices, held_out), held_out)
            worst_first = indices[np.argsort(-errors[indices])]
            limit = max(_OUTLIER, _OUTLIER_IN_GOOD * np.quantile(errors[indices], _GOOD_QUANTILE))
            suspects = worst_first[: min(1 + count // _MOST_FOLDS, max(len(indices) - fewest, 0))]
            suspects = suspects[errors[suspects] > limit]
            if not len(suspects):
                chosen = list(self._observations[kept])
                return self._method.explain(chosen, self._prior, True)[0].belief, errors, kept
            kept[suspects] = False

    def _errors(self, fitted: Integers, held_out: Integers) -> list[float]:
        known = [Explanation(self._prior)]
        if len(fitted):
            known = self._method.explain(list(self._observations[fitted]), self._prior, True)
        errors = []
        for observation in self._observations[held_out]:
            options = self._method.hypotheses([observation], [known])[0]
            best = options.costs.argmin()
            cornea, seen = options.corneas[best], []
            if observation.target is not None:
                seen.append(observation.target - cornea)
            if observation.reflection is not None:
                seen.append(mirror(observation.reflection, cornea, options.cornea_radii[best])[1])
            misses = angle_between(np.array(seen), options.visual_axes[best])
            errors.append(float(np.nan_to_num(misses, nan=np.pi).max()))
        return errors
