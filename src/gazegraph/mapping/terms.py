"""Sums of powers of x and y: their design matrix, fit and value."""

from collections.abc import Sequence

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.mapping.base import Complexes, Numbers

Powers = Sequence[tuple[int, int]]
"""The power of x and of y in each term."""


def design(powers: Powers, points: Complexes) -> Floats:
    """Return each term's value at each point, as (points, terms)."""
    return np.column_stack([points.real**i * points.imag**j for i, j in powers])


def least_squares(powers: Powers, points: Complexes, values: Floats) -> list[float]:
    """Return the coefficients that best give `values`."""
    matrix = design(powers, points)
    # Pixels to the fourth power beside a constant would cost most of the precision.
    norms = np.linalg.norm(matrix, axis=0) + np.finfo(float).tiny
    return list((np.linalg.lstsq(matrix / norms, values, rcond=None)[0] / norms).tolist())


class Polynomial:
    """A function from x + iy to X + iY, with terms of its own for X and for Y."""

    def __init__(
        self, x_powers: Powers, x: Sequence[float], y_powers: Powers, y: Sequence[float]
    ) -> None:
        self.coefficients = {"x": [float(c) for c in x], "y": [float(c) for c in y]}
        self._axes = [
            [(coefficient, i, j) for coefficient, (i, j) in zip(values, powers, strict=True)]
            for values, powers in zip(self.coefficients.values(), (x_powers, y_powers), strict=True)
        ]
        if not np.isfinite([*x, *y]).all():
            raise ValueError("a coefficient is not a number")
        self._degree = max(map(max, [*x_powers, *y_powers]))

    @classmethod
    def fit(
        cls, x_powers: Powers, y_powers: Powers, points: Complexes, targets: Complexes
    ) -> "Polynomial":
        x = least_squares(x_powers, points, targets.real)
        return cls(x_powers, x, y_powers, least_squares(y_powers, points, targets.imag))

    def __call__(self, point: Numbers) -> Numbers:
        xs, ys = [1.0, point.real], [1.0, point.imag]
        for _ in range(1, self._degree):
            xs.append(xs[-1] * xs[1])
            ys.append(ys[-1] * ys[1])
        x = y = 0.0
        for coefficient, i, j in self._axes[0]:
            x += coefficient * xs[i] * ys[j]
        for coefficient, i, j in self._axes[1]:
            y += coefficient * xs[i] * ys[j]
        return x + 1j * y
