"""What a reader takes from a file, before units, time and trials are settled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gazegraph.arrays import Floats, Integers
from gazegraph.recordings.gaze_notes import FileTrial
from gazegraph.recordings.gaze_samples import PupilUnit

MAX_SAMPLES = 50_000_000


@dataclass(frozen=True)
class Axes:
    """A format's coordinates, in the words of `GazeOptions`. None is left to the numbers."""

    unit: str | None
    origin: str | None = "top-left"
    y_axis: str = "down"
    flat_degrees: bool = False
    """Whether degrees are PsychoPy's, which grow in proportion to pixels."""


@dataclass(frozen=True)
class Facts:
    """What a file says of its recording as a whole."""

    screen_px: Sequence[float] | None = None
    screen_mm: Sequence[float] | None = None
    distance_mm: float | None = None
    unit: str | None = None
    origin: str | None = None
    y_axis: str | None = None
    pupil_unit: PupilUnit | None = None
    participant: str = ""
    validation_deg: float | None = None


class RawNote(NamedTuple):
    """A message in a `row` of the file. Without a `stamp`, it goes with the next sample."""

    row: int
    stamp: float
    text: str


class Labels(NamedTuple):
    """What the columns say from one `row` on; None where there is no such column."""

    row: int
    trial: str | None = None
    stimulus: str | None = None
    condition: str | None = None


@dataclass
class RawGaze:
    """One row a sample, as `GazeRecording` has them, but in the file's own numbers."""

    format: str
    axes: Axes
    rows: Integers
    stamps: Floats
    time_unit: str | None
    eyes: dict[str, Floats]
    """NaN where the file says that an eye was lost."""
    flagged: bool = True
    """Whether it says so, and need not write a number such as 0 instead."""
    facts: Facts = field(default_factory=Facts)
    pupils: dict[str, Floats] = field(default_factory=dict)
    targets: Floats | None = None
    origins: Floats | None = None
    notes: Sequence[RawNote] = ()
    labels: Sequence[Labels] = ()
    blocks: Sequence[int] = ()
    """The rows at which the tracker began to record again."""
    trials: Sequence[FileTrial] = ()
    """Those that the file lists outright, in seconds from its first sample."""
