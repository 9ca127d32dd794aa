"""What all messages share: stamps, vectors, the header and the status of a sample."""

from dataclasses import dataclass
from enum import IntEnum
from math import nan
from typing import Annotated, ClassVar

Stamp = Annotated[int, "builtin_interfaces/msg/Time"]
"""Nanoseconds of ROS time."""
Point = Annotated[tuple[float, float, float], "geometry_msgs/msg/Point"]
Vector = Annotated[tuple[float, float, float], "geometry_msgs/msg/Vector3"]
Quaternion = Annotated[tuple[float, float, float, float], "geometry_msgs/msg/Quaternion"]
"""In ROS's order: x, y, z, w."""

SECOND = 10**9
UNKNOWN = (nan, nan, nan)


class Message:
    """Base of the dataclasses that mirror a ROS type, field for field.

    The type is ``gazegraph_ros/msg/<class name>`` unless ``ros_type=`` gives another.
    """

    __slots__ = ()
    ROS_TYPE: ClassVar[str]

    def __init_subclass__(cls, ros_type: str = "") -> None:
        # dataclass(slots=True) builds each class a second time, without the keyword.
        if "ROS_TYPE" not in vars(cls):
            cls.ROS_TYPE = ros_type or f"gazegraph_ros/msg/{cls.__name__}"


@dataclass(frozen=True, slots=True)
class Header(Message, ros_type="std_msgs/msg/Header"):
    """The time of capture and the frame of the message's coordinates."""

    stamp: Stamp = 0
    frame_id: str = ""


@dataclass(frozen=True, slots=True)
class Pose(Message, ros_type="geometry_msgs/msg/Pose"):
    """A child frame's origin (m) and rotation in its parent."""

    position: Point = (0.0, 0.0, 0.0)
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)


class Status(IntEnum):
    """Whether a sample holds an answer, and if not, why."""

    VALID = 0
    NO_FACE = 1
    OUT_OF_VIEW = 2
    TOO_FAR = 3
    BLINK = 4
    DEFOCUSED = 5
    LOST = 6
    UNCALIBRATED = 7
    UNSURE = 8
    """Only in `Attention`: there is gaze, but its error is too wide for the targets."""

    @classmethod
    def _missing_(cls, value: object) -> "Status":
        """Another program's reason, or a later release's, still means that there is no answer."""
        return cls.LOST


class Side(IntEnum):
    """The person's own left or right."""

    LEFT = 0
    RIGHT = 1
