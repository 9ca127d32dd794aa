"""The corneal reflection, unwarped into the person's own view (after Nishino and Nayar)."""

from dataclasses import replace
from math import atan2, pi, radians

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels, unit
from gazegraph.corneal.anatomy import ADULT_LIMBUS_RADIUS, MILLIMETRE, Traits, population
from gazegraph.corneal.reflection import reflection_point
from gazegraph.corneal.sightline import rotation_matrix
from gazegraph.corneal.unwarp_iris import without_iris
from gazegraph.errors import InputError
from gazegraph.geometry.ellipse import moved
from gazegraph.geometry.patches import colour
from gazegraph.geometry.projection import project
from gazegraph.messages.base import Vector
from gazegraph.messages.cornea import CorneaView, Projection
from gazegraph.messages.face import EyeCrop
from gazegraph.messages.gaze import EyeGaze
from gazegraph.messages.images import decompress
from gazegraph.messages.limbus import Ellipse

FIELD_OF_VIEW = radians(80)
DOWN = (0.0, 1.0, 0.0)
_MIN_LIMBUS_PX = 12
_STEP = 8
_NEAREST_IN_RADII = 3
_LEAST_FACING = 0.3
_PARALLEL = 1e-6
_MARK_SHARE, _MARK_ARM = 1 / 64, [[2.5], [5]]
"""Of the view's height; and where each arm of the mark starts and ends, in that unit."""
_MARK_STROKES = ((0, 0, 0), 3), ((80, 255, 80), 1)
_SUBPIXEL_BITS = 4


def perspective(
    forward: Vector, size: int, field_of_view: float = FIELD_OF_VIEW, down: Vector = DOWN
) -> CorneaView:
    """Return a square view about a direction."""
    ahead = unit(np.array(forward))
    right = np.cross(down, ahead)
    if np.linalg.norm(right) < _PARALLEL:  # straight up or down, where any roll will do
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
        view, pose = crop.view, crop.view.camera_pose
        self._info = view.camera_info
        self._axes = rotation_matrix(pose.orientation)
        self._centre = np.subtract(eye.origin, pose.position) @ self._axes
        radius = view.limbus_radius if view.limbus_radius > 0 else ADULT_LIMBUS_RADIUS
        self._traits = Traits(*population(radius).mean)
        known = [*self._centre, *eye.direction, *eye.optical_axis, *self._info.k, radius]
        if not np.isfinite(known).all() or self._centre[2] < _NEAREST_IN_RADII * radius:
            raise InputError("the gaze lacks the cornea's place or axes; use the corneal rig's")
        pixels, rim = decompress(crop.image), self._rim(np.array(eye.optical_axis) @ self._axes)
        if not _MIN_LIMBUS_PX <= rim.r_major <= max(pixels.shape):
            raise InputError("the eye is too small or too large in its crop; move the camera")
        corner = np.array([rim.cx, rim.cy]) - rim.r_major
        x, y = np.clip(corner, 0, np.array(pixels.shape[1::-1]) - 1).astype(int).tolist()
        part = pixels[y:, x:][: int(2 * rim.r_major), : int(2 * rim.r_major)]
        self._pixels = colour(part)
        if suppress_iris:
            self._pixels = without_iris(self._pixels, moved(rim, -x, -y))
        self._shift = self._correction(eye) - (x, y)

    def unwarp(self, view: CorneaView) -> Pixels:
        """Return the BGR picture of a view."""
        # The map is smooth, so it is worked out on a coarse grid, one cell larger all round.
        x, y = (np.arange(-1, length / _STEP + 1) for length in (view.width, view.height))
        grid = np.dstack(np.meshgrid(x, y)) * _STEP + (_STEP - 1) / 2
        coarse = (self._locate(view.directions(grid)) + self._shift).astype(np.float32)
        fine = cv2.resize(coarse, None, fx=_STEP, fy=_STEP)[_STEP:, _STEP:]
        where = cv2.split(fine[: view.height, : view.width])
        return np.asarray(cv2.remap(self._pixels, where[0], where[1], cv2.INTER_CUBIC), np.uint8)

    def _locate(self, directions: Floats) -> Floats:
        """Return the crop's pixels that mirror directions."""
        radius = float(self._traits.cornea_radius_mm) * MILLIMETRE
        points = reflection_point(directions.reshape(-1, 3) @ self._axes, self._centre, radius)
        return project(self._info, points).reshape(*directions.shape[:-1], 2)

    def _correction(self, eye: EyeGaze) -> Floats:
        """Return the shift that puts the gaze on its reflection pixel, which is calibrated."""
        stated = self._info.from_full_image(np.array([eye.reflection_u, eye.reflection_v]))
        return np.asarray(np.nan_to_num(stated - self._locate(np.array(eye.direction))))

    def _rim(self, optical_axis: Floats) -> Ellipse:
        """Return a usual limbus's outline about the pupil's expected centre."""
        traits = self._traits
        pupil = (
            self._centre
            + (traits.cornea_radius_mm - traits.pupil_depth_mm) * MILLIMETRE * optical_axis
        )
        (cx, cy), (x, y) = project(self._info, np.array([pupil, self._centre])).tolist()
        radius = float(
            self._info.image_matrix()[0, 0] * traits.limbus_radius_mm * MILLIMETRE / pupil[2]
        )
        facing = max(float(-optical_axis @ unit(pupil)), _LEAST_FACING)
        return Ellipse(cx, cy, radius, facing * radius, (atan2(cy - y, cx - x) + pi / 2) % pi)


def mark_gaze(picture: Pixels, view: CorneaView, direction: Vector) -> None:
    """Draw a sight that leaves the point of gaze itself free."""
    centre, size = view.pixels(np.array(direction)), view.height * _MARK_SHARE
    if not np.isfinite(centre).all():
        return
    arms = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[:, None] * _MARK_ARM
    lines = list(np.rint(2**_SUBPIXEL_BITS * (centre + size * arms)).astype(np.int32))
    for ink, thickness in _MARK_STROKES:
        cv2.polylines(picture, lines, False, ink, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def own_view(crop: EyeCrop, eye: EyeGaze, size: int = 256) -> Pixels:
    """Return what a valid eye sees, in BGR, with the point of gaze marked in the middle."""
    view = perspective(eye.direction, size)
    picture = Reflection(crop, eye).unwarp(view)
    mark_gaze(picture, view, eye.direction)
    return picture
