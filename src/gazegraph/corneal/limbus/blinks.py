"""Tells the edges of a blink, where a lid over much of the iris would fake a tilt."""

import math

from gazegraph.geometry.ellipse import apart
from gazegraph.messages.base import SECOND
from gazegraph.messages.limbus import Ellipse

_USUAL_BLINK = 3 * SECOND // 10
_CLOSING, _OPEN_AGAIN = 0.72, 0.82
"""The gap between the lids, as a share of the widest a moment ago."""
_STEADY_GAP, _STEADY_PLACE = 0.08, 0.04
"""Shares of the gap and of the radius."""


class LidWatch:
    """Compares the gap between one eye's lids with that of a moment ago."""

    def __init__(self) -> None:
        self._open: list[tuple[int, float]] = []
        self._doubted: tuple[float, Ellipse] | None = None
        self._blinking = False

    def missed(self) -> None:
        """Note a frame with no iris."""
        self._blinking, self._doubted = True, None

    def is_moving(self, gap: float, place: Ellipse, stamp: int) -> bool:
        """Tell whether a lid is closing or opening; `place` is the limbus in the full image."""
        self._open = [(then, was) for then, was in self._open if 0 < stamp - then <= _USUAL_BLINK]
        if self._holds_still(gap, place):
            self._open = []  # a squint, or a lid that followed a downward look
        least = _OPEN_AGAIN if self._blinking else _CLOSING
        self._blinking = any(gap < least * was for _, was in self._open)
        self._doubted = (gap, place) if self._blinking else None
        if not self._blinking:
            self._open.append((stamp, gap))
        return self._blinking

    def _holds_still(self, gap: float, place: Ellipse) -> bool:
        if not self._doubted:
            return False
        earlier_gap, earlier_place = self._doubted
        is_there = apart(place, earlier_place) < _STEADY_PLACE * place.r_major
        return is_there and math.isclose(gap, earlier_gap, rel_tol=_STEADY_GAP)
