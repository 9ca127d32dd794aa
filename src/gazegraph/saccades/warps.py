"""Maps from reported to corrected screen points, and their file format.

A point runs from (0, 0) at the top left of the screen to (1, 1). NaN passes through.
"""

from abc import ABC, abstractmethod
from typing import TypeVar

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.files.storage import Document, check_format, refusing_damage, stamp_format

FORMAT = "warp", 1
TERMS = "1", "u", "v", "uu", "uv", "vv", "uuu", "uuv", "uvv", "vvv"
REACH = 1.15
"""Half screens from the centre, beyond which the shift stays as it is: a cubic would explode."""
LARGEST_SHIFT = 10

Number = TypeVar("Number", float, Floats)


class Warp(ABC):
    """Adds a smooth shift to each point."""

    doubt_deg: float | None = None
    """The distortion that may remain at 95 % of places, if whatever fitted the warp knows it."""

    @abstractmethod
    def apply(self, points: Floats) -> Floats:
        """Correct (..., 2) points."""

    @abstractmethod
    def apply_one(self, x: float, y: float) -> tuple[float, float]:
        """Correct one finite point."""

    @abstractmethod
    def to_document(self) -> Document:
        """Return what a warp file holds."""


def monomials(points: Floats) -> Floats:
    """Return the (..., 10) `TERMS`, where u and v run from -1 to 1 across and down the screen."""
    u, v = np.moveaxis(np.clip(2 * points - 1, -REACH, REACH), -1, 0)
    uu, vv = u * u, v * v
    return np.stack([np.ones_like(u), u, v, uu, u * v, vv, uu * u, uu * v, u * vv, vv * v], -1)


class CubicWarp(Warp):
    """A shift whose (2, 10) `coefficients` weigh the `monomials`, for x and for y.

    >>> gain = np.zeros((2, 10)); gain[0, 1] = 0.05
    >>> CubicWarp(gain).apply_one(1.0, 0.25)
    (1.05, 0.25)
    """

    def __init__(self, coefficients: Floats) -> None:
        self.coefficients = coefficients
        self._x, self._y = coefficients.tolist()

    def apply(self, points: Floats) -> Floats:
        u, v = np.moveaxis(np.clip(2 * points - 1, -REACH, REACH), -1, 0)
        return np.asarray(points + np.stack([_cubic(self._x, u, v), _cubic(self._y, u, v)], -1))

    def apply_one(self, x: float, y: float) -> tuple[float, float]:
        u, v = 2 * x - 1, 2 * y - 1
        if not (-REACH < u < REACH and -REACH < v < REACH):
            u, v = min(max(u, -REACH), REACH), min(max(v, -REACH), REACH)
        return x + _cubic(self._x, u, v), y + _cubic(self._y, u, v)

    def to_document(self) -> Document:
        doubt = {} if self.doubt_deg is None else {"doubt_deg": self.doubt_deg}
        return stamp_format(*FORMAT, {"model": "cubic", "x": self._x, "y": self._y} | doubt)


IDENTITY = CubicWarp(np.zeros((2, len(TERMS))))


def _cubic(weights: list[float], u: Number, v: Number) -> Number:
    a, b, c, d, e, f, g, h, i, j = weights
    return a + u * (b + u * (d + g * u + h * v) + v * (e + i * v)) + v * (c + v * (f + j * v))


class GridWarp(Warp):
    """Bilinear lookup in (rows, columns, 2) `shifts`, whose vertices lie a `cell` apart."""

    def __init__(self, shifts: Floats, cell: tuple[float, float]) -> None:
        # Rounded as the file rounds, so that a saved warp is the one that was in force.
        self.shifts = shifts.astype(np.float32).astype(float)
        self.cell = cell
        self._last = np.array(shifts.shape[1::-1]) - 1

    def apply(self, points: Floats) -> Floats:
        place = np.clip(np.nan_to_num(points / self.cell), 0, self._last)
        corner = np.minimum(place.astype(int), self._last - 1)
        (column, row), (across, down) = (
            np.moveaxis(part, -1, 0) for part in (corner, place - corner)
        )
        upper, lower = (
            (1 - across[..., None]) * self.shifts[line, column]
            + across[..., None] * self.shifts[line, column + 1]
            for line in (row, row + 1)
        )
        return np.asarray(points + (1 - down[..., None]) * upper + down[..., None] * lower)

    def apply_one(self, x: float, y: float) -> tuple[float, float]:
        x, y = self.apply(np.array([x, y])).tolist()
        return x, y

    def to_document(self) -> Document:
        shifts = self.shifts.astype("<f4").tobytes()
        body = {"model": "grid", "cell": list(self.cell), "columns": self.shifts.shape[1]}
        return stamp_format(*FORMAT, body | {"shifts": shifts})


def parse_warp(document: Document, source: object) -> Warp:
    """Return the warp of a file or of a ``calibration/warp`` message; `source` is for errors."""
    check_format(document, *FORMAT, source)
    with refusing_damage(source):
        if document["model"] == "cubic":
            rows = np.array([document["x"], document["y"]], float)
            if rows.shape != (2, len(TERMS)):
                raise ValueError(f"x and y must each hold {len(TERMS)} numbers")
            warp = CubicWarp(_plausible(rows))
            if "doubt_deg" in document:
                warp.doubt_deg = float(document["doubt_deg"])
                if not 0 <= warp.doubt_deg < np.inf:
                    raise ValueError("doubt_deg must be a number of degrees")
            return warp
        if document["model"] != "grid":
            raise ValueError(f"the model must be cubic or grid, not {document['model']!r}")
        shifts = np.frombuffer(document["shifts"], "<f4").reshape(-1, document["columns"], 2)
        across, down = map(float, document["cell"])
        if min(shifts.shape) < 2 or not (across > 0 and down > 0):
            raise ValueError("a grid needs two rows, two columns and a positive cell")
        return GridWarp(_plausible(shifts.astype(float)), (across, down))


def _plausible(shifts: Floats) -> Floats:
    if not (np.abs(shifts) <= LARGEST_SHIFT).all():
        raise ValueError("its shifts are not numbers in units of the screen's size")
    return shifts
