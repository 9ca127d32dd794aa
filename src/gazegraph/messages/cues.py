"""What a camera's gaze rests on, and the lights of the room."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import nan

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.base import Header, Message, Vector


class FollowedEye(IntEnum):
    """Which eye the gaze is taken from. The first two equal `Side`."""

    LEFT = 0
    RIGHT = 1
    BOTH = 2
    UNDECIDED = 3


@dataclass(frozen=True, slots=True)
class RoomLight(Message):
    """A steady light that corneas have mirrored."""

    direction: Vector
    in_use: bool
    seen_share: float


@dataclass(slots=True)
class Cues(Message):
    """Each cue's share of the subject's gaze, and what would narrow its error."""

    header: Header
    names: list[str] = field(default_factory=list)
    weights: Floats = field(default_factory=lambda: np.empty(0))
    followed_eye: FollowedEye = FollowedEye.BOTH
    lights: list[RoomLight] = field(default_factory=list)
    lights_error: float = nan
    advice: str = ""
