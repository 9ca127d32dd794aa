"""The eyes as one narrow camera sees them: projected, refined and cut out."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import atan2, inf

import numpy as np

from gazegraph.arrays import Floats, Mask, Pixels
from gazegraph.geometry.cutting import BLOCK, MIN_RADIUS_PX, cut_eye
from gazegraph.geometry.iris_template import find_iris
from gazegraph.geometry.projection import clipped, project
from gazegraph.messages.base import SECOND, Side, Status
from gazegraph.messages.camera import CameraInfo, Image, RegionOfInterest
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.images import to_pixels
from gazegraph.messages.people import Person
from gazegraph.rig.cameras import Camera

# Half widths and heights, in limbus radii.
_SURROUND_LOCKED, _SURROUND_SEARCHING = np.array([2.7, 2.1]), np.array([4.2, 4.2])
_REACH = 3
_MAX_CORRECTION = 4
_LOCK_SECONDS = 0.5
_TRUST_SECONDS = 0.09
"""For so long after a sure match the crop only follows the head: it has room for a saccade."""
_VIEW_MARGIN = 0.04
"""Metres by which a face may miss the narrow cameras and still become the subject."""
_NEAREST = 0.02
_IDLE_WINDOW = 0.375, 0.625


@dataclass(frozen=True)
class Expectation:
    """Where the left and right eye should show, in pixels of the full image."""

    projected: Floats
    radii: Floats
    depths: Floats
    limbus_radius: float
    roll: float
    margins: Floats
    """From each limbus to the sensor's nearest edge, in radii; negative outside."""

    @property
    def in_view(self) -> Mask:
        return self.margins >= 0

    @property
    def merit(self) -> float:
        """Higher for more eyes in view, then for more room round them."""
        room = np.clip(self.margins, -1, _MAX_CORRECTION)
        return float(np.sum(np.where(self.in_view, 2 * _MAX_CORRECTION + room, 0)))


class EyeView:
    """Learns by how much each eye misses its projection, and crops where it really is."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.forget()

    def forget(self) -> None:
        self._corrections = np.zeros((2, 2))
        self._locked_at = np.full(2, -inf)

    def expect(self, eyes: Floats, limbus_radius: float, info: CameraInfo) -> Expectation:
        """Project the (2, 3) eyes from the wide camera's frame."""
        points = self.camera.from_wide(eyes)
        points[:, 2] = np.maximum(points[:, 2], _NEAREST)
        projected = info.to_full_image(project(info, points))
        radii = info.k[0] * limbus_radius / points[:, 2]
        centres = self._corrected(projected, radii)
        to_edge = np.minimum(centres, (info.width, info.height) - centres).min(axis=1)
        across, down = projected[0] - projected[1]
        roll, margins = atan2(down, across), to_edge / radii - 1
        return Expectation(projected, radii, points[:, 2], limbus_radius, roll, margins)

    def window(self, where: Expectation | None, info: CameraInfo) -> RegionOfInterest:
        """Return the part of the sensor that the next frames need."""
        surrounds = self._surrounds(info.header.stamp)
        low, high = np.outer(_IDLE_WINDOW, (info.width, info.height))
        if where and (near := where.margins > -surrounds[:, 0]).any():
            centres = self._corrected(where.projected, where.radii)[near]
            half = (surrounds * where.radii[:, None])[near]
            low, high = (centres - half).min(axis=0), (centres + half).max(axis=0)
        return clipped(low // BLOCK * BLOCK, -(-high // BLOCK) * BLOCK, (info.width, info.height))

    def crop(
        self, image: Image, info: CameraInfo, where: Expectation, relative_sigma: float
    ) -> tuple[Status, list[tuple[EyeCamera, Pixels]]]:
        """Return the eyes whose limbus is whole in `image`, or why there are none."""
        if where.radii.max() < MIN_RADIUS_PX * max(info.binning_x, info.binning_y, 1):
            return Status.TOO_FAR, []
        crops = []
        for side in Side:
            if cut := self._cut(image, info, where, side):
                depth = float(where.depths[side])
                sizes = depth, relative_sigma * depth, where.limbus_radius, where.roll
                crops.append((EyeCamera(side, cut[0], self.camera.pose, *sizes), cut[1]))
        return Status.VALID if crops else Status.OUT_OF_VIEW, crops

    def _corrected(self, projected: Floats, radii: Floats) -> Floats:
        return projected + self._corrections * radii[:, None]

    def _surrounds(self, stamp: int) -> Floats:
        locked = np.abs(stamp / SECOND - self._locked_at) < _LOCK_SECONDS
        return np.where(locked[:, None], _SURROUND_LOCKED, _SURROUND_SEARCHING)

    def _cut(
        self, image: Image, info: CameraInfo, where: Expectation, side: Side
    ) -> tuple[CameraInfo, Pixels] | None:
        radius = where.radii[side] / max(info.binning_x, 1)
        expected = self._corrected(where.projected, where.radii)[side]
        centre = info.from_full_image(expected)
        half = self._surrounds(image.header.stamp)[side] * radius
        roi = clipped(centre - half, centre + half, (image.width, image.height))
        if min(roi.width, roi.height) < 2 * radius:
            return None
        pixels, corner = to_pixels(image, roi), np.array([roi.x_offset, roi.y_offset])
        centre = self._refine(pixels, centre - corner, radius, where.roll, side, image.header.stamp)
        return cut_eye(pixels, info, centre, radius, (roi.x_offset, roi.y_offset))

    def _refine(
        self, pixels: Pixels, guess: Floats, radius: float, roll: float, side: Side, stamp: int
    ) -> Floats:
        if abs(stamp / SECOND - self._locked_at[side]) < _TRUST_SECONDS:
            return guess
        iris = find_iris(pixels, guess, radius, _REACH, roll)
        if iris and iris.sure:
            correction = self._corrections[side] + (iris.centre - guess) / radius
            self._corrections[side] = correction if np.hypot(*correction) < _MAX_CORRECTION else 0
            self._locked_at[side] = stamp / SECOND
        elif abs(stamp / SECOND - self._locked_at[side]) < _LOCK_SECONDS:
            return guess  # a blink, through which the crop stays put
        else:  # a faint match serves this frame, but the search returns to the projection
            self._corrections[side] *= 0.8
        return iris.centre if iris else guess


def off_axis(cameras: Sequence[Camera], person: Person, _: CameraInfo) -> float:
    """Return the metres from a person's eyes to the nearest axis of a camera that sees them."""
    distances = [inf]
    for camera in cameras:
        points = camera.from_wide(np.array([eye.centre for eye in person.eyes]))
        distances += np.linalg.norm(points[camera.sees(points, _VIEW_MARGIN), :2], axis=1).tolist()
    return min(distances)
