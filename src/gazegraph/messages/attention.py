"""Things to look at, and looks at them."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import nan

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.base import (
    UNKNOWN,
    Header,
    Message,
    Point,
    Pose,
    Quaternion,
    Stamp,
    Status,
    Vector,
)


class Shape(IntEnum):
    """Which fields of a `Target` describe it."""

    SPHERE = 0
    PLANE = 1
    SCREEN = 2
    DIRECTION = 3


@dataclass(frozen=True, slots=True)
class Target(Message):
    """A named thing that may be looked at."""

    name: str
    shape: int = Shape.SPHERE
    frame_id: str = ""
    pose: Pose = field(default_factory=Pose)
    radius: float = 0.0
    width: float = 0.0
    height: float = 0.0
    left: float = 0.0
    top: float = 0.0
    right: float = 0.0
    bottom: float = 0.0
    direction: Vector = (0.0, 0.0, 0.0)
    angular_radius: float = 0.0
    eye_contact: bool = False
    lifetime: float = 0.0
    file: str = ""
    for_session: bool = False


@dataclass(slots=True)
class Targets(Message):
    """Targets to add, move or remove, and the one that is probably being watched."""

    header: Header
    targets: list[Target] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    watched: str = ""
    watched_for: float = 0.0


@dataclass(frozen=True, slots=True)
class Transform(Message, ros_type="geometry_msgs/msg/Transform"):
    """A child frame's origin (m) and rotation in its parent."""

    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True, slots=True)
class TransformStamped(Message, ros_type="geometry_msgs/msg/TransformStamped"):
    """Where a frame lies in the header's. A stamp of 0 holds at all times."""

    header: Header
    child_frame_id: str
    transform: Transform


@dataclass(slots=True)
class Attention(Message):
    """What is being looked at now."""

    header: Header
    status: Status
    target: str = ""
    probability: float = nan
    start: Stamp = 0
    dwell: float = 0.0
    eye_contact: bool = False
    origin: Point = UNKNOWN
    direction: Vector = UNKNOWN
    point: Point = UNKNOWN
    candidates: list[str] = field(default_factory=list)
    probabilities: Floats = field(default_factory=lambda: np.empty(0))
    person: int = 0


@dataclass(slots=True)
class Look(Message):
    """The start or the end of one look."""

    header: Header
    target: str
    ended: bool
    start: Stamp
    end: Stamp
    dwell: float
    eye_contact: bool
    lost: float = 0.0
    interrupted: bool = False
    person: int = 0


@dataclass(slots=True)
class TFMessage(Message, ros_type="tf2_msgs/msg/TFMessage"):
    """What ``/tf`` and ``/tf_static`` carry."""

    transforms: list[TransformStamped]
