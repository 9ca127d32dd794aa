"""The corneal reflection, unwarped into the person's own view (after Nishino and Nayar)."""

from dataclasses import replace
from math import atan2, pi, radians

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels, unit
from gazegraph.corneal.reflection import reflection_point
from gazegraph.corneal.unwarp_iris import without_iris
from gazegraph.errors import InputError
from gazegraph.messages.base import Pose, Vector
from gazegraph.messages.cornea import CorneaView, Projection
from gazegraph.messages.face import EyeCrop
from gazegraph.messages.gaze import EyeGaze
from gazegraph.messages.images import decompress
from gazegraph.messages.limbus import Ellipse

FIELD_OF_VIEW = radians(80)
DOWN = (0.0, 1.0, 0.0)
CORNEA_RADIUS = 0.0078
_LIMBUS_RADIUS = 0.0057
_PUPIL_BEHIND_APEX = 0.00305  # where the cornea makes it appear
_MIN_LIMBUS_PX = 12
_STEP = 8


def perspective(
    forward: Vector, size: int, field_of_view: float = FIELD_OF_VIEW, down: Vector = DOWN
) -> CorneaView:
    """Return a square view about a direction."""
    ahead = unit(np.array(forward))
    right = np.cross(down, ahead)
    if np.linalg.norm(right) < 1e-6:  # straight up or down, where any roll will do
        right = np.cross(np.eye(3)[np.abs(ahead).argmin()], ahead)
    below = np.cross(ahead, unit(right))
    return CorneaView(
        Projection.PERSPECTIVE,
        tuple(ahead.tolist()),
        tuple(below.tolist()),
        field_of_view,
        size,
        size,
    )


def panorama(height: int, down: Vector = DOWN) -> CorneaView:
    """Return a level view of 180 by 90 degrees towards the camera's side, which holds still."""
    forward = np.cross(down, (1.0, 0.0, 0.0))
    view = perspective(tuple(forward.tolist()), height, pi, down)
    return replace(view, projection=Projection.PANORAMA, width=2 * height)


class Reflection:
    """What one cornea mirrors. Directions are in the frame of `eye`, which must be valid."""

    def __init__(self, crop: EyeCrop, eye: EyeGaze, suppress_iris: bool = True) -> None:
        info, pose = crop.view.camera_info, crop.view.camera_pose
        self._axes = _axes(pose)
        self._centre = np.subtract(eye.origin, pose.position) @ self._axes
        self._matrix, self._distortion = info.image_matrix(), info.d
        known = [*self._centre, *eye.direction, *eye.optical_axis, *self._matrix.ravel()]
        if not np.isfinite(known).all() or self._centre[2] < 2 * CORNEA_RADIUS:
            raise InputError("the gaze lacks the cornea's place or axes; use the corneal rig's")
        pixels, rim = decompress(crop.image), self._rim(np.array(eye.optical_axis) @ self._axes)
        if not _MIN_LIMBUS_PX <= rim.r_major <= max(pixels.shape):
            raise InputError(
                "the eye is too small, or does not fit its crop; bring the camera closer"
            )
        # The reflection pixel holds the person's calibration, so the gaze must come out there.
        if np.isfinite([eye.reflection_u, eye.reflection_v]).all():
            origin, step = info.to_full_image(np.array([[0.0, 0.0], [1.0, 1.0]]))
            stated = (np.array([eye.reflection_u, eye.reflection_v]) - origin) / (step - origin)
            self._matrix[:2, 2] += stated - self._locate(np.array(eye.direction))
        corner = np.array([rim.cx, rim.cy]) - rim.r_major
        x, y = np.clip(corner, 0, np.array(pixels.shape[1::-1]) - 1).astype(int).tolist()
        part = pixels[y:, x:][: int(2 * rim.r_major), : int(2 * rim.r_major)]
        self._matrix[:2, 2] -= x, y
        self._pixels = np.asarray(part if part.ndim == 3 else cv2.merge([part] * 3), np.uint8)
        if suppress_iris:
            self._pixels = without_iris(self._pixels, replace(rim, cx=rim.cx - x, cy=rim.cy - y))

    def unwarp(self, view: CorneaView) -> Pixels:
        """Return the BGR picture of a view."""
        # The map is smooth, so it is worked out on a coarse grid, one cell larger all round.
        x, y = (np.arange(-1, length / _STEP + 1) for length in (view.width, view.height))
        grid = np.dstack(np.meshgrid(x, y)) * _STEP + (_STEP - 1) / 2
        coarse = self._locate(view.directions(grid)).astype(np.float32)
        fine = cv2.resize(coarse, None, fx=_STEP, fy=_STEP)[_STEP:, _STEP:]
        where = cv2.split(fine[: view.height, : view.width])
        return np.asarray(cv2.remap(self._pixels, where[0], where[1], cv2.INTER_CUBIC), np.uint8)

    def _locate(self, directions: Floats) -> Floats:
        return self._project(reflection_point(directions @ self._axes, self._centre, CORNEA_RADIUS))

    def _project(self, points: Floats) -> Floats:
        still = np.zeros(3)
        pixels, _ = cv2.projectPoints(
            points.reshape(-1, 3), still, still, self._matrix, self._distortion
        )
        return np.asarray(pixels, float).reshape(*points.shape[:-1], 2)

    def _rim(self, optical_axis: Floats) -> Ellipse:
        """Return a usual limbus's outline about the pupil's expected centre."""
        pupil = self._centre + (CORNEA_RADIUS - _PUPIL_BEHIND_APEX) * optical_axis
        (cx, cy), (x, y) = self._project(np.array([pupil, self._centre])).tolist()
        radius = float(self._matrix[0, 0] * _LIMBUS_RADIUS / pupil[2])
        facing = max(float(-optical_axis @ unit(pupil)), 0.3)
        return Ellipse(cx, cy, radius, facing * radius, (atan2(cy - y, cx - x) + pi / 2) % pi)


def mark_gaze(picture: Pixels, view: CorneaView, direction: Vector) -> None:
    """Draw a sight that leaves the point of gaze itself free."""
    centre, size = view.pixels(np.array(direction)), view.height / 64
    if not np.isfinite(centre).all():
        return
    arms = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[:, None] * [[2.5], [5]]
    lines = list(np.rint(16 * (centre + size * arms)).astype(np.int32))
    for colour, thickness in (((0, 0, 0), 3), ((80, 255, 80), 1)):
        cv2.polylines(picture, lines, False, colour, thickness, cv2.LINE_AA, 4)


def own_view(crop: EyeCrop, eye: EyeGaze, size: int = 256) -> Pixels:
    """Return what a valid eye sees, in BGR, with the point of gaze marked in the middle."""
    view = perspective(eye.direction, size)
    picture = Reflection(crop, eye).unwarp(view)
    mark_gaze(picture, view, eye.direction)
    return picture


def _axes(pose: Pose) -> Floats:
    *vector, real = pose.orientation
    across = np.cross(np.eye(3), vector)
    return np.asarray(np.eye(3) + 2 * real * across + 2 * across @ across)
