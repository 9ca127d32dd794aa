"""Where things stand in the simulated room, and how a camera sees them.

The room's origin lies between the resting eyes. Its x axis points to the person's left, y down,
and z backwards through their head: the axes of a level camera that faces them. Units are metres.
"""

from dataclasses import dataclass, field
from functools import cached_property
from math import cos, radians, sin

import cv2
import numpy as np

from gazegraph.arrays import Floats, triple, unit
from gazegraph.geometry.vectors import cross, dot

AHEAD = np.array([0.0, 0.0, -1.0])


def rotation(vector: Floats) -> Floats:
    """Return the matrix of a rotation vector."""
    return np.asarray(cv2.Rodrigues(vector)[0])


def turn(start: Floats, end: Floats) -> Floats:
    """Return the smallest rotation that takes one unit vector to another."""
    a, b = triple(start), triple(end)
    (x, y, z), cosine = cross(a, b), dot(a, b)
    k = 1 / (1 + cosine)
    return np.array(
        [
            [cosine + k * x * x, k * x * y - z, k * x * z + y],
            [k * x * y + z, cosine + k * y * y, k * y * z - x],
            [k * x * z - y, k * y * z + x, cosine + k * z * z],
        ]
    )


def direction(azimuth_deg: float, elevation_deg: float) -> Floats:
    """Return a unit vector, by its angles from `AHEAD` towards +x and upwards."""
    azimuth, elevation = radians(azimuth_deg), radians(elevation_deg)
    level = cos(elevation)
    return np.array([sin(azimuth) * level, -sin(elevation), -cos(azimuth) * level])


def hit_sphere(origins: Floats, rays: Floats, radius: float, *, far: bool = False) -> Floats:
    """Return where unit rays, (3, n), meet a sphere about zero, or else come closest to it."""
    along = (origins * rays).sum(0)
    depth = np.sqrt(np.maximum(along**2 - (origins**2).sum(0) + radius**2, 0))
    return np.asarray(origins + rays * ((depth if far else -depth) - along))


@dataclass(frozen=True, eq=False)
class Frame:
    """A child frame in its parent: its origin, and its axes as columns."""

    origin: Floats = field(default_factory=lambda: np.zeros(3))
    axes: Floats = field(default_factory=lambda: np.eye(3))

    def to_parent(self, points: Floats) -> Floats:
        return np.asarray(points @ self.axes.T + self.origin)

    def from_parent(self, points: Floats) -> Floats:
        return np.asarray((points - self.origin) @ self.axes)

    def child(self, frame: "Frame") -> "Frame":
        """Return a child of this frame as a child of its parent."""
        return Frame(self.to_parent(frame.origin), self.axes @ frame.axes)


def facing_person(
    eyes: tuple[float, float, float], below_deg: float = 20.0, beside_deg: float = 0.0
) -> Frame:
    """Return the optical frame of a camera that has the resting eyes at `eyes`.

    It stands `below_deg` under the line of sight (above if negative), and `beside_deg` towards
    the person's left.
    """
    forward = -direction(beside_deg, -below_deg)
    right = unit(np.cross([0.0, 1.0, 0.0], forward))
    axes = np.column_stack([right, np.cross(forward, right), forward])
    return Frame(-axes @ np.array(eyes), axes)


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """A pinhole camera in the room; `size` is its image's width and height."""

    frame: Frame
    matrix: Floats
    size: tuple[int, int]

    @cached_property
    def _unproject(self) -> Floats:
        return np.asarray(self.frame.axes @ np.linalg.inv(self.matrix))

    def project(self, points: Floats) -> Floats:
        """Return the pixels, (..., 2), of points in the room."""
        pixels = self.frame.from_parent(points) @ self.matrix.T
        return np.asarray(pixels[..., :2] / pixels[..., 2:])

    def rays(self, pixels: Floats) -> Floats:
        """Return unit rays in the room, (3, n), through pixels, (2, n)."""
        rays = self._unproject[:, :2] @ pixels + self._unproject[:, 2:]
        return np.asarray(rays / np.sqrt((rays**2).sum(0)))

    def depth(self, point: Floats) -> float:
        return float(self.frame.from_parent(point)[2])

    def homography(self, plane: Frame) -> Floats:
        """Return the map from x and y in a frame's plane z = 0 to pixels times depth."""
        columns = np.column_stack([plane.axes[:, :2], plane.origin - self.frame.origin])
        return np.asarray(self.matrix @ self.frame.axes.T @ columns)

    def window(self, x: int, y: int, width: int, height: int) -> "Viewpoint":
        """Return the camera that sees only a rectangle of this one's image."""
        shift = np.array([[0, 0, x], [0, 0, y], [0, 0, 0]])
        return Viewpoint(self.frame, self.matrix - shift, (width, height))
