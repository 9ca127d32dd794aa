"""Anchors matched with the gaze reported during them, and the watch on the head."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats

HEAD_TOLERANCE = 0.025
_SHORTEST_SECONDS = 0.06
_STEADY_DEGREES = 1.5
_REPEAT_SECONDS, _SAME_PLACE_DEGREES = 0.3, 0.5
_MOST_AT_A_PLACE = 12


class Claim(NamedTuple):
    """An anchor: the person probably looked at a screen point from `start` to `end` seconds."""

    start: float
    end: float
    x: float
    y: float


@dataclass(frozen=True)
class Match:
    """The point of a `Claim`, and where the tracker reported gaze meanwhile."""

    start: float
    end: float
    reported: Floats
    believed: Floats
    count: int = 1
    """Of the anchors that `by_place` has made into this one."""


def by_place(matches: Sequence[Match], size: Floats) -> list[Match]:
    """Make one match of all that name the same place, from those that agree with most others.

    A person who rests beside a cross does so trial after trial, so such anchors are right or
    wrong together: however many they are, they have one vote.
    """
    believed = np.array([match.believed for match in matches]).reshape(-1, 2) * size
    near = np.linalg.norm(believed[:, None] - believed, axis=2) < _SAME_PLACE_DEGREES
    free, merged = np.ones(len(matches), bool), []
    for latest in reversed(range(len(matches))):
        if free[latest]:
            group = [matches[index] for index in np.flatnonzero(near[latest] & free).tolist()]
            free &= ~near[latest]
            merged.append(_consensus(group, size) if len(group) > 1 else group[0])
    return merged[::-1]


def _consensus(matches: Sequence[Match], size: Floats) -> Match:
    recent = matches[: -_MOST_AT_A_PLACE - 1 : -1]
    table = np.array([[m.start, m.end, *m.reported, *m.believed] for m in recent])
    reported = table[:, 2:4] * size
    agree = np.linalg.norm(reported[:, None] - reported, axis=2) < _STEADY_DEGREES
    most = agree[agree.sum(1).argmax()]
    (start, end), place, named = table[most].mean(0).reshape(3, 2)
    return Match(start, end, place, named, int(most.sum()))


class Matcher:
    """Makes matches of claims that come in order, on a screen whose `extent` is `size`."""

    def __init__(self, size: Floats) -> None:
        self._size = size
        self._last = Claim(-np.inf, -np.inf, np.nan, np.nan)

    def match(self, claim: Claim, times: Floats, points: Floats) -> Match | None:
        """Return None if gaze was lost or roaming, or the anchor only repeats the last one."""
        last, self._last = self._last, claim
        believed = np.array([claim.x, claim.y])
        step = np.hypot(*(believed - (last.x, last.y)) * self._size)
        if claim.start < last.end + _REPEAT_SECONDS and step < _SAME_PLACE_DEGREES:
            return None
        margin = max(_SHORTEST_SECONDS - (claim.end - claim.start), 0) / 2 + 1e-6
        during = points[slice(*np.searchsorted(times, [claim.start - margin, claim.end + margin]))]
        during = during[np.isfinite(during).all(1)]
        if len(during) < 2:
            return None
        reported = np.median(during, axis=0)
        spread = np.hypot(*((during - reported) * self._size).T)
        if np.mean(spread < _STEADY_DEGREES) < 0.6 or np.abs(reported - 0.5).max() > 1:
            return None
        return Match(claim.start, claim.end, reported, believed)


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
