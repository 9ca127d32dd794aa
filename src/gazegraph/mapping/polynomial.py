"""Polynomial regression on the vector from the first glint to the pupil."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from gazegraph.mapping.base import Complexes, Mapping, Numbers
from gazegraph.mapping.descriptors import PolynomialDescriptor
from gazegraph.mapping.terms import Polynomial
from gazegraph.storage import Document


class VectorMapping(Mapping):
    """A mapping of the pupil minus glint 0, in pixels. Other glints are passed over."""

    @abstractmethod
    def _fit_vectors(self, vectors: Complexes, targets: Complexes) -> None: ...

    @abstractmethod
    def _map(self, vector: Numbers) -> Numbers: ...

    def _fit(self, points: Complexes, targets: Complexes) -> None:
        vectors = points[:, 0] - points[:, 1]
        seen = np.isfinite(vectors)
        self._check_looks(vectors[seen], targets[seen])
        self._fit_vectors(vectors[seen], targets[seen])

    def _map_many(self, points: Complexes) -> Complexes:
        return np.asarray(self._map(points[:, 0] - points[:, 1]))

    def _map_one(self, points: list[complex]) -> tuple[complex, float]:
        return self._map(points[0] - points[1]), 1.0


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
        return {"terms": self.descriptor.to_entry(), **self._polynomial.coefficients}

    def _restore(self, state: Document) -> None:
        terms = self.descriptor
        self._polynomial = Polynomial(terms.x_powers, state["x"], terms.y_powers, state["y"])
