"""What the cornea mirrors."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import nan, tan

import numpy as np

from gazegraph.arrays import Floats, unit
from gazegraph.messages.base import UNKNOWN, Header, Message, Status, Vector
from gazegraph.messages.camera import RegionOfInterest


class Projection(IntEnum):
    """How directions are laid out in a view."""

    PERSPECTIVE = 0
    PANORAMA = 1


@dataclass(frozen=True, slots=True)
class CorneaView(Message):
    """The geometry of the person's own view, which is not mirrored."""

    projection: Projection = Projection.PERSPECTIVE
    forward: Vector = UNKNOWN
    down: Vector = UNKNOWN
    field_of_view: float = nan
    width: int = 0
    height: int = 0

    def directions(self, pixels: Floats) -> Floats:
        """Return the unit vectors, in the gaze's frame, that (..., 2) pixels show."""
        x, y = np.moveaxis((pixels - self._middle) / self._scale, -1, 0)
        if self.projection == Projection.PANORAMA:
            rays = np.stack([np.cos(y) * np.sin(x), np.sin(y), np.cos(y) * np.cos(x)], -1)
        else:
            rays = unit(np.stack([x, y, np.ones_like(x)], -1))
        return np.asarray(rays @ self._axes)

    def pixels(self, directions: Floats) -> Floats:
        """Undo `directions`. What lies behind a perspective view is NaN."""
        x, y, z = np.moveaxis(directions @ self._axes.T, -1, 0)
        if self.projection == Projection.PANORAMA:
            places = np.stack([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))], -1)
        else:
            places = np.stack([x, y], -1) / np.where(z > 0, z, nan)[..., None]
        return np.asarray(places * self._scale + self._middle)

    @property
    def _axes(self) -> Floats:
        return np.array([np.cross(self.down, self.forward), self.down, self.forward])

    @property
    def _middle(self) -> Floats:
        return np.array([(self.width - 1) / 2, (self.height - 1) / 2])

    @property
    def _scale(self) -> float:
        half = self.field_of_view / 2
        return self.width / 2 / (half if self.projection == Projection.PANORAMA else tan(half))


@dataclass(slots=True)
class CorneaFace(Message):
    """A face in the person's own view."""

    box: RegionOfInterest
    direction: Vector
    angular_radius: float
    looked_at: bool


@dataclass(slots=True)
class CorneaFaces(Message):
    """The faces in one corneal view."""

    header: Header
    status: Status
    faces: list[CorneaFace] = field(default_factory=list)
    view: CorneaView = field(default_factory=CorneaView)
