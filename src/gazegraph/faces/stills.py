"""The people in a picture that stands alone."""

from math import isfinite, nan

import numpy as np
from numpy.typing import ArrayLike

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.faces import choice
from gazegraph.faces.head import AGES, Head, find_age
from gazegraph.faces.mesh import FaceShape
from gazegraph.faces.person import describe
from gazegraph.faces.pose import FacePose
from gazegraph.faces.reader import MAX_PEOPLE, FaceReader, given_pose, in_picture
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.people import People, Person

_LEAST_GIVEN_SPACING_PX = 4


class StillReader:
    """Takes `FaceTracker`'s `age` and `method`, and keeps nothing from one picture to the next."""

    def __init__(self, age: str = "adult", method: str = "auto", face_model: str = "") -> None:
        self._age, self.reader = find_age(age), FaceReader(method, face_model)
        self.method = self.reader.method

    def people(self, pixels: Pixels, info: CameraInfo) -> People:
        """Return up to eight people, the largest faces, numbered from left to right."""
        shapes = sorted(self._shapes(pixels), key=lambda shape: shape.pose.centre[0])
        people, adults = [], set()
        for number, shape in enumerate(shapes, start=1):
            if (
                self._age is not AGES["adult"]
                and len(shapes) > 1
                and choice.is_grown(shape.maturity)
            ):
                adults.add(number)
            head = Head(AGES["adult"] if number in adults else self._age)
            people.append(describe(number, self.reader.read(pixels, shape.pose), head, info, None))
        subject = choice.choose(people, adults, info, choice.in_region())
        return People(info.header, choice.subject_status(people, subject), info, subject, people)

    def given(
        self,
        pixels: Pixels,
        info: CameraInfo,
        eyes: ArrayLike,
        yaw: float = nan,
        pitch: float = nan,
        depth: float = nan,
    ) -> Person:
        """Return the person whose face another tracker found; the picture need only show the eyes.

        `eyes` are the (2, 2) pixels between each eye's corners: the person's left, then their
        right. `yaw` (to the picture's right) and `pitch` (up) are radians from the line to the
        camera, and `depth` is metres along z. What is NaN is taken from the picture.
        """
        points = np.asarray(eyes, float)
        if points.shape != (2, 2) or not any(in_picture(eye, 0, pixels) for eye in points):
            raise InputError("the eyes must be two pairs of u and v, in pixels of the picture")
        face = FacePose.frontal(points)
        if not face.spacing > _LEAST_GIVEN_SPACING_PX:
            raise InputError("the eyes are at one place; give them in pixels of the picture")
        if depth <= 0 or abs(yaw) > np.pi / 2 or abs(pitch) > np.pi / 2:
            raise InputError("the depth must be above zero, and the head within 90 degrees")
        if not isfinite(yaw + pitch) and (shape := self.reader.mesh.find(pixels, face)).logit > 0:
            face = shape.pose
        yaw, pitch = yaw if isfinite(yaw) else face.yaw, pitch if isfinite(pitch) else face.pitch
        reading = self.reader.read(pixels, given_pose(points, yaw, pitch))
        return describe(
            1, reading, Head(self._age), info, float(depth) if isfinite(depth) else None
        )

    def _shapes(self, pixels: Pixels) -> list[FaceShape]:
        shapes: list[FaceShape] = []
        for found in sorted(self.reader.finder.find(pixels), key=lambda f: -f.pose.spacing):
            shape = self.reader.shape(pixels, found) if len(shapes) < MAX_PEOPLE else None
            if shape and not any(shape.pose.overlaps(s.pose) for s in shapes):
                shapes.append(shape)
        return shapes
