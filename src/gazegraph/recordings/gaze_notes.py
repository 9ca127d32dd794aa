"""What a gaze file says about the experiment. Times are seconds on the clock of its samples."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Note(NamedTuple):
    """A message or an event, as the file words it."""

    time: float
    text: str


@dataclass(frozen=True)
class FileTrial:
    """The samples with ``start <= time < end``. A file's trials are in order and never overlap."""

    name: str
    start: float
    end: float
    stimulus: str = ""
    conditions: Mapping[str, str] = field(default_factory=dict)
