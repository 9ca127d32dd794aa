"""Gaze from any source, and the screen that it may fall on."""

from dataclasses import dataclass, field
from math import nan

from gazegraph.messages.base import UNKNOWN, Header, Message, Point, Side, Status, Vector


@dataclass(slots=True)
class EyeGaze(Message):
    """One eye's share of a `Gaze`."""

    side: Side
    status: Status
    origin: Point = UNKNOWN
    direction: Vector = UNKNOWN
    optical_axis: Vector = UNKNOWN
    screen_x: float = nan
    screen_y: float = nan
    reflection_u: float = nan
    reflection_v: float = nan
    pupil_diameter: float = nan


@dataclass(slots=True)
class Gaze(Message):
    """Where the person looks. ``Gaze(header, status)`` is an invalid sample: all NaN."""

    header: Header
    status: Status
    origin: Point = UNKNOWN
    direction: Vector = UNKNOWN
    error95: float = nan
    screen_x: float = nan
    screen_y: float = nan
    reflection_u: float = nan
    reflection_v: float = nan
    eyes: list[EyeGaze] = field(default_factory=list)
    person: int = 0


@dataclass(slots=True)
class Screen(Message):
    """A screen's corners in the header's frame."""

    header: Header
    top_left: Point
    top_right: Point
    bottom_left: Point
    viewer: Point
    width_px: int
    height_px: int
