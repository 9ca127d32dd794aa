"""A flat screen in space: points on it, rays to it, pixels and degrees.

A *point* is (x, y) from (0, 0) at the top left to (1, 1) at the bottom right. Array methods take
any leading shape and pass NaN through; `ray` and `hit` are their plain-float twins, for one sample.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, unit
from gazegraph.errors import InputError
from gazegraph.files.storage import (
    Document,
    check_format,
    read_yaml,
    refusing_damage,
    stamp_format,
    write_yaml,
)
from gazegraph.messages.base import Header, Point, Vector
from gazegraph.messages.gaze import Screen

SCREEN_FRAME = "screen_optical_frame"
FORMAT = "screen", 1
_CORNERS = "top_left_mm", "top_right_mm", "bottom_left_mm", "viewer_mm"
_SIZES = "screen_mm", "distance_mm"


@dataclass(frozen=True)
class ScreenGeometry:
    """Three corners and the usual place of the eye, in metres in `frame_id`.

    >>> screen = ScreenGeometry.centred((1920, 1080), (500, 280), 250)
    >>> screen.to_degrees(np.array([1.0, 0.5])).round(6).tolist()
    [45.0, 0.0]
    """

    top_left: Point
    top_right: Point
    bottom_left: Point
    viewer: Point
    width_px: int = 0
    height_px: int = 0
    frame_id: str = SCREEN_FRAME

    def __post_init__(self) -> None:
        places = np.array([self.top_left, self.top_right, self.bottom_left, self.viewer])
        # The determinant is the screen's area times the eye's distance from its plane.
        if not np.isfinite(places).all() or abs(np.linalg.det(places[1:] - places[0])) < 1e-9:
            raise InputError("a screen needs a width, a height and a viewer away from its plane")

    @classmethod
    def centred(
        cls, screen_px: Sequence[float], screen_mm: Sequence[float], distance_mm: float
    ) -> "ScreenGeometry":
        """A screen seen squarely, in the frame of a camera at its centre that faces the viewer."""
        (width_px, height_px), (x, y) = screen_px, (float(size) / 2000 for size in screen_mm)
        if min(x, y, distance_mm) <= 0 or min(screen_px) < 0:
            raise InputError("a screen's size and distance must be positive")
        if min(x, y) < 0.02 or distance_mm < 100:
            raise InputError("a screen's size and distance must be in millimetres, not cm or m")
        viewer = (0.0, 0.0, distance_mm / 1000)
        return cls((x, -y, 0.0), (-x, -y, 0.0), (x, y, 0.0), viewer, int(width_px), int(height_px))

    @classmethod
    def from_message(cls, screen: Screen) -> "ScreenGeometry":
        places = screen.top_left, screen.top_right, screen.bottom_left, screen.viewer
        return cls(*places, screen.width_px, screen.height_px, screen.header.frame_id)

    def to_message(self, stamp: int) -> Screen:
        places = self.top_left, self.top_right, self.bottom_left, self.viewer
        return Screen(Header(stamp, self.frame_id), *places, self.width_px, self.height_px)

    @classmethod
    def from_document(cls, document: Document, source: object) -> "ScreenGeometry":
        """Read either ``screen_mm`` and ``distance_mm``, or the corners and ``viewer_mm``."""
        entries = {str(key).lower(): value for key, value in document.items()}
        check_format(entries, *FORMAT, source)
        known = _SIZES if "screen_mm" in entries else (*_CORNERS, "frame_id")
        for key in sorted(entries.keys() - {"format", "version", "screen_px", *known}):
            raise InputError(f"{source}: {key!r} does not belong beside {', '.join(known)}")
        for key in (key for key, value in entries.items() if value is None):
            raise InputError(f"{source}: {key} has no value")
        with refusing_damage(source):
            size_px = _numbers(entries.get("screen_px", [0, 0]))
            width_px, height_px = (int(f"{count:g}") for count in size_px)  # refuses fractions
            if known is _SIZES:
                size, distance = _numbers(entries["screen_mm"]), float(entries["distance_mm"])
                return cls.centred((width_px, height_px), size, distance)
            first, second, third, viewer = (
                (x / 1000, y / 1000, z / 1000)
                for x, y, z in (_numbers(entries[k]) for k in _CORNERS)
            )
            frame_id = str(entries.get("frame_id", SCREEN_FRAME))
            return cls(first, second, third, viewer, width_px, height_px, frame_id)

    def to_document(self) -> Document:
        places = np.array([self.top_left, self.top_right, self.bottom_left, self.viewer])
        body = {"screen_px": [self.width_px, self.height_px], "frame_id": self.frame_id}
        corners = dict(zip(_CORNERS, (1000 * places).round(6).tolist(), strict=True))
        return stamp_format(*FORMAT, body | corners)

    @cached_property
    def size(self) -> Floats:
        """Width and height in metres."""
        return np.asarray(np.linalg.norm(self._edges, axis=1))

    @cached_property
    def distance(self) -> float:
        """Metres from the viewer to the screen's plane."""
        return float(self._axes[2] @ np.subtract(self.top_left, self.viewer))

    @property
    def size_px(self) -> Floats:
        if self.width_px <= 0 or self.height_px <= 0:
            raise InputError("the screen's resolution is unknown; give --screen-px WxH")
        return np.array([self.width_px, self.height_px], float)

    def to_pixels(self, points: Floats) -> Floats:
        return points * self.size_px

    def from_pixels(self, pixels: Floats) -> Floats:
        return pixels / self.size_px

    def positions(self, points: Floats) -> Floats:
        """Return where points lie in space."""
        return np.asarray(self.top_left + _combine(points, self._edges))

    def rays(self, points: Floats, origins: Floats | None = None) -> Floats:
        """Return unit vectors to points from `origins`, by default from the viewer."""
        return unit(self.positions(points) - (self.viewer if origins is None else origins))

    def hits(self, directions: Floats, origins: Floats | None = None) -> Floats:
        """Return the points that rays meet; NaN where they turn away from the screen's plane."""
        eyes = np.subtract(self.viewer if origins is None else origins, self.top_left)
        start, step = _combine(eyes, self._inverse), _combine(directions, self._inverse)
        approach = np.where(start[..., 2:] * step[..., 2:] < 0, step[..., 2:], np.nan)
        return np.asarray(start[..., :2] - step[..., :2] * (start[..., 2:] / approach))

    def to_degrees(self, points: Floats) -> Floats:
        """Return the viewer's azimuth (rightwards) and elevation (downwards) of points.

        Both are zero where the viewer looks squarely at the screen's plane.
        """
        x, y = points[..., 0], points[..., 1]
        return _angles(*(a * x + b * y + c for a, b, c in self._seen_rows))

    def from_degrees(self, degrees: Floats) -> Floats:
        """Undo `to_degrees`."""
        return self.hits(_combine(directions(degrees), self._axes))

    def ray(self, x: float, y: float, origin: Point | None = None) -> Vector:
        """Return the unit vector to one point from `origin`, by default from the viewer."""
        (ax, ay, az), (bx, by, bz) = self._edge_rows
        (cx, cy, cz), (ox, oy, oz) = self.top_left, origin or self.viewer
        dx = cx + x * ax + y * bx - ox
        dy = cy + x * ay + y * by - oy
        dz = cz + x * az + y * bz - oz
        length = math.hypot(dx, dy, dz) or math.nan
        return dx / length, dy / length, dz / length

    def hit(self, direction: Vector, origin: Point | None = None) -> tuple[float, float]:
        """Return the point that one ray meets, or NaN."""
        (cx, cy, cz), (ox, oy, oz), (dx, dy, dz) = self.top_left, origin or self.viewer, direction
        x, y, z = (a * (ox - cx) + b * (oy - cy) + c * (oz - cz) for a, b, c in self._inverse_rows)
        u, v, w = (a * dx + b * dy + c * dz for a, b, c in self._inverse_rows)
        return (x - u * z / w, y - v * z / w) if z * w < 0 else (math.nan, math.nan)

    @cached_property
    def _edges(self) -> Floats:
        return np.subtract([self.top_right, self.bottom_left], self.top_left, dtype=float)

    @cached_property
    def _axes(self) -> Floats:
        """Rows: the viewer's right, down and ahead."""
        right, ahead = unit(self._edges[0]), unit(np.cross(*self._edges))
        facing = np.sign(ahead @ np.subtract(self.top_left, self.viewer))
        return np.array([right, np.cross(ahead, right), facing * ahead])

    @cached_property
    def _inverse(self) -> Floats:
        """Takes a row vector in space to its shares of the two edges and of the normal."""
        return np.asarray(np.linalg.inv(np.vstack([self._edges, self._axes[2]])), float)

    @cached_property
    def _seen_rows(self) -> list[list[float]]:
        """For each of the viewer's axes: the two edges along it, and the top left corner."""
        corner = np.subtract(self.top_left, self.viewer)
        return list((self._axes @ np.vstack([self._edges, corner]).T).tolist())

    @cached_property
    def _edge_rows(self) -> list[list[float]]:
        return list(self._edges.tolist())

    @cached_property
    def _inverse_rows(self) -> list[list[float]]:
        return list(self._inverse.T.tolist())


