"""Pupil and glints from an infrared image."""

from dataclasses import dataclass, field
from math import nan

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.base import UNKNOWN, Header, Message, Status, Vector
from gazegraph.messages.limbus import Ellipse


@dataclass(slots=True)
class EyeFeatures(Message):
    """Pixels of the full image; `glints` is u0, v0, u1, v1, ..."""

    header: Header
    status: Status
    pupil: Ellipse = field(default_factory=Ellipse)
    glints: Floats = field(default_factory=lambda: np.empty(0))
    outline_seen: float = nan
    direction: Vector = UNKNOWN
    image_width: int = 0
    image_height: int = 0

    def row(self) -> list[float]:
        """Return pupil and glints as mappings take them."""
        return [self.pupil.cx, self.pupil.cy, *self.glints.tolist()]
