"""A rig's cameras and focus motors. Lengths are in metres, in the wide camera's frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import nan

import cv2
import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.messages.base import Header, Pose
from gazegraph.messages.camera import CameraInfo
from gazegraph.rig.optics import ThinLens

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Motor:
    """A focus motor, in its controller's units. The mapping is NaN until it is calibrated."""

    axis: str
    travel: tuple[float, float]
    speed: float
    at_infinity: float = nan
    per_mm: float = nan
    simulated: bool = False
    setup: tuple[str, ...] = ()

    def position(self, extension: float) -> float:
        """Return the position for an extension of the lens, which may lie beyond the travel."""
        return self.at_infinity + self.per_mm * extension * 1000

    def extension(self, position: float) -> float:
        return (position - self.at_infinity) / self.per_mm / 1000

    def within_travel(self, position: float) -> float:
        return min(max(position, self.travel[0]), self.travel[1])


@dataclass(frozen=True)
class Camera:
    """An ideal pinhole camera. `rotation` is a rotation vector in radians."""

    frame_id: str
    width: int
    height: int
    focal_length_px: float
    position: Triple = (0.0, 0.0, 0.0)
    rotation: Triple = (0.0, 0.0, 0.0)

    @cached_property
    def axes(self) -> Floats:
        """The camera's x, y and z as columns."""
        return np.asarray(cv2.Rodrigues(np.array(self.rotation, float))[0])

    @cached_property
    def pose(self) -> Pose:
        angle = np.linalg.norm(self.rotation)
        x, y, z = (np.array(self.rotation) * np.sinc(angle / (2 * np.pi)) / 2).tolist()
        return Pose(self.position, (x, y, z, float(np.cos(angle / 2))))

    def sees(self, points: Floats, margin: float = 0.0) -> Mask:
        """Tell which (n, 3) points of its frame are in view, or within `margin` metres of it."""
        half_view = points[:, 2:] * (self.width, self.height) / self.focal_length_px / 2
        return np.asarray(np.all(np.abs(points[:, :2]) < half_view + margin, axis=1))

    def from_wide(self, points: Floats) -> Floats:
        """Return (..., 3) points in this camera's frame."""
        return np.asarray((points - self.position) @ self.axes)

    def to_wide(self, points: Floats) -> Floats:
        """Return (..., 3) points of this camera's frame in the wide camera's."""
        return np.asarray(points @ self.axes.T + self.position)

    def camera_info(self, stamp: int = 0) -> CameraInfo:
        """Return the calibration of the ideal camera."""
        f, cx, cy = self.focal_length_px, (self.width - 1) / 2, (self.height - 1) / 2
        p = np.array([[f, 0, cx, 0], [0, f, cy, 0], [0, 0, 1, 0]], float)
        header = Header(stamp, self.frame_id)
        return CameraInfo(header, self.height, self.width, k=p[:, :3].ravel(), p=p.ravel())


@dataclass(frozen=True, kw_only=True)
class NarrowCamera(Camera):
    """A camera that sees the eyes. `motors` holds its focus motor by the controller's name."""

    name: str
    focal_length: float
    f_number: float
    motors: Mapping[str, Motor] = field(default_factory=dict)

    @property
    def lens(self) -> ThinLens:
        return ThinLens(self.focal_length, self.f_number, self.focal_length / self.focal_length_px)

    def motor(self, controller: str) -> Motor:
        if controller not in self.motors:
            raise InputError(
                f"the rig file has no {controller} motor for the camera {self.name}; "
                "add one under 'motors', or choose another controller"
            )
        return self.motors[controller]


@dataclass(frozen=True)
class Rig:
    """One wide camera, and the narrow ones under it."""

    subject_distance: float
    wide: Camera
    narrow: tuple[NarrowCamera, ...]

    def camera(self, name: str) -> NarrowCamera:
        """Return the narrow camera of that name."""
        for camera in self.narrow:
            if camera.name == name:
                return camera
        names = ", ".join(camera.name for camera in self.narrow)
        raise InputError(f"the rig file has no camera {name!r}; it has {names}")

    def with_camera(self, changed: NarrowCamera) -> "Rig":
        """Return the rig with `changed` in place of the camera of its name."""
        narrow = tuple(changed if c.name == changed.name else c for c in self.narrow)
        return Rig(self.subject_distance, self.wide, narrow)
