"""How a face lies in a picture."""

from dataclasses import dataclass, replace
from math import atan2, cos, hypot, radians, sin

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.geometry.patches import transformed

EYES_SHOW_WITHIN = radians(50)
"""Of yaw or pitch. A head that is turned further is read by its pose alone."""
_MIDDLE_BELOW_EYES = 0.45
_BOX = np.array([2.2, 2.6])
_AXIS_BEHIND_EYES = 0.4
"""All three in eye spacings."""


@dataclass(frozen=True)
class FacePose:
    """The (2, 2) pixels of the `eyes`: the person's left, then their right.

    `spacing` is what would lie between them if the head were not turned. `yaw` and `pitch` are
    radians from the line to the camera, along the line of the eyes and across it.
    """

    eyes: Floats
    spacing: float
    yaw: float = 0.0
    pitch: float = 0.0
    vague: bool = False
    """The face is known only roughly, as when much of it is hidden."""

    @classmethod
    def frontal(cls, eyes: Floats) -> "FacePose":
        return cls(eyes, hypot(*(eyes[0] - eyes[1])))

    @property
    def roll(self) -> float:
        """Radians from the picture's +x towards +y."""
        x, y = self.eyes[0] - self.eyes[1]
        return atan2(y, x)

    @property
    def between_eyes(self) -> Floats:
        return np.asarray((self.eyes[0] + self.eyes[1]) / 2)

    @property
    def centre(self) -> Floats:
        """The middle of the face."""
        return self.at(-_AXIS_BEHIND_EYES * sin(self.yaw), _MIDDLE_BELOW_EYES * cos(self.pitch))

    @property
    def corners(self) -> Floats:
        """The top left and bottom right of an upright box round the face."""
        return np.asarray(self.centre + np.outer((-0.5, 0.5), self.spacing * _BOX))

    @property
    def shows_eyes(self) -> bool:
        return not self.vague and max(abs(self.yaw), abs(self.pitch)) < EYES_SHOW_WITHIN

    def at(self, across: float, down: float) -> Floats:
        """Return the pixel that lies so many spacings from between the eyes."""
        x, y = self.spacing * cos(self.roll), self.spacing * sin(self.roll)
        return np.add(self.between_eyes, (across * x - down * y, across * y + down * x))

    def apart(self, other: "FacePose") -> float:
        """Return the distance between two faces, in spacings of the larger."""
        return hypot(*(self.centre - other.centre)) / max(self.spacing, other.spacing)

    def overlaps(self, other: "FacePose") -> bool:
        return self.apart(other) < 1

    def moved(self, matrix: Floats) -> "FacePose":
        """Return the face under a 2x3 similarity."""
        spacing = self.spacing * hypot(*matrix[0, :2])
        return replace(self, eyes=transformed(matrix, self.eyes), spacing=spacing)
