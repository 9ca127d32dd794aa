"""Areas of a screen, still or moving. Points run from (0, 0) at the top left to (1, 1)."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from gazegraph.arrays import Floats, Mask

_ELLIPSE_CORNERS = 48


class Form(Enum):
    """Its value is the key that a targets file gives it."""

    RECTANGLE = "screen"
    ELLIPSE = "ellipse"
    POLYGON = "polygon"


@dataclass(frozen=True)
class Area:
    """`corners` is (keyframes, corners, 2): a polygon's own, or the two of the box round the form.

    With `times`, in seconds, the area glides from keyframe to keyframe, and exists only from the
    first to the last. An edge that two areas share belongs to the right or the lower one.

    >>> ball = Area(Form.ELLIPSE, np.array([[[0, 0], [0.5, 0.5]]]))
    >>> ball.holds(np.array([[0.25, 0.25], [0.01, 0.01]]), np.zeros(2)).tolist()
    [True, False]
    """

    form: Form
    corners: Floats
    times: Floats | None = None

    def holds(self, points: Floats, seconds: Floats) -> Mask:
        """Tell which of (n, 2) points lie inside, each at its time."""
        corners = (self._corner(index, seconds) for index in range(self.corners.shape[1]))
        if self.form is Form.POLYGON:
            inside, last = np.zeros(len(points), bool), self._corner(-1, seconds)
            for corner in corners:
                inside ^= _crossed_on_the_right(points, last, corner)
                last = corner
            return inside
        low, high = corners
        if self.form is Form.RECTANGLE:
            return in_box(points, low, high)
        with np.errstate(divide="ignore", invalid="ignore"):
            scaled = (2 * points - low - high) / (high - low)
        return np.asarray(np.hypot(*scaled.T) <= 1)

    def outline(self, keyframe: int = 0) -> Floats:
        """Return (n, 2) points round the area."""
        corners = self.corners[keyframe]
        if self.form is Form.POLYGON:
            return np.asarray(corners)
        shares = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
        if self.form is Form.ELLIPSE:
            turn = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)
            shares = (1 + np.column_stack([np.cos(turn), np.sin(turn)])) / 2
        return np.asarray(corners[0] + shares * (corners[1] - corners[0]))

    def _corner(self, index: int, seconds: Floats) -> Floats:
        path = self.corners[:, index]
        if self.times is None:
            return np.asarray(path[:1])
        return np.column_stack(
            [np.interp(seconds, self.times, axis, np.nan, np.nan) for axis in path.T]
        )


def in_box(points: Floats, low: Floats, high: Floats) -> Mask:
    """The far edges are outside, unless they are the screen's own."""
    inside = (points >= low) & ((points < high) | ((points == 1) & (high == 1)))
    return np.asarray(inside[:, 0] & inside[:, 1])


def _crossed_on_the_right(points: Floats, start: Floats, end: Floats) -> Mask:
    (x, y), (x0, y0), (x1, y1) = points.T, start.T, end.T
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)))
