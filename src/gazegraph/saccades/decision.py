"""How much of an estimated field to correct, when harm counts for far more than benefit."""

from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.saccades.distortion import basis
from gazegraph.saccades.steps import Steps

_STRENGTHS = 1.0, 0.8, 0.6, 0.4, 0.2
_HARM_WEIGHT, _HARMLESS_DEGREES = 20.0, 0.03
_WORTHWHILE_DEGREES = 0.02
_UNAVOIDABLE_DEGREES = 0.15
"""No warp removes this much of a fixation's error: eyes do not land exactly."""


@dataclass(frozen=True)
class Correction:
    """A field to correct, the degrees of error that it should remove, and the chance of harm."""

    field: Floats
    benefit: float
    risk: float


def choose_correction(fields: Floats, points: Floats) -> Steps[Correction | None]:
    """Scale down the mean of equally likely `fields` until it is a good bet at `points`.

    Return None if no share of it is.
    """
    across, down = np.split(fields.astype(np.float32), 2, axis=1)
    terms = basis(points).T.astype(np.float32)
    across, down = across @ terms, down @ terms

    def errors(strength: float) -> Floats:
        x, y = across - strength * across.mean(0), down - strength * down.mean(0)
        return np.asarray(np.sqrt(x * x + y * y + _UNAVOIDABLE_DEGREES**2).mean(1), float)

    yield
    before, best, least_loss = errors(0), None, -_WORTHWHILE_DEGREES
    for strength in _STRENGTHS:
        yield
        harms = errors(strength) - before
        loss = harms.mean() + _HARM_WEIGHT * np.maximum(harms - _HARMLESS_DEGREES, 0).mean()
        if loss < least_loss:
            risk = float(np.mean(harms > _HARMLESS_DEGREES))
            best, least_loss = Correction(strength * fields.mean(0), -harms.mean(), risk), loss
    return best
