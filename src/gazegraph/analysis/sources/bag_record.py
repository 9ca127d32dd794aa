"""What a bag holds beside the gaze: other gaze, and the record of the session."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gazegraph.analysis.sources.clock import Clock
from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.graph.topics import Topic
from gazegraph.messages.base import Status
from gazegraph.messages.codec import M
from gazegraph.recordings.columns import Columns
from gazegraph.recordings.formats.bag import DIRECTION, POINT

BASIC = "header.stamp", "status", *POINT, *DIRECTION


@dataclass
class Samples:
    """`Gaze` messages as arrays. Stamps never decrease."""

    stamps: Integers
    status: Integers
    points: Floats
    directions: Floats

    @classmethod
    def take(cls, columns: Columns) -> "Samples":
        """Move the `BASIC` fields out of `columns`."""
        points, directions = (pop_stack(columns, paths) for paths in (POINT, DIRECTION))
        stamps = np.maximum.accumulate(columns.pop("header.stamp"))
        return cls(stamps, known_status(columns.pop("status")), points, directions)

    @cached_property
    def valid(self) -> Mask:
        return np.asarray(self.status == Status.VALID)

    def at(self, stamps: Integers) -> "Samples":
        """Return the samples with these stamps; where there is none, a lost one."""
        rows = np.searchsorted(self.stamps, stamps).clip(max=len(self.stamps) - 1)
        absent = self.stamps[rows] != stamps
        found = Samples(stamps, self.status[rows], self.points[rows], self.directions[rows])
        found.status[absent] = Status.LOST
        found.points[absent] = found.directions[absent] = np.nan
        return found


@dataclass(frozen=True)
class BagRecord:
    namespace: str
    delay: int
    """From the first sample's stamp to its log time, which may be of another clock."""
    clock: Clock | None
    raw: Samples | None
    truth: Samples | None
    whole: dict[Topic[Any], list[Any]]

    def messages(self, topic: Topic[M]) -> list[M]:
        return self.whole[topic]


def known_status(status: Integers) -> Integers:
    """Another program's reason, or a later release's, still means that there is no answer."""
    return np.where((status < 0) | (status > max(Status)), Status.LOST, status)


def pop_stack(columns: Columns, paths: tuple[str, ...]) -> Floats:
    return np.column_stack([columns.pop(path) for path in paths])
