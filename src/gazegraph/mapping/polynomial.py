"""Polynomial regression on the vector from the first glint to the pupil."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.files.storage import Document
from gazegraph.mapping.base import Complexes, Mapping, Numbers, as_pairs, as_points, stored_points
from gazegraph.mapping.descriptors import PolynomialDescriptor
from gazegraph.mapping.glint_matching import commonest_pattern, match_glints
from gazegraph.mapping.terms import Polynomial


class VectorMapping(Mapping):
    """A mapping of the pupil minus glint 0, in pixels. Other glints are passed over."""

    @property
    def light_count(self) -> int:
        return len(self._glints)

    def in_light_order(self, features: Floats, *, calibrating: bool = False) -> Floats:
        """Put a detector's unordered glints in the calibration's order, so glint 0 keeps its light.

        When `calibrating`, the order is taken from these rows instead.
        """
        points = as_points(features)
        pattern = commonest_pattern(points[:, 1:]) if calibrating else self._glints
        if len(pattern) < 2:
            return features
        return np.column_stack([points[:, 0], match_glints(points[:, 1:], pattern)[0]]).view(float)

    @abstractmethod
    def _fit_vectors(self, vectors: Complexes, targets: Complexes) -> None: ...

    @abstractmethod
    def _map(self, vector: Numbers) -> Numbers: ...

    def _fit(self, points: Complexes, targets: Complexes) -> None:
        vectors = points[:, 0] - points[:, 1]
        seen = np.isfinite(vectors)
        self._check_looks(vectors[seen], targets[seen])
        self._fit_vectors(vectors[seen], targets[seen])
        self._glints = commonest_pattern(points[seen, 1:])

    def _map_many(self, points: Complexes) -> Complexes:
        return np.asarray(self._map(points[:, 0] - points[:, 1]))

    def _map_one(self, points: list[complex]) -> tuple[complex, float]:
        return self._map(points[0] - points[1]), 1.0

    def _state(self) -> Document:
        return {"glints": as_pairs(self._glints).tolist()}

    def _restore(self, state: Document) -> None:
        self._glints = stored_points(state["glints"])


@dataclass(eq=False)
class PolynomialMapping(VectorMapping):
    """An unregularised least-squares fit of each axis, as published.

    >>> line = PolynomialMapping(PolynomialDescriptor("line", ["1", "x"], ["1", "y"]))
    >>> line = line.fit([[0, 0, 0, 0], [2, 0, 0, 0], [0, 2, 0, 0]], [[0, 0], [100, 0], [0, 50]])
    >>> line.predict([[11, 11, 10, 10]]).round(6).tolist()
    [[50.0, 25.0]]
    """

    descriptor: PolynomialDescriptor

    @property
    def name(self) -> str:
        return self.descriptor.name

    @property
    def points_needed(self) -> int:
        return max(len(self.descriptor.x_powers), len(self.descriptor.y_powers), 3)

    def _fit_vectors(self, vectors: Complexes, targets: Complexes) -> None:
        terms = self.descriptor
        self._polynomial = Polynomial.fit(terms.x_powers, terms.y_powers, vectors, targets)

    def _map(self, vector: Numbers) -> Numbers:
        return self._polynomial(vector)

    def _state(self) -> Document:
        terms = {"terms": self.descriptor.to_entry()}
        return super()._state() | terms | self._polynomial.coefficients

    def _restore(self, state: Document) -> None:
        super()._restore(state)
        terms = self.descriptor
        self._polynomial = Polynomial(terms.x_powers, state["x"], terms.y_powers, state["y"])