def angles(vectors: Floats) -> Floats:
    """Return azimuth and elevation in degrees of vectors given as right, down and ahead."""
    return _angles(*np.moveaxis(vectors, -1, 0))


def _angles(right: Floats, down: Floats, ahead: Floats) -> Floats:
    level = np.sqrt(right * right + ahead * ahead)
    return np.asarray(np.degrees(np.stack([np.arctan2(right, ahead), np.arctan2(down, level)], -1)))


def angles_facing_camera(gaze: Floats) -> Floats:
    """Return the `angles` of directions in an optical frame, as the person before it sees them."""
    return angles(gaze * (-1, 1, -1))


def directions(degrees: Floats) -> Floats:
    """Undo `angles`: return unit vectors as right, down and ahead."""
    azimuth, elevation = np.moveaxis(np.radians(degrees), -1, 0)
    level = np.cos(elevation)
    return np.stack([level * np.sin(azimuth), np.sin(elevation), level * np.cos(azimuth)], -1)


def read_screen(path: Path) -> ScreenGeometry:
    """Read a screen file."""
    return ScreenGeometry.from_document(read_yaml(path), path)


def write_screen(path: Path, screen: ScreenGeometry) -> None:
    """Write a screen file."""
    write_yaml(path, screen.to_document())


def parse_size(text: str) -> list[float]:
    """Return the numbers in ``1920x1080`` or ``531,4 x 298,9``."""
    parts = text.lower().replace("\N{MULTIPLICATION SIGN}", "x").split("x")
    return [float(part.replace(",", ".")) for part in parts]


def _numbers(entry: str | Sequence[float]) -> list[float]:
    return parse_size(entry) if isinstance(entry, str) else [float(number) for number in entry]


def _combine(weights: Floats, rows: Floats) -> Floats:
    """Return ``weights @ rows``, rounded the same whatever the number of samples, unlike BLAS."""
    return np.asarray(sum(weights[..., [index]] * row for index, row in enumerate(rows)))
