"""Anchors matched with the gaze reported during them, and the watch on the head."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats

HEAD_TOLERANCE = 0.025
_SHORTEST_LOOK = 0.06
_STEADY_DEGREES = 1.5
_REPEAT_SECONDS, _REPEAT_DEGREES = 0.3, 0.5


class Look(NamedTuple):
    """An anchor: the person probably looked at a screen point from `start` to `end` seconds."""

    start: float
    end: float
    x: float
    y: float


@dataclass(frozen=True)
class Sighting:
    """The point of a `Look`, and where the tracker reported gaze meanwhile."""

    start: float
    end: float
    reported: Floats
    believed: Floats


class Sighter:
    """Makes sightings of looks that come in order, on a screen whose `extent` is `size`."""

    def __init__(self, size: Floats) -> None:
        self._size = size
        self._last = Look(-np.inf, -np.inf, np.nan, np.nan)

    def sight(self, look: Look, times: Floats, points: Floats) -> Sighting | None:
        """Return None if gaze was lost or roaming, or the anchor only repeats the last one."""
        last, self._last = self._last, look
        believed = np.array([look.x, look.y])
        step = np.hypot(*(believed - (last.x, last.y)) * self._size)
        if look.start < last.end + _REPEAT_SECONDS and step < _REPEAT_DEGREES:
            return None
        margin = max(_SHORTEST_LOOK - (look.end - look.start), 0) / 2 + 1e-6
        during = points[slice(*np.searchsorted(times, [look.start - margin, look.end + margin]))]
        during = during[np.isfinite(during).all(1)]
        if len(during) < 2:
            return None
        reported = np.median(during, axis=0)
        spread = np.hypot(*((during - reported) * self._size).T)
        if np.mean(spread < _STEADY_DEGREES) < 0.6 or np.abs(reported - 0.5).max() > 1:
            return None
        return Sighting(look.start, look.end, reported, believed)


class HeadWatch:
    """Notices when the head has left the place where evidence was gathered."""

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._rest: Floats | None = None

    def has_moved(self, origins: Floats) -> bool:
        """Take recent (n, 3) places of the head in metres, NaN where unknown."""
        known = origins[np.isfinite(origins).all(1)]
        if not len(known):
            return False
        place = np.median(known[len(known) // 2 :], axis=0)
        if self._rest is None:
            self._rest = place
        if np.linalg.norm(place - self._rest) <= self._tolerance:
            return False
        # The head may still be on its way, so its next place counts as the new rest.
        self._rest = None
        return True
