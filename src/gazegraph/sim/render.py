"""Whole pictures of the simulated person: the wide view with depth, and the close-up."""

from collections.abc import Sequence
from math import prod

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats, Pixels
from gazegraph.sim.anatomy import Anatomy
from gazegraph.sim.eyeball import EyePainter
from gazegraph.sim.face import draw_portrait, fixed_point
from gazegraph.sim.person import Moment, chance
from gazegraph.sim.room import Room
from gazegraph.sim.space import Frame, Viewpoint

SHARP = 0.7
"""The blur of a lens in focus, as a Gaussian's sigma in pixels."""
_FACE_PLANE = Frame(np.array([0, 0, -0.0055]))  # in the head: level with the lids
_SKIN_STEP = 8
_WALL_MM = 1600
_WALL = (150, 158, 160)
_SLACK = 2**16


class _NoiseBank:
    """Random values made once, and read from another place in each frame."""

    def __init__(self, values: NDArray[np.uint8]) -> None:
        self._values = values

    def take(self, shape: tuple[int, ...], generator: np.random.Generator) -> Pixels:
        if len(self._values) < prod(shape) + _SLACK:
            self._values = np.resize(self._values, prod(shape) + _SLACK)
        start = generator.integers(_SLACK)
        return self._values[start : start + prod(shape)].reshape(shape)


class Sensor:
    """Adds noise of about 1.7 grey levels."""

    def __init__(self) -> None:
        self._bank = _NoiseBank(chance(0).poisson(1.5, 300_007).astype(np.uint8))

    def expose(self, image: Pixels, stamp: int) -> Pixels:
        generator = chance(stamp)
        cv2.add(image, self._bank.take(image.shape, generator), image)
        cv2.subtract(image, self._bank.take(image.shape, generator), image)
        return image


class CloseUp:
    """What a narrow camera sees: in colour with `room` mirrored, or under infrared `lights`."""

    def __init__(
        self, anatomy: Anatomy, room: Room | None = None, lights: Sequence[Floats] = ()
    ) -> None:
        self.eyes = EyePainter(anatomy, room, lights)
        self._portrait = draw_portrait(2, anatomy.eye_spacing)
        conversion = cv2.COLOR_BGRA2BGR if room else cv2.COLOR_BGRA2GRAY
        self._skin = cv2.cvtColor(self._portrait.pixels, conversion)
        self._sensor = Sensor()

    def render(self, camera: Viewpoint, moment: Moment, stamp: int, blur: float = SHARP) -> Pixels:
        # Skin has no fine detail, so it is placed in a small image that is then enlarged.
        width, height = camera.size
        offset = (1 / _SKIN_STEP - 1) / 2
        shrink = np.array([[1 / _SKIN_STEP, 0, offset], [0, 1 / _SKIN_STEP, offset], [0, 0, 1]])
        warp = camera.homography(moment.head.child(_FACE_PLANE)) @ self._portrait.to_metres
        size = -(-width // _SKIN_STEP), -(-height // _SKIN_STEP)
        small = cv2.warpPerspective(self._skin, shrink @ warp, size)
        skin = cv2.resize(small, None, fx=_SKIN_STEP, fy=_SKIN_STEP)
        image = np.ascontiguousarray(skin[:height, :width], np.uint8)
        for eye in moment.eyes:
            self.eyes.paint(image, camera, eye, blur)
        return self._sensor.expose(image, stamp)


class WideView:
    """What the wide camera sees: the person before a wall, and depth with noise and holes."""

    def __init__(self, anatomy: Anatomy, camera: Viewpoint) -> None:
        self._camera = camera
        pixels_per_mm = camera.matrix[0, 0] / camera.depth(np.zeros(3)) / 1000
        self._portrait = draw_portrait(min(pixels_per_mm, 3), anatomy.eye_spacing)
        self._wall = np.full((*camera.size[::-1], 3), _WALL, np.uint8)
        self._sensor = Sensor()
        errors = chance(1).normal(10, 2, 300_007).clip(1, 19).round()
        errors[chance(2).random(len(errors)) < 0.03] = 0
        self._depth_errors = _NoiseBank(errors.astype(np.uint8))

    def render(self, moment: Moment, stamp: int) -> tuple[Pixels, NDArray[np.uint16]]:
        """Return BGR pixels, and depth in millimetres with 0 in the holes."""
        camera = self._camera
        warp = camera.homography(moment.head.child(_FACE_PLANE)) @ self._portrait.to_metres
        person = cv2.warpPerspective(self._portrait.pixels, warp, camera.size)
        outline = cv2.compare(cv2.extractChannel(person, 3), 128, cv2.CMP_GE)  # type: ignore[call-overload]
        image = self._wall.copy()
        cv2.copyTo(cv2.cvtColor(person, cv2.COLOR_BGRA2BGR), outline, image)
        for eye in moment.eyes:
            _sketch_eye(image, camera.project(eye.lids), camera.project(eye.limbus(16)))
        return self._sensor.expose(image, stamp), self._depth(warp, outline, stamp)

    def _depth(self, warp: Floats, outline: Pixels, stamp: int) -> NDArray[np.uint16]:
        height, width = outline.shape
        a, b, c = (np.linalg.inv(warp)[2] / 1000).astype(np.float32)  # a plane's 1 / depth
        x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)
        plane = (1 / np.maximum(a * x + (b * y + c)[:, None], 1e-4)).astype(np.uint16)
        depth = np.full(outline.shape, _WALL_MM, np.uint16)
        cv2.copyTo(plane, outline, depth)
        errors = self._depth_errors.take(depth.shape, chance(stamp))
        depth += errors
        depth -= 10
        depth *= errors > 0
        return depth


def _sketch_eye(image: Pixels, lids: Floats, limbus: Floats) -> None:
    """Draw an eye of a few dozen pixels: four times too large, then reduced."""
    x0, y0 = np.maximum(lids.min((0, 1)) - 2, 0).astype(int)
    x1, y1 = np.maximum(lids.max((0, 1)) + 3, 0).astype(int)
    patch = image[y0:y1, x0:x1]
    if not patch.size:
        return
    lids, limbus = (4 * (points - (x0, y0)) + 1.5 for points in (lids, limbus))
    large = cv2.resize(patch, None, fx=4, fy=4, interpolation=cv2.INTER_NEAREST)
    ball, opening = np.full_like(large, 185), np.zeros(large.shape[:2], np.uint8)
    (iris, pupil), shift = fixed_point(np.stack([limbus, 0.4 * limbus + 0.6 * limbus.mean(0)]))
    cv2.fillConvexPoly(ball, iris, (42, 54, 74), cv2.LINE_8, shift)
    cv2.fillConvexPoly(ball, pupil, (36, 38, 42), cv2.LINE_8, shift)
    (upper, lower), shift = fixed_point(lids)
    cv2.fillPoly(opening, [np.concatenate([upper, lower[::-1]])], (255,), cv2.LINE_8, shift)
    cv2.copyTo(ball, opening, large)
    cv2.polylines(large, [upper], False, (22, 26, 34), 3, cv2.LINE_8, shift)
    patch[:] = cv2.resize(large, patch.shape[1::-1], interpolation=cv2.INTER_AREA)
