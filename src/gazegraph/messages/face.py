"""The subject's face and the crops of their eyes."""

from dataclasses import dataclass, field
from math import nan

from gazegraph.messages.base import UNKNOWN, Header, Message, Point, Pose, Side, Status
from gazegraph.messages.camera import CameraInfo, CompressedImage, RegionOfInterest
from gazegraph.messages.people import NOBODY


@dataclass(slots=True)
class Face(Message):
    """The subject in the wide camera's frame."""

    header: Header
    status: Status
    box: RegionOfInterest = field(default_factory=RegionOfInterest)
    left_eye: Point = UNKNOWN
    right_eye: Point = UNKNOWN
    others: list[RegionOfInterest] = field(default_factory=list)
    person: int = NOBODY


@dataclass(slots=True)
class EyeCamera(Message):
    """How one eye was seen: all that geometry needs besides the pixels."""

    side: Side
    camera_info: CameraInfo
    camera_pose: Pose = field(default_factory=Pose)
    depth: float = nan
    depth_sigma: float = nan
    limbus_radius: float = nan
    head_roll: float = 0.0


@dataclass(slots=True)
class EyeCrop(Message):
    """One eye's picture."""

    view: EyeCamera
    image: CompressedImage


@dataclass(slots=True)
class EyeImage(Message):
    """One narrow frame's crops."""

    header: Header
    status: Status
    crops: list[EyeCrop] = field(default_factory=list)
    person: int = NOBODY
