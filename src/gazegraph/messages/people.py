"""Everyone in view of a camera: their heads, their eyes, and where they appear to look."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import nan

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.base import UNKNOWN, Header, Message, Point, Pose, Side, Status, Vector
from gazegraph.messages.camera import CameraInfo, RegionOfInterest

NOBODY = 0
"""Ids count from one."""


class Method(IntEnum):
    """What read a direction from a face."""

    NETWORK = 0
    LANDMARKS = 1
    HEAD = 2


@dataclass(slots=True)
class PersonEye(Message):
    """One eye of a `Person`. Pixels are those of the picture as it was sent."""

    side: Side
    status: Status
    centre: Point = UNKNOWN
    u: float = nan
    v: float = nan
    iris_u: float = nan
    iris_v: float = nan
    iris_radius: float = nan
    lids: Floats = field(default_factory=lambda: np.zeros(0))
    openness: float = nan


@dataclass(slots=True)
class Person(Message):
    """One face. `status` says whether `direction` holds; the head is known regardless."""

    id: int
    status: Status
    box: RegionOfInterest = field(default_factory=RegionOfInterest)
    head: Pose = field(default_factory=Pose)
    head_yaw: float = nan
    head_pitch: float = nan
    head_roll: float = nan
    depth_sigma: float = nan
    eye_spacing: float = nan
    limbus_radius: float = nan
    eyes: list[PersonEye] = field(default_factory=list)
    method: Method = Method.HEAD
    direction: Vector = UNKNOWN


@dataclass(slots=True)
class People(Message):
    """One frame's faces. `status` is the subject's: NO_FACE while they are not in view."""

    header: Header
    status: Status
    camera_info: CameraInfo
    subject: int = NOBODY
    people: list[Person] = field(default_factory=list)

    def the_subject(self) -> Person | None:
        """Return the subject, if they are in view."""
        return next((person for person in self.people if person.id == self.subject), None)
