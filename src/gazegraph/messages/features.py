"""Pupil and glints from an infrared image."""

from dataclasses import dataclass, field

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.base import Header, Message, Status
from gazegraph.messages.limbus import Ellipse


@dataclass(slots=True)
class EyeFeatures(Message):
    """Pixels of the full image; `glints` is u0, v0, u1, v1, ..."""

    header: Header
    status: Status
    pupil: Ellipse = field(default_factory=Ellipse)
    glints: Floats = field(default_factory=lambda: np.empty(0))
