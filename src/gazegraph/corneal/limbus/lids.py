"""Where the lids cross an iris. Lengths are in its radii, from its centre, with y downwards."""

from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.limbus.network import LID_STATIONS

_TO_PARABOLA = np.linalg.inv(np.vander(LID_STATIONS))


@dataclass(frozen=True, eq=False)
class Lids:
    """`heights` holds the upper lid's at each of `LID_STATIONS`, then the lower one's."""

    heights: Floats

    @property
    def opening(self) -> float:
        """The share of the iris's height that they leave open."""
        upper, lower = (min(max(lid[len(lid) // 2], -1), 1) for lid in self.heights.tolist())
        return float(lower - upper) / 2

    def clearance(self, x: Floats, y: Floats, shadow: float = 0.0) -> Floats:
        """Return how far points lie inside the nearer lid, or the upper one's `shadow`."""
        bend, slope, height = (_TO_PARABOLA @ self.heights.T)[..., None]
        upper, lower = (bend * x + slope) * x + height
        return np.asarray(np.minimum(y - upper - shadow, lower - y))


WIDE_OPEN = Lids(np.outer((-1, 1), np.ones(len(LID_STATIONS))))
