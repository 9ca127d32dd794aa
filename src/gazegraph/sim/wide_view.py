"""The simulated people before a wall, as an ordinary camera sees them, with depth."""

from collections.abc import Sequence
from math import ceil

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats, Pixels
from gazegraph.sim.anatomy import Eye
from gazegraph.sim.face import FACE_PLANE, Colour, draw_portrait, fixed_point, shade
from gazegraph.sim.person import Moment, Person
from gazegraph.sim.room import Lamp
from gazegraph.sim.sensor import depth_noise, lowered, sensor_noise
from gazegraph.sim.space import Viewpoint

_WALL_MM = 3000
_CHEST_BEHIND_MM = 20
_WALL = (150, 158, 160)
_DEPTH_ERROR_MEAN = 10
_FINEST_PER_MM = 3
_EYE_PER_MM = 4
"""Eyes are drawn at least this finely, and then reduced."""
_SCLERA, _PUPIL, _LASH = (190, 196, 206), (16, 16, 18), (40, 48, 66)
_LASH_MM = 0.6
_GLINT, _GLINT_MM = (240, 240, 240), 0.3
_HALF_TORSO = (0.04, 0.15), (0.11, 0.168), (0.16, 0.195), (0.185, 0.25), (0.19, 0.9)
_TORSO = np.array([(x, y, 0) for x, y in _HALF_TORSO] + [(-x, y, 0) for x, y in _HALF_TORSO[::-1]])


class _Figure:
    """A person's portrait, in relief as it shows from the camera's place."""

    def __init__(self, person: Person, camera: Viewpoint) -> None:
        per_mm = min(camera.matrix[0, 0] / camera.depth(person.seat.origin) / 1000, _FINEST_PER_MM)
        portrait = draw_portrait(per_mm, person.anatomy.eye_spacing, person.features)
        portrait = portrait.in_relief(person.seat.from_parent(camera.frame.origin))
        self.portrait, self.corners = portrait, portrait.corners()
        lowered(portrait.pixels)
        self.shirt = person.features.shirt

    def place(self, camera: Viewpoint, moment: Moment) -> tuple[Floats, tuple[slice, slice]]:
        """Return the map from its pixels to those of the part of the image that it may cover."""
        warp = camera.homography(moment.head.child(FACE_PLANE)) @ self.portrait.to_metres
        corners = warp @ self.corners
        ends = (corners[:2] / np.maximum(corners[2], 1e-3)).T.clip(0, camera.size)
        (x0, y0), (x1, y1) = ends.min(0).astype(int), ends.max(0).astype(int)
        return np.array([[1, 0, -x0], [0, 1, -y0], [0, 0, 1]]) @ warp, np.s_[y0:y1, x0:x1]


class WideView:
    """`camera` may turn between frames, but stays in its place."""

    def __init__(self, people: Sequence[Person], camera: Viewpoint) -> None:
        self._figures = [_Figure(person, camera) for person in people]
        self._wall = lowered(np.full((*camera.size[::-1], 3), _WALL, np.uint8))
        self._noise, self._depth_errors = sensor_noise(), depth_noise(_DEPTH_ERROR_MEAN)

    def render(
        self,
        camera: Viewpoint,
        moments: Sequence[Moment],
        stamp: int,
        lamps: Sequence[Lamp] = (),
        with_depth: bool = True,
    ) -> tuple[Pixels, NDArray[np.uint16] | None]:
        """Return BGR pixels, and depth in millimetres with 0 in the holes."""
        image = self._wall.copy()
        wall = _WALL_MM - _DEPTH_ERROR_MEAN
        depth = np.full(image.shape[:2], wall, np.uint16) if with_depth else None
        pairs = zip(self._figures, moments, strict=True)
        for figure, moment in sorted(pairs, key=lambda pair: -camera.depth(pair[1].head.origin)):
            warp, part = figure.place(camera, moment)
            if not image[part].size or camera.depth(moment.head.origin) <= 0:
                continue
            (torso,), shift = fixed_point(camera.project(moment.head.to_parent(_TORSO))[None])
            cv2.fillConvexPoly(image, torso, figure.shirt, cv2.LINE_8, shift)
            if depth is not None:
                chest = round(1000 * camera.depth(moment.head.origin)) + _CHEST_BEHIND_MM
                cv2.fillConvexPoly(depth, torso, (chest,), cv2.LINE_8, shift)
            person = cv2.warpPerspective(figure.portrait.pixels, warp, image[part].shape[1::-1])
            outline = cv2.compare(cv2.extractChannel(person, 3), 128, cv2.CMP_GE)  # type: ignore[call-overload]
            cv2.copyTo(cv2.cvtColor(person, cv2.COLOR_BGRA2BGR), outline, image[part])
            for eye in moment.eyes:
                _draw_eye(image, camera, eye, lamps)
            if depth is not None:
                cv2.copyTo(_plane_depth(warp, outline.shape), outline, depth[part])
        image += self._noise.take(image.shape, stamp)
        if depth is not None:
            errors = self._depth_errors.take(depth.shape, stamp)
            depth += errors
            depth *= errors > 0
        return image, depth


