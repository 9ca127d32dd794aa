"""Stampe's (1993) biquadratic with a correction for each quadrant, as EyeLink trackers use it."""

from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Integers
from gazegraph.errors import InputError
from gazegraph.files.storage import Document
from gazegraph.mapping.base import Complexes, Numbers, as_pairs, by_target, stored_points
from gazegraph.mapping.polynomial import VectorMapping
from gazegraph.mapping.terms import Polynomial, design

_POWERS = [(0, 0), (1, 0), (0, 1), (2, 0), (0, 2)]
_CROSS = [0, -1j, 1j, -1, 1]
_CORNERS = [-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]
_SMALLEST_PRODUCT = 0.05
"""Of a corner's. Nearer the axes, a point would turn its noise into a huge coefficient."""


@dataclass(eq=False)
class StampeMapping(VectorMapping):
    """Stage one fits 1, x, y, x^2 and y^2; stage two adds c (X - Xc)(Y - Yc) in each quadrant.

    By default stage one takes the centre and the middles of the edges, and stage two meets the
    corners exactly; further points are passed over, and with under nine there is no stage two.
    With `least_squares`, both stages fit all points.
    """

    least_squares: bool = False

    @property
    def name(self) -> str:
        return "stampe_1993_least_squares" if self.least_squares else "stampe_1993"

    @property
    def points_needed(self) -> int:
        return len(_POWERS)

    def _fit_vectors(self, vectors: Complexes, targets: Complexes) -> None:
        vectors, targets = by_target(vectors, targets)
        corners = as_pairs(targets).min(axis=0), as_pairs(targets).max(axis=0)
        middle, half = complex(*(corners[1] + corners[0]) / 2), (corners[1] - corners[0]) / 2
        places = (targets - middle).real / half[0] + 1j * (targets - middle).imag / half[1]
        inner = outer = np.arange(len(targets))
        if not self.least_squares:
            inner, outer = _roles(places) if len(targets) >= 9 else (inner, outer[:0])
        if np.linalg.matrix_rank(design(_POWERS, places[inner]), tol=0.05) < len(_POWERS):
            raise InputError(f"{self.name} needs 5 targets in the shape of a +, or a 3 x 3 grid")
        self._polynomial = Polynomial.fit(_POWERS, _POWERS, vectors[inner], targets[inner])
        self._centre = complex(targets[np.union1d(inner, outer)].mean())
        first = self._polynomial(vectors[outer])
        terms = np.column_stack(self._quadrant_terms(first))
        terms[np.abs(terms) < _SMALLEST_PRODUCT * half.prod()] = 0
        if not self.least_squares and len(outer) and not terms.any(axis=0).all():
            raise InputError(
                f"{self.name} needs a look at a corner in each quadrant; repeat the calibration, "
                "or use stampe_1993_least_squares"
            )
        # The quadrants share no point, so each is a least-squares problem in one unknown.
        squares = np.maximum((terms**2).sum(axis=0), np.finfo(float).tiny)
        self._corners = ((targets[outer] - first) @ terms / squares).tolist()

    def _quadrant_terms(self, first: Numbers) -> tuple[Numbers, ...]:
        """Return (X - Xc)(Y - Yc) for the quadrant that holds the point, and zero for the rest."""
        x, y = first.real - self._centre.real, first.imag - self._centre.imag
        high_x, high_y = x * (x >= 0), y * (y >= 0)
        low_x, low_y = x - high_x, y - high_y
        return low_x * low_y, high_x * low_y, low_x * high_y, high_x * high_y

    def _map(self, vector: Numbers) -> Numbers:
        first = self._polynomial(vector)
        (a, b, c, d), (p, q, r, s) = self._corners, self._quadrant_terms(first)
        return first + a * p + b * q + c * r + d * s

    def _state(self) -> Document:
        centre, corners = as_pairs(self._centre)[0], as_pairs(self._corners)
        stage_two = {"centre": centre.tolist(), "corners": corners.tolist()}
        return super()._state() | self._polynomial.coefficients | stage_two

    def _restore(self, state: Document) -> None:
        super()._restore(state)
        self._polynomial = Polynomial(_POWERS, state["x"], _POWERS, state["y"])
        self._centre = complex(stored_points([state["centre"]])[0])
        self._corners = stored_points(state["corners"], 4).tolist()


def _roles(places: Complexes) -> tuple[Integers, Integers]:
    """Return which of the targets, scaled to -1..1, form the cross and which the corners."""
    distances = np.abs(np.subtract.outer(_CROSS + _CORNERS, places))
    chosen = np.empty(len(distances), int)
    for _ in chosen:
        role, point = np.unravel_index(distances.argmin(), distances.shape)
        chosen[role] = point
        distances[role], distances[:, point] = np.inf, np.inf
    return chosen[: len(_CROSS)], chosen[len(_CROSS) :]
