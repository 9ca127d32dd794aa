"""Faces in the person's own view."""

from dataclasses import dataclass
from math import radians

import numpy as np

from gazegraph.arrays import Floats, angle_between
from gazegraph.corneal.unwarp import DOWN, Reflection, perspective
from gazegraph.faces.finder import FaceFinder, Tile
from gazegraph.messages.base import Vector
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.messages.cornea import CorneaFace, CorneaView

_WIDEST_SPACING = radians(16)  # between the eyes of an adult 0.22 m away
_LEAST_SCORE = 0.7  # streaks of the iris sometimes scrape past the finder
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
    reflection: Reflection, gaze: Vector, finder: FaceFinder, down: Vector = DOWN
) -> list[SeenFace]:
    """Return the faces within 40 degrees of the gaze."""
    size = min(finder.size)
    view = perspective(gaze, size, down=down)
    found = finder.find(reflection.unwarp(view), [Tile(np.full(2, (size - 1) / 2), 1.0)])
    spacings = [float(angle_between(*view.directions(face.pose.eyes))) for face in found]
    return [
        SeenFace(view.directions(face.pose.centre), _RADIUS * spacing)
        for face, spacing in zip(found, spacings, strict=True)
        if face.score >= _LEAST_SCORE and spacing < _WIDEST_SPACING
    ]
