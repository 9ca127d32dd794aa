"""Tells the edges of a blink, where a lid over much of the iris would fake a tilt."""

import math

from gazegraph.corneal.limbus.measurement import Sighting
from gazegraph.geometry.ellipse import apart
from gazegraph.messages.base import SECOND
from gazegraph.messages.limbus import Ellipse

_USUAL_BLINK = 3 * SECOND // 10
_HALF_HIDDEN, _OPEN_AGAIN = 0.62, 0.78
_PUPIL_UNSEEN = 0.3
_STEADY_EVIDENCE, _STEADY_PLACE = 0.15, 0.04


class LidWatch:
    """Compares each sighting of one eye with those of the open eye a moment ago."""

    def __init__(self) -> None:
        self._open: list[tuple[int, Sighting]] = []
        self._doubted: tuple[Sighting, Ellipse] | None = None
        self._blinking = False

    def missed(self) -> None:
        """Note a frame with no iris."""
        self._blinking, self._doubted = True, None

    def is_moving(self, found: Sighting, place: Ellipse, stamp: int) -> bool:
        """Tell whether a lid is closing or opening; `place` is the limbus in the full image."""
        self._open = [(t, seen) for t, seen in self._open if 0 < stamp - t <= _USUAL_BLINK]
        if self._holds_still(found, place):
            self._open = []  # a squint, or a lid that followed a downward look
        self._blinking = any(self._is_hidden(found, seen) for _, seen in self._open)
        self._doubted = (found, place) if self._blinking else None
        if not self._blinking:
            self._open.append((stamp, found))
        return self._blinking

    def _is_hidden(self, found: Sighting, seen: Sighting) -> bool:
        if self._blinking:
            return _shown(found) < _OPEN_AGAIN * _shown(seen)
        faint = found.score < _HALF_HIDDEN * seen.score
        return faint and _shown(found) < _HALF_HIDDEN * _shown(seen)

    def _holds_still(self, found: Sighting, place: Ellipse) -> bool:
        if not self._doubted:
            return False
        before, earlier_place = self._doubted
        return (
            math.isclose(found.score, before.score, rel_tol=_STEADY_EVIDENCE)
            and math.isclose(_shown(found), _shown(before), rel_tol=_STEADY_EVIDENCE)
            and apart(place, earlier_place) < _STEADY_PLACE * place.r_major
        )


def _shown(sighting: Sighting) -> float:
    """A measure of how much of both outlines was seen."""
    return sighting.limbus.support * (sighting.pupil.support if sighting.pupil else _PUPIL_UNSEEN)
