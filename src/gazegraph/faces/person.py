"""From a face as it was read in a picture to a person in the camera's frame."""

from math import cos, sin

import numpy as np

from gazegraph.arrays import Floats, triple
from gazegraph.faces.eyes import Eye
from gazegraph.faces.head import Depth, Head
from gazegraph.faces.reader import Reading
from gazegraph.geometry import vectors
from gazegraph.geometry.projection import clipped, rays, sent_size
from gazegraph.messages.base import UNKNOWN, Point, Pose, Side, Status, Vector
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.people import Person, PersonEye


def describe(
    number: int, reading: Reading, head: Head, info: CameraInfo, depth: Depth | float | None
) -> Person:
    """Return the person with id `number`. `depth` is a depth image, or metres along z."""
    face = reading.on_eyes
    # Where the eyes would show if the head were not turned: that gives the distance and the roll.
    points = np.array([*face.eyes, face.at(0.5, 0), face.at(-0.5, 0)])
    seen, unturned = rays(info, points).reshape(2, 2, 3)
    left, right = map(triple, head.locate(seen, unturned, face.yaw, depth))
    origin = vectors.plus(left, vectors.minus(right, left), 0.5)
    axes = _line_of_sight(origin, triple(unturned[0] - unturned[1]))
    forward = _direction(axes, face.yaw, face.pitch)
    leftward = _direction(axes, face.yaw + np.pi / 2, 0)
    blink = reading.is_blink
    eyes = [
        _eye(side, reading.eyes[side], centre, face.eyes[side], blink)
        for side, centre in zip(Side, (left, right), strict=True)
    ]
    low, high = face.corners
    return Person(
        id=number,
        status=Status.BLINK if blink else Status.VALID,
        box=clipped(low, high, sent_size(info)),
        head=Pose(origin, vectors.from_axes(forward, leftward, vectors.cross(forward, leftward))),
        head_yaw=face.yaw,
        head_pitch=face.pitch,
        head_roll=face.roll,
        depth_sigma=head.relative_sigma * origin[2],
        eye_spacing=face.spacing,
        limbus_radius=head.age.limbus_radius,
        eyes=eyes,
        method=reading.method,
        direction=UNKNOWN if blink else _direction(axes, *reading.angles),
    )


def _line_of_sight(origin: Point, along_eyes: Vector) -> tuple[Vector, Vector, Vector]:
    """Return the axes of the cues' angles: right, up, and from the face to the camera."""
    back = vectors.normalised(vectors.minus((0, 0, 0), origin))
    up = vectors.normalised(vectors.cross(back, along_eyes))
    return vectors.cross(up, back), up, back


def _direction(axes: tuple[Vector, Vector, Vector], right: float, up: float) -> Vector:
    weights = sin(right) * cos(up), sin(up), cos(right) * cos(up)
    x, y, z = (vectors.dot(weights, row) for row in zip(*axes, strict=True))
    return x, y, z


def _eye(side: Side, eye: Eye | None, centre: Point, pixel: Floats, blink: bool) -> PersonEye:
    u, v = pixel.tolist()
    if eye is None:
        return PersonEye(side, Status.OUT_OF_VIEW, centre, u, v)
    status, iris = Status.BLINK, UNKNOWN
    if eye.is_open and not blink:
        status, iris = Status.VALID, (float(eye.iris[0]), float(eye.iris[1]), eye.iris_radius)
    return PersonEye(side, status, centre, u, v, *iris, eye.lids.ravel(), eye.openness)
