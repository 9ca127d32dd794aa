"""Sessions, trials, and the record of how a result was computed."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import nan

from gazegraph.messages.base import UNKNOWN, Header, Message, Point
from gazegraph.messages.calibration import CalibrationPoint


class MarkerKind(IntEnum):
    """What a marker announces."""

    NOTE = 0
    TRIAL_START = 1
    TRIAL_END = 2
    STIMULUS_ON = 3
    STIMULUS_OFF = 4

    @classmethod
    def _missing_(cls, value: object) -> "MarkerKind":
        """An experiment's mistake must cost neither a node nor the bag that holds it."""
        return cls.NOTE


@dataclass(slots=True)
class Marker(Message):
    """An event of the experiment, at the header's stamp."""

    header: Header
    kind: MarkerKind
    label: str = ""
    screen_x: float = nan
    screen_y: float = nan
    position: Point = UNKNOWN


@dataclass(slots=True)
class Session(Message):
    """Who is being tracked, and whether they are being recorded."""

    header: Header
    id: str = ""
    participant: str = ""
    recording: bool = False
    bag: str = ""
    directory: str = ""
    consent: bool = False
    withdrawn: bool = False


@dataclass(slots=True)
class Calibration(Message):
    """The profile, mapping or warp in force for samples later than the header's stamp."""

    header: Header
    session: str
    reason: str
    document: str
    error: float = nan
    points: list[CalibrationPoint] = field(default_factory=list)
    file: str = ""
    room: str = ""


@dataclass(slots=True)
class Settings(Message):
    """One node's parameters, and what it offers."""

    header: Header
    node: str
    stage: str
    version: str
    parameters: str
    topics: list[str] = field(default_factory=list)
    services: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Terms(Message):
    """What a tracker's licence demands of a recording."""

    header: Header
    attribution: str
    needs_consent: bool


@dataclass(slots=True)
class Playback(Message):
    """The bag that is being played. Times are in seconds."""

    header: Header
    bag: str
    position: float
    duration: float
    ended: bool = False
