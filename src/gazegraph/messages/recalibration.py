"""What the recalibrator learns from, and what it reports."""

from dataclasses import dataclass

from gazegraph.messages.base import Header, Message, Stamp


@dataclass(slots=True)
class Anchor(Message):
    """The application's belief that the person looked at a point of the screen."""

    header: Header
    start: Stamp
    end: Stamp
    screen_x: float
    screen_y: float

    @property
    def is_near_screen(self) -> bool:
        """False for NaN, and for pixels sent by mistake."""
        return abs(self.screen_x - 0.5) <= 1 and abs(self.screen_y - 0.5) <= 1


@dataclass(slots=True)
class Saccade(Message):
    """One saccade of the raw gaze; the header's stamp is its first sample."""

    header: Header
    end: Stamp
    start_x: float
    start_y: float
    end_x: float
    end_y: float
    amplitude: float
    peak_velocity: float


@dataclass(slots=True)
class Recalibration(Message):
    """Whether gaze is being corrected, and why."""

    header: Header
    applied: bool
    frozen: bool
    reason: str
    saccades: int
    anchors: int
