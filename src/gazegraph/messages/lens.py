"""The focus motor's state."""

from dataclasses import dataclass
from enum import IntEnum
from math import nan

from gazegraph.messages.base import Header, Message


class LensMode(IntEnum):
    """What the lens is doing."""

    READY = 0
    MOVING = 1
    HOMING = 2
    FAULT = 3


@dataclass(slots=True)
class LensState(Message):
    """Where the lens is and where it was sent."""

    header: Header
    mode: LensMode
    position: float = nan
    target: float = nan
    focus_distance: float = nan
    subject_distance: float = nan
