"""The line from a camera to an eye, from which all cues count their angles."""

import math
from functools import lru_cache

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.geometry.vectors import rotate
from gazegraph.messages.base import Quaternion

_AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


@lru_cache
def rotation_matrix(rotation: Quaternion) -> Floats:
    """Return the matrix from a child frame to its parent. It is shared: do not change it."""
    return np.array([rotate(rotation, axis) for axis in _AXES]).T


def aimed_along(x: float, y: float, z: float) -> Floats:
    """Return the shortest rotation that takes +z to this direction."""
    length = math.hypot(x, y, z)
    x, y, z = x / length, y / length, z / length
    k = 1 / (1 + z)
    return np.array([[1 - k * x * x, -k * x * y, x], [-k * x * y, 1 - k * y * y, y], [-x, -y, z]])


class Sightline:
    """Directions as two angles from looking at the camera: to the picture's right, and down."""

    def __init__(self, eye: Floats) -> None:
        """`eye` is counted from the camera."""
        self.axes = aimed_along(*eye.tolist())

    def angles(self, direction: Floats) -> Floats:
        right, down, away = (direction @ self.axes).tolist()
        return np.array([math.atan2(right, -away), math.atan2(down, math.hypot(right, away))])

    def direction(self, angles: Floats) -> Floats:
        across, down = angles.tolist()
        level = math.cos(down)
        return self.axes @ (math.sin(across) * level, math.sin(down), -math.cos(across) * level)
