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
_WORTHWHILE_DEGREES = 0.035
_UNAVOIDABLE_DEGREES = 0.15
"""No warp removes this much of a fixation's error: eyes do not land exactly."""


@dataclass(frozen=True)
class Correction:
    """A field to correct, the degrees of error that it should remove, and the chance of harm."""

    field: Floats
    benefit: float
    risk: float


def choose_correction(fields: Floats, points: Floats) -> Steps[Correction | None]:
    """Return the best bet at `points`, given equally likely `fields`; None if it is to do nothing.

    The candidates are shares of their mean, and of means that favour the milder fields.
    """
    terms = basis(points).T.astype(np.float32)
    across, down = (half @ terms for half in np.split(fields.astype(np.float32), 2, axis=1))

    def errors(field: Floats) -> Floats:
        dx, dy = field.astype(np.float32).reshape(2, -1) @ terms
        squares = np.square(across - dx) + np.square(down - dy)
        return np.asarray(np.sqrt(squares + _UNAVOIDABLE_DEGREES**2).mean(1), float)

    yield
    before, best, least_loss = errors(np.zeros(SIZE)), None, -_WORTHWHILE_DEGREES / 2
    for caution, strength in product(_CAUTIONS, _STRENGTHS):
        yield
        weights = before**-caution
        field = strength * weights @ fields / weights.sum()
        harms = errors(field) - before
        loss = harms.mean() + _HARM_WEIGHT * np.maximum(harms - _HARMLESS_DEGREES, 0).mean()
        if loss < least_loss and harms.mean() < -_WORTHWHILE_DEGREES:
            risk = float(np.mean(harms > _HARMLESS_DEGREES))
            best, least_loss = Correction(field, -harms.mean(), risk), loss
    return best
