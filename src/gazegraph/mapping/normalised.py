"""What the mappings that normalise the pupil by the glints have in common."""

import math
from abc import abstractmethod
from typing import ClassVar

import numpy as np

from gazegraph.files.storage import Document
from gazegraph.mapping.base import Complexes, Mapping, Numbers, by_target
from gazegraph.mapping.glint_pattern import GlintPattern, Trust


class NormalisedMapping(Mapping):
    """A mapping of the pupil's place in the glints' pattern."""

    _trust: ClassVar[Trust] = Trust()

    @property
    def light_count(self) -> int:
        return len(self._pattern.glints)

    @property
    def head_error(self) -> float:
        return math.radians(0.25) if self.light_count > 1 else super().head_error

    @abstractmethod
    def _fit_places(self, places: Complexes, targets: Complexes) -> None:
        """Fit to one place for each different target."""

    @abstractmethod
    def _map(self, place: Numbers, distance: Numbers) -> Numbers: ...

    def _fit(self, points: Complexes, targets: Complexes) -> None:
        self._pattern = GlintPattern.learn(points, self._trust)
        places, _ = self._pattern.locate_many(points)
        seen = np.isfinite(places)
        self._check_looks(places[seen], targets[seen])
        self._fit_places(*by_target(places[seen], targets[seen]))

    # The lights' distance sets the pattern's size on the cornea, and the camera's shrinks it again.
    def _map_many(self, points: Complexes) -> Complexes:
        places, sizes = self._pattern.locate_many(points)
        return np.asarray(self._map(places, 1 / np.sqrt(sizes)))

    def _map_one(self, points: list[complex]) -> tuple[complex, float]:
        place, size = self._pattern.locate_one(points)
        distance = 1 / math.sqrt(size)
        return complex(self._map(place, distance)), distance

    def _state(self) -> Document:
        return self._pattern.state()

    def _restore(self, state: Document) -> None:
        self._pattern = GlintPattern.from_state(state, self._trust)
