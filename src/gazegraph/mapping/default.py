"""The default mapping, which holds when the head moves and when glints or looks go wrong."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gazegraph.errors import InputError
from gazegraph.files.storage import Document
from gazegraph.mapping.base import (
    Complexes,
    Numbers,
    as_pairs,
    as_points,
    spread,
    stored_points,
)
from gazegraph.mapping.cubic import POWERS, find_looked_at, fit_cubic
from gazegraph.mapping.glint_pattern import Trust
from gazegraph.mapping.normalisation import Normalisation
from gazegraph.mapping.normalised import NormalisedMapping
from gazegraph.mapping.terms import Polynomial, design

_WORST_FIT = 0.25
"""The error, as a share of the targets' spread, at which a calibration means nothing."""
_BENDS_WITHIN = 2.0
_ANSWERS_WITHIN = 6.0
"""In spreads of the calibration's places from their middle; a grid's corners are near 1.3."""


@dataclass(eq=False)
class DefaultMapping(NormalisedMapping):
    """A regularised cubic of the pupil's place among the glints.

    `camera` (x, y) and `lights` (n, 2), in the targets' plane and unit, also correct for the eye's
    distance. The lights may be in any order.
    """

    camera: ArrayLike | None = None
    lights: ArrayLike | None = None

    # Four noisy glints say little about shear and keystone, which the head changes little.
    _trust = Trust(stiffness=(16, 0.25), misfit=0.07, pair_roll=math.radians(6))

    @property
    def name(self) -> str:
        return "default"

    @property
    def points_needed(self) -> int:
        return 4

    @property
    def head_error(self) -> float:
        return math.radians(0.05) if self._kappa else super().head_error

    def _fit_places(self, places: Complexes, targets: Complexes) -> None:
        self._middle, self._spread = complex(places.mean()), spread(places)
        scaled = (places - self._middle) / self._spread
        kept = find_looked_at(scaled, targets)
        coefficients = fit_cubic(scaled[kept], targets[kept])
        errors = design(POWERS, scaled[kept]) @ coefficients - targets[kept]
        if spread(errors) > _WORST_FIT * spread(targets):
            raise InputError("the pupil does not follow the targets; repeat the calibration")
        self.rejected_ = as_pairs(targets[~kept])
        self._set_cubic(coefficients)
        self._kappa = self._measure_kappa()

    def _set_cubic(self, coefficients: Complexes) -> None:
        self._coefficients = coefficients
        self._linear = coefficients[:3].tolist()
        bends = coefficients[3:]
        self._bends = Polynomial(POWERS[3:], bends.real.tolist(), POWERS[3:], bends.imag.tolist())

    def _cubic(self, place: Numbers) -> Numbers:
        scaled = (place - self._middle) * (1 / self._spread)
        reach, (constant, per_x, per_y) = abs(scaled), self._linear
        # Far outside the calibration a cubic runs wild, so its bends stop growing there.
        excess = (reach - _BENDS_WITHIN) * (reach > _BENDS_WITHIN)
        bends = self._bends(scaled * (_BENDS_WITHIN / (_BENDS_WITHIN + excess)))
        return constant + per_x * scaled.real + per_y * scaled.imag + bends

    def _map(self, place: Numbers, distance: Numbers) -> Numbers:
        believable = abs(place - self._middle) < _ANSWERS_WITHIN * self._spread
        return (self._cubic(place) + (distance - 1) * self._kappa) / believable

    def _measure_kappa(self) -> complex:
        """Return where the person looks, seen from the camera, when their pupil faces the camera.

        That offset is an angle within the eye, so on the screen it grows with the eye's distance.
        """
        if (self.camera is None) != (self.lights is None):
            raise InputError("give both the camera's and the lights' positions, or neither")
        if self.camera is None or self.lights is None:
            return 0j
        camera, lights = np.asarray(self.camera, float), np.asarray(self.lights, float)
        if camera.shape != (2,) or lights.shape[1:] != (2,):
            raise InputError("the camera and each light need an x and a y")
        if not (np.isfinite(camera).all() and np.isfinite(lights).all()):
            raise InputError("the camera's or a light's position is not a number")
        glints = self._pattern.places
        if len(lights) != len(glints):
            raise InputError(
                f"there are {len(lights)} lights, but the calibration shows {len(glints)} glints "
                "in a steady pattern; list the lights that show"
            )
        if len(lights) == 1:
            return 0j
        position = complex(*camera)
        return complex(self._cubic(self._mirror(position, as_points(lights)[:, 0])) - position)

    def _mirror(self, camera: complex, lights: Complexes) -> complex:
        """Return the place at which a light at the camera would show."""
        # The lights show about where the pupil would, were the eye to look at them. That pairs
        # them with the glints, and settles mirror images and the aspect of the unit.
        glints = self._pattern.places
        to_places = np.linalg.inv(as_pairs(self._linear[1:])) * self._spread
        seen = as_points(as_pairs(lights - camera) @ to_places)[:, 0]
        size = spread(seen)
        gaps = np.abs(np.subtract.outer(glints, (seen - seen.mean()) / (size or math.inf)))
        order = gaps.argmin(axis=1)
        if not 0.4 < size < 3 or gaps.min(axis=1).max() > 0.5 or len(set(order)) < len(order):
            raise InputError(
                "the lights' positions do not fit the glints; use the targets' unit and axes"
            )
        normalisation = Normalisation(glints, (0, 0))
        return complex(normalisation.solve(normalisation.forms @ seen[order])[0])

    def _state(self) -> Document:
        middle, kappa = as_pairs([self._middle, self._kappa]).tolist()
        cubic = as_pairs(self._coefficients).tolist()
        own = {"middle": middle, "spread": self._spread, "cubic": cubic, "kappa": kappa}
        return super()._state() | own

    def _restore(self, state: Document) -> None:
        super()._restore(state)
        self._middle, self._kappa = stored_points([state["middle"], state["kappa"]]).tolist()
        self._spread = float(state["spread"])
        if not self._spread > 0:
            raise ValueError("the spread must be positive")
        self._set_cubic(stored_points(state["cubic"], len(POWERS)))
