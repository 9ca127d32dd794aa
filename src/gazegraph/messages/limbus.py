"""The limbus as found in the eye crops."""

from dataclasses import dataclass, field
from math import nan

import numpy as np
from numpy.typing import NDArray

from gazegraph.messages.base import Header, Message, Status
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.people import NOBODY


@dataclass(frozen=True, slots=True)
class Ellipse(Message):
    """An ellipse in pixels; `angle` turns the major axis from +x towards +y, in radians."""

    cx: float = nan
    cy: float = nan
    r_major: float = nan
    r_minor: float = nan
    angle: float = nan


@dataclass(slots=True)
class EyeLimbus(Message):
    """One eye's limbus and pupil, in pixels of its crop. Edges are u, v, sigma, u, v, ..."""

    view: EyeCamera
    status: Status
    ellipse: Ellipse = field(default_factory=Ellipse)
    edges: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    pupil: Ellipse = field(default_factory=Ellipse)
    pupil_edges: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    highlights: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))


@dataclass(slots=True)
class Limbus(Message):
    """One frame's limbi, in the order of its crops."""

    header: Header
    status: Status
    eyes: list[EyeLimbus] = field(default_factory=list)
    person: int = NOBODY
