"""How a face lies in a picture."""

from cmath import phase, rect
from dataclasses import dataclass
from functools import cached_property
from math import cos, hypot, radians, sin

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.geometry.patches import scale_of, transformed

EYES_SHOW_WITHIN = radians(50)
"""Of yaw or pitch. A head that is turned further is read by its pose alone."""
_MIDDLE_BELOW_EYES = 0.45
_CORNERS = np.array([(-1.1, -1.3), (1.1, 1.3)])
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

    @cached_property
    def _axes(self) -> tuple[complex, complex]:
        """Between the eyes, and a spacing along them. Complex numbers are quicker than arrays."""
        left, right = (complex(*eye) for eye in self.eyes.tolist())
        return (left + right) / 2, rect(self.spacing, phase(left - right))

    @property
    def roll(self) -> float:
        """Radians from the picture's +x towards +y."""
        return phase(self._axes[1])

    @property
    def between_eyes(self) -> Floats:
        return self.at(0, 0)

    @cached_property
    def centre(self) -> Floats:
        """The middle of the face."""
        return self.at(-_AXIS_BEHIND_EYES * sin(self.yaw), _MIDDLE_BELOW_EYES * cos(self.pitch))

    @property
    def corners(self) -> Floats:
        """The top left and bottom right of an upright box round the face."""
        return np.asarray(self.centre + self.spacing * _CORNERS)

    @property
    def shows_eyes(self) -> bool:
        return not self.vague and max(abs(self.yaw), abs(self.pitch)) < EYES_SHOW_WITHIN

    def at(self, across: float, down: float) -> Floats:
        """Return the pixel that lies so many spacings from between the eyes."""
        pixel = self._axes[0] + complex(across, down) * self._axes[1]
        return np.array((pixel.real, pixel.imag))

    def apart(self, other: "FacePose") -> float:
        """Return the distance between two faces, in spacings of the larger."""
        return hypot(*(self.centre - other.centre).tolist()) / max(self.spacing, other.spacing)

    def overlaps(self, other: "FacePose") -> bool:
        return self.apart(other) < 1

    def moved(self, matrix: Floats) -> "FacePose":
        """Return the face under a 2x3 similarity."""
        spacing = self.spacing * scale_of(matrix)
        return FacePose(transformed(matrix, self.eyes), spacing, self.yaw, self.pitch, self.vague)
