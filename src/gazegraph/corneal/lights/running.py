"""Means and covariances of the latest looks."""

import numpy as np

from gazegraph.arrays import Floats

_MEMORY = 200
"""In independent looks."""


class Running:
    """Of some quantities, each a pair of across and down."""

    def __init__(self, quantities: int) -> None:
        self.count, self._weight = 0.0, 0.0
        self.mean = np.zeros((quantities, 2))
        self.covariance = np.zeros((quantities, quantities, 2))

    def add(self, values: Floats, worth: float, weight: float = 1.0) -> None:
        """Take in a frame that is `worth` so many independent looks."""
        fading = 1 - worth / _MEMORY
        self.count = self.count * fading + worth
        self._weight = self._weight * fading + worth * weight
        rate, news = worth * weight / self._weight, values - self.mean
        self.mean = self.mean + rate * news
        self.covariance = (1 - rate) * (self.covariance + rate * news * news[:, None])
