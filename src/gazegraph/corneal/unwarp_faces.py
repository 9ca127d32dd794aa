"""Faces in the person's own view."""

from dataclasses import dataclass
from math import radians, tan

import numpy as np

from gazegraph.arrays import Floats, angle_between
from gazegraph.corneal.unwarp import DOWN, FIELD_OF_VIEW, Reflection, perspective
from gazegraph.faces.detector import FaceDetector
from gazegraph.messages.base import Vector
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.messages.cornea import CorneaFace, CorneaView

_SPACINGS = radians(3.6), radians(16)  # between the eyes of an adult 1 m and 0.22 m away
_LEAST_SCORE = 0.65  # streaks of the iris sometimes scrape past the detector
_RADIUS = 1.4  # of a face, in spacings of its eyes


@dataclass(frozen=True)
class SeenFace:
    """A face's direction from the eye, and the angle from its middle to its edge."""

    direction: Floats
    radius: float

    def shown_in(self, view: CorneaView, gaze: Vector) -> CorneaFace:
        """Return it with its box in `view`, which is empty if it lies outside."""
        x, y, z = self.direction.tolist()
        around = perspective((x, y, z), 2, 2 * self.radius, view.down)
        edges = view.pixels(around.directions(np.array([[-0.5, -0.5], [1.5, 1.5]])))
        edges = np.clip(np.nan_to_num(np.sort(edges, axis=0)), 0, (view.width, view.height))
        (left, top), (right, bottom) = edges.round().astype(int).tolist()
        box = RegionOfInterest(left, top, max(bottom - top, 0), max(right - left, 0))
        looked_at = angle_between(self.direction, np.array(gaze)) <= self.radius
        return CorneaFace(box, (x, y, z), self.radius, bool(looked_at))


def find_faces(
    reflection: Reflection, gaze: Vector, detector: FaceDetector, down: Vector = DOWN
) -> list[SeenFace]:
    """Return the faces within 40 degrees of the gaze."""
    pixels_per_radian = detector.least_spacing / _SPACINGS[0]
    view = perspective(gaze, round(2 * tan(FIELD_OF_VIEW / 2) * pixels_per_radian), down=down)
    spacings = detector.least_spacing, _SPACINGS[1] * pixels_per_radian
    return [
        SeenFace(
            view.directions(face.centre),
            _RADIUS * float(angle_between(*view.directions(face.eyes))),
        )
        for face in detector.detect(reflection.unwarp(view), spacings)
        if face.score >= _LEAST_SCORE
    ]
