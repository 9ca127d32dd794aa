"""Vectors and quaternions as plain floats, which for one at a time are ten times NumPy's speed."""

import math

from gazegraph.messages.attention import Transform
from gazegraph.messages.base import Point, Quaternion, Vector


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def plus(a: Vector, b: Vector, times: float = 1.0) -> Vector:
    """Return ``a + times * b``."""
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def normalised(a: Vector) -> Vector:
    """Return a vector of length one; zero stays zero."""
    length = math.hypot(*a) or 1.0
    return a[0] / length, a[1] / length, a[2] / length


def angle(a: Vector, b: Vector) -> float:
    return math.atan2(math.hypot(*cross(a, b)), dot(a, b))


def is_finite(*values: float) -> bool:
    return all(map(math.isfinite, values))


def rotate(rotation: Quaternion, a: Vector) -> Vector:
    """Turn a vector by a quaternion of any length but zero."""
    x, y, z, w = rotation
    side = cross((x, y, z), a)
    turn = plus(cross((x, y, z), side), side, w)
    return plus(a, turn, 2 / (x * x + y * y + z * z + w * w))


def to_parent(frame: Transform, point: Point) -> Point:
    return plus(frame.translation, rotate(frame.rotation, point))


def chained(outer: Transform, inner: Transform) -> Transform:
    """Return a frame that is given in `outer`, in the parent of `outer`."""
    first, v, second, w = (
        outer.rotation[:3],
        outer.rotation[3],
        inner.rotation[:3],
        inner.rotation[3],
    )
    axis = plus(plus(cross(first, second), first, w), second, v)
    return Transform(to_parent(outer, inner.translation), (*axis, v * w - dot(first, second)))


def inverse(frame: Transform) -> Transform:
    (x, y, z, w), back = frame.rotation, minus((0.0, 0.0, 0.0), frame.translation)
    return Transform(rotate((-x, -y, -z, w), back), (-x, -y, -z, w))


def blend(first: Transform, second: Transform, share: float) -> Transform:
    """Return the pose that lies `share` of the way between two nearby ones."""
    pairs = list(zip(first.rotation, second.rotation, strict=True))
    # A quaternion and its negative are the same rotation.
    signed = math.copysign(share, sum(a * b for a, b in pairs))
    x, y, z, w = (a * (1 - share) + b * signed for a, b in pairs)
    step = minus(second.translation, first.translation)
    return Transform(plus(first.translation, step, share), (x, y, z, w))


def from_roll_pitch_yaw(roll: float, pitch: float, yaw: float) -> Quaternion:
    """Return the rotation about the fixed x, then y, then z axis, as in URDF."""
    (cr, sr), (cp, sp), (cy, sy) = ((math.cos(a / 2), math.sin(a / 2)) for a in (roll, pitch, yaw))
    return (
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    )


def from_axes(x: Vector, y: Vector, z: Vector) -> Quaternion:
    """Return the rotation of a frame with these right-handed unit axes."""
    # Each row is the quaternion times one of its own elements; the longest is best conditioned.
    rows = (
        (1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]),
        (x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]),
        (x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]),
        (y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]),
    )
    row = max(rows, key=lambda row: math.hypot(*row))
    a, b, c, d = (value / math.hypot(*row) for value in row)
    return a, b, c, d
