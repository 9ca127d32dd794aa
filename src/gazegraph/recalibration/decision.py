"""How much of an estimated field to correct, when harm counts for far more than benefit."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.recalibration.distortion import SIZE, basis
from gazegraph.recalibration.steps import Steps

_CAUTIONS = 0, 1.5, 3
_STRENGTHS = 1.0, 0.8, 0.6, 0.35
_HARM_WEIGHT, _HARMLESS_DEGREES = 16.0, 0.025
_PLACES_THAT_HALVE_IT = 2.0
_WORTHWHILE_DEGREES = 0.035
_UNAVOIDABLE_DEGREES = 0.15
"""No warp removes this much of a fixation's error: eyes do not land exactly."""


@dataclass(frozen=True)
class Correction:
    """A field to correct, the degrees of error that it should remove, and those it may leave."""

    field: Floats
    benefit: float
    doubt: float
    """The 95th percentile of the distortion that remains."""


def choose_correction(fields: Floats, points: Floats, places: int) -> Steps[Correction | None]:
    """Return the best bet at `points`, given equally likely `fields`; None if it is to do nothing.

    The candidates are shares of their mean, and of means that favour the milder fields. The
    fewer the `places` at which anchors have checked the belief, the more a possible harm counts.
    """
    terms = basis(points).T.astype(np.float32)
    across, down = (half @ terms for half in np.split(fields.astype(np.float32), 2, axis=1))

    def squares(field: Floats) -> Floats:
        dx, dy = field.astype(np.float32).reshape(2, -1) @ terms
        return np.asarray(np.square(across - dx) + np.square(down - dy))

    def errors(field: Floats) -> Floats:
        return np.asarray(np.sqrt(squares(field) + _UNAVOIDABLE_DEGREES**2).mean(1), float)

    harm_weight = _HARM_WEIGHT / (1 + (places / _PLACES_THAT_HALVE_IT) ** 2)
    yield
    before, best, least_loss = errors(np.zeros(SIZE)), None, -_WORTHWHILE_DEGREES / 2
    for caution, strength in product(_CAUTIONS, _STRENGTHS):
        yield
        weights = before**-caution
        field = strength * weights @ fields / weights.sum()
        harms = errors(field) - before
        loss = harms.mean() + harm_weight * np.maximum(harms - _HARMLESS_DEGREES, 0).mean()
        if loss < least_loss and harms.mean() < -_WORTHWHILE_DEGREES:
            best, least_loss = (field, -harms.mean()), loss
    yield
    return best and Correction(*best, float(np.sqrt(np.quantile(squares(best[0])[::4], 0.95))))