def _plane_depth(warp: Floats, shape: tuple[int, ...]) -> NDArray[np.uint16]:
    """Return millimetres, less the errors' mean. A plane's inverse depth is linear in pixels."""
    a, b, c = (np.linalg.inv(warp)[2] / 1000).astype(np.float32)
    y, x = (np.arange(length, dtype=np.float32) for length in shape)
    depth = np.reciprocal(a * x + (b * y + c)[:, None])
    return np.asarray(depth.astype(np.uint16) - np.uint16(_DEPTH_ERROR_MEAN))


def _draw_eye(image: Pixels, camera: Viewpoint, eye: Eye, lamps: Sequence[Lamp]) -> None:
    per_mm = camera.matrix[0, 0] / camera.depth(eye.frame.origin) / 1000
    lids, margin = camera.project(eye.lids), 1 + 1.5 * per_mm
    x0, y0 = np.maximum(lids.min((0, 1)) - margin, 0).astype(int)
    x1, y1 = np.maximum(lids.max((0, 1)) + margin + 1, 0).astype(int)
    patch = image[y0:y1, x0:x1]
    if not patch.size:
        return
    zoom = ceil(_EYE_PER_MM / per_mm)
    mm = zoom * per_mm

    def enlarged(pixels: Floats) -> tuple[list[NDArray[np.int32]], int]:
        return fixed_point(zoom * (pixels - (x0, y0)) + (zoom - 1) / 2)

    large = cv2.resize(patch, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    ball, opening = np.empty_like(large), np.zeros(large.shape[:2], np.uint8)
    cv2.rectangle(ball, (0, 0), ball.shape[1::-1], _SCLERA, cv2.FILLED)
    limbus = camera.project(eye.limbus(24))
    centre, pupil = limbus.mean(0), camera.project(eye.apparent_pupil())
    share = eye.pupil_radius / eye.anatomy.limbus_width
    rings = np.stack([limbus, centre + 0.86 * (limbus - centre), pupil + share * (limbus - centre)])
    iris = eye.anatomy.iris_colour
    colours: tuple[Colour, ...] = shade(iris, 0.75), iris, _PUPIL
    polygons, shift = enlarged(rings)
    for polygon, colour in zip(polygons, colours, strict=True):
        cv2.fillConvexPoly(ball, polygon, colour, cv2.LINE_8, shift)
    (upper, lower), shift = enlarged(lids)
    cv2.fillPoly(opening, [np.concatenate([upper, lower[::-1]])], (255,), cv2.LINE_8, shift)
    # The lids shade the eyeball, most in its corners.
    light = cv2.blur(opening, (round(7 * mm), round(2.5 * mm)))
    light = cv2.cvtColor(cv2.convertScaleAbs(light, alpha=0.6, beta=102), cv2.COLOR_GRAY2BGR)
    cv2.multiply(ball, light, ball, 1 / 255)
    glints = eye.mirrored([lamp.position for lamp in lamps], camera.frame.origin)
    (points,), shift = enlarged(camera.project(glints[np.isfinite(glints[:, 0])])[None])
    for point in points.tolist():
        cv2.circle(ball, point, round(_GLINT_MM * mm * 2**shift), _GLINT, -1, cv2.LINE_8, shift)
    cv2.copyTo(ball, opening, large)
    lashes = upper - np.array([0, round(0.5 * mm * 2**shift)], np.int32)
    cv2.polylines(large, [lashes], False, _LASH, round(_LASH_MM * mm), cv2.LINE_8, shift)
    cv2.blur(large, (zoom | 1, zoom | 1), large)  # no lens is as sharp as its pixels
    patch[:] = cv2.resize(large, patch.shape[1::-1], interpolation=cv2.INTER_AREA)
