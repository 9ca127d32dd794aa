"""An ellipse with the edge points that bear it out, and their measured noise."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats
from gazegraph.corneal.limbus.lids import Lids
from gazegraph.geometry.edges import TINY
from gazegraph.geometry.ellipse import (
    from_coefficients,
    least_squares_step,
    linearise,
    to_coefficients,
    tukey,
)
from gazegraph.messages.limbus import Ellipse

_CORRELATED = 2.0
"""Neighbouring points err together, which makes each worth less than its scatter suggests."""
_LEAST_WEIGHT = 0.03
_STAY = np.array([1e-3, 1e-3, 1e-3, 1e-2, 1e-2])
"""What the points leave open stays as guessed."""
_IS_STRETCH = np.array([0, 0, 0, 1, 1])
_SIGMA_PER_MEAN_DISTANCE = 1.4
"""Of a normal scatter whose tails are weighted down."""
_ROUNDS = 4
_FIRST_REACH = 2.0
"""The guess is further off than the points scatter."""


@dataclass(frozen=True, eq=False)
class Outline:
    """`weights` run from 0 to 1, and a point of weight one scatters by `noise` pixels."""

    ellipse: Ellipse
    points: Floats
    weights: Floats
    noise: float
    doubt: float = 1.0
    """How many times larger the points' errors are than usual for their scatter."""

    @property
    def support(self) -> float:
        """The share of the outline that was seen."""
        return float(self.weights.sum()) / len(self.weights)

    @property
    def counted(self) -> "Outline":
        """The outline without the points that hardly count."""
        used = self.weights > _LEAST_WEIGHT
        return Outline(self.ellipse, self.points[used], self.weights[used], self.noise, self.doubt)

    @property
    def edges(self) -> NDArray[np.float32]:
        """The points that count, as `EyeLimbus` holds them."""
        counted = self.counted
        sigmas = _CORRELATED * self.doubt * self.noise / np.sqrt(counted.weights)
        return np.column_stack([counted.points, sigmas]).astype(np.float32).ravel()


@dataclass(frozen=True, eq=False)
class Iris:
    """The whole limbus, and the edges of it and of the pupil that were seen."""

    ellipse: Ellipse
    limbus: Outline
    pupil: Outline | None
    lids: Lids


def fit_outline(
    points: Floats,
    weights: Floats,
    guess: Ellipse,
    least_noise: float,
    most_noise: float,
    shape_sigma: float = math.inf,
) -> Outline:
    """Fit robustly, and measure the noise between the given bounds in pixels.

    The guess's stretch is known to `shape_sigma` pixels, so noisy points change it little.
    """
    start, noise = to_coefficients(guess), _FIRST_REACH * most_noise
    coefficients = start.copy()
    for step in range(_ROUNDS):
        residuals, movement = linearise(coefficients, points)
        kept = weights * tukey(residuals, noise)
        if step:
            distance = float(kept @ np.abs(residuals)) / (kept.sum() + TINY)
            noise = min(max(_SIGMA_PER_MEAN_DISTANCE * distance, least_noise), most_noise)
        firmness = _STAY + _IS_STRETCH * (_CORRELATED * noise / shape_sigma) ** 2
        coefficients += least_squares_step(
            movement, residuals, kept, firmness, coefficients - start
        )
    return Outline(from_coefficients(coefficients), points, kept, noise)
