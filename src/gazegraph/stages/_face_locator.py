"""From wide frames, and depth if there is any, to the subject's eyes in space."""

from collections.abc import Sequence
from math import inf

import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.errors import InputError
from gazegraph.faces.appearance import Gallery
from gazegraph.faces.detector import Detection, FaceDetector
from gazegraph.faces.head import Age, Head
from gazegraph.faces.subject import SubjectTracker
from gazegraph.geometry.motion import Motion
from gazegraph.geometry.projection import clipped, rays
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.camera import CameraInfo, Image, RegionOfInterest
from gazegraph.messages.face import Face
from gazegraph.messages.images import to_pixels
from gazegraph.rig.cameras import Camera

_VIEW_MARGIN = 0.04
"""Metres by which a face may miss the narrow cameras and still become the subject."""


class FaceLocator:
    """The subject is the first face in `region`, or else in view of one of the `cameras`.

    With neither, it is the face nearest the middle of the picture.
    """

    def __init__(
        self, detector: FaceDetector, age: Age, region: Sequence[float], cameras: Sequence[Camera]
    ) -> None:
        self._age, self._cameras = age, () if region else cameras
        self._region = np.reshape(region or (0, 0, 1, 1), (2, 2))
        self._frame: tuple[float, Pixels, CameraInfo] | None = None
        self.tracker = SubjectTracker(detector, self._rank)
        self.become(Gallery())

    def become(self, subject: Gallery) -> None:
        """Forget the person, and follow the one in `subject`; if it is empty, choose again."""
        self.tracker.become(subject)
        self._forget_head()

    def select(self, x: float, y: float) -> None:
        """Follow the face at a point of the last frame, from 0 to 1 across and down."""
        if self._frame is None:
            raise InputError("no picture has arrived yet; check the camera")
        seconds, pixels, _ = self._frame
        if not self.tracker.select(seconds, pixels, np.array([x, y]) * pixels.shape[1::-1]):
            raise InputError("no face was found there; try again when the person faces the camera")
        self._forget_head()

    def locate(
        self, image: Image, info: CameraInfo, depth: tuple[Image, CameraInfo] | None
    ) -> Face:
        """Return the subject's face in the next frame, and update `motion` with it."""
        seconds, pixels = image.header.stamp / SECOND, to_pixels(image)
        self._frame = seconds, pixels, info
        found = self.tracker.update(seconds, pixels)
        others = [_box(face, pixels) for face in self.tracker.others]
        if found is None:
            return Face(image.header, Status.NO_FACE, others=others)
        eyes = self.head.locate(rays(info, found.eyes), depth)
        self.motion.update(seconds, eyes)
        left, right = (tuple(eye) for eye in eyes.tolist())
        return Face(image.header, Status.VALID, _box(found, pixels), left, right, others=others)

    def _forget_head(self) -> None:
        self.head, self.motion = Head(self._age), Motion()

    def _rank(self, face: Detection) -> float:
        assert self._frame
        _, pixels, info = self._frame
        if self._cameras:
            eyes = Head(self._age).locate(rays(info, face.eyes), None)
            return min(_off_axis(camera, eyes) for camera in self._cameras)
        place = face.centre / pixels.shape[1::-1]
        inside = np.all((self._region[0] <= place) & (place <= self._region[1]))
        return float(np.linalg.norm(place - self._region.mean(axis=0))) if inside else inf


def _off_axis(camera: Camera, eyes: Floats) -> float:
    """Return the nearer eye's distance from the camera's axis, or infinity if it is out of view."""
    points = camera.from_wide(eyes)
    seen = points[camera.sees(points, _VIEW_MARGIN)]
    return float(np.linalg.norm(seen[:, :2], axis=1).min(initial=inf))


def _box(face: Detection, pixels: Pixels) -> RegionOfInterest:
    return clipped(face.box[:2], face.box[:2] + face.box[2:], (pixels.shape[1], pixels.shape[0]))
