"""The looks of a calibration, the check of its result, and the showing of their targets."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import nan

from gazegraph.messages.base import Header, Message, Stamp


@dataclass(frozen=True, slots=True)
class CalibrationPoint(Message):
    """One look of a calibration or a validation. Angles are in radians."""

    id: str
    screen_x: float = nan
    screen_y: float = nan
    error: float = nan
    scatter: float = nan
    problem: str = ""


@dataclass(slots=True)
class CalibrationPoints(Message):
    """The looks that the next ``solve`` will fit."""

    header: Header
    session: str
    points: list[CalibrationPoint] = field(default_factory=list)
    message: str = ""


@dataclass(slots=True)
class Validation(Message):
    """The published gaze at targets that no calibration was fitted to."""

    header: Header
    session: str
    accuracy: float = nan
    scatter: float = nan
    points: list[CalibrationPoint] = field(default_factory=list)


class RunKind(IntEnum):
    """What a run's targets are for."""

    CALIBRATION = 0
    VALIDATION = 1
    GRID = 2


class RunState(IntEnum):
    """A run that never ends was cancelled."""

    RUNNING = 0
    DONE = 1
    CANCELLED = 2


@dataclass(frozen=True, slots=True)
class Run(Message):
    """A series of targets being shown, known by its `start`."""

    header: Header
    session: str
    start: Stamp
    kind: RunKind
    state: RunState = RunState.RUNNING
    shown: int = 0
    total: int = 0
