"""A mapping's error at targets that it was not fitted to."""

import copy
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.mapping.base import NOWHERE, Mapping, as_features, as_pairs, as_points, by_target

_MAX_FOLDS = 25


@dataclass(frozen=True)
class Validation:
    """For each different target: the median prediction without it, and whether the fit kept it.

    `rms_error` is over the single rows at the targets kept, so it includes their noise. It is NaN
    if there are too few targets to spare one. All is in the targets' unit.
    """

    targets: Floats
    predictions: Floats
    kept: Mask
    rms_error: float

    @property
    def errors(self) -> Floats:
        return np.asarray(np.linalg.norm(self.predictions - self.targets, axis=1))


def fit_and_validate(mapping: Mapping, features: ArrayLike, targets: ArrayLike) -> Validation:
    """Fit `mapping`, and return its leave-one-out errors.

    All the rows of a target are left out together. Beyond 25 targets, several are at a time.
    """
    mapping.fit(features, targets)
    rows, goals = as_features(features), as_points(targets)[:, 0]
    usable = np.isfinite(goals) & np.isfinite(mapping.predict(rows)[:, 0])
    usable |= np.isin(goals, as_points(mapping.rejected_))
    rows, goals = rows[usable], goals[usable]
    different, index = np.unique(goals, return_inverse=True)
    guesses = np.full(len(rows), NOWHERE)
    for fold in range(min(len(different), _MAX_FOLDS)):
        out = index % _MAX_FOLDS == fold
        with suppress(InputError):
            others = copy.copy(mapping).fit(rows[~out], as_pairs(goals[~out]))
            guesses[out] = as_points(others.predict(rows[out]))[:, 0]

    answered, kept = np.isfinite(guesses), ~np.isin(different, as_points(mapping.rejected_))
    predictions = np.full(len(different), NOWHERE)
    errors = np.abs(guesses - goals)[answered & kept[index]]
    if answered.any():
        predictions[np.unique(index[answered])] = by_target(guesses[answered], goals[answered])[0]
    rms_error = float(np.sqrt(np.mean(errors**2))) if len(errors) else np.nan
    return Validation(as_pairs(different), as_pairs(predictions), kept, rms_error)
