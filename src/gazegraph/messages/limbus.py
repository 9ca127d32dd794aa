"""The limbus as found in the eye crops."""

from dataclasses import dataclass, field
from math import nan

from gazegraph.messages.base import Header, Message, Status
from gazegraph.messages.face import EyeCamera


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
    """One eye's limbus, in pixels of its crop."""

    view: EyeCamera
    status: Status
    ellipse: Ellipse = field(default_factory=Ellipse)


@dataclass(slots=True)
class Limbus(Message):
    """One frame's limbi, in the order of its crops."""

    header: Header
    status: Status
    eyes: list[EyeLimbus] = field(default_factory=list)
