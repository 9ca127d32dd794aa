"""Lays a bag's stamps end to end where the computer's clock was set back while it recorded."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from gazegraph.analysis.timeline import Timeline
from gazegraph.arrays import Integers
from gazegraph.graph.topics import Topic
from gazegraph.messages.base import SECOND, Header
from gazegraph.recordings.bag_reader import Bag
from gazegraph.recordings.columns import Columns

T = TypeVar("T")

_LATE = SECOND
"""A message may be recorded this long before or after the gaze of its moment."""


@dataclasses.dataclass(frozen=True)
class Clock:
    """For each piece between two steps, the shift of its stamps, and where it then starts."""

    shifts: Integers
    starts: Integers

    def shift(self, stamps: Integers, arrivals: Integers) -> Integers:
        """Return what to add to stamps. `arrivals` are those of the gaze before each, mended."""
        margins = np.array([[0], [-_LATE], [_LATE]])
        pieces = np.maximum(np.searchsorted(self.starts, arrivals + margins, "right") - 1, 0)
        choices = self.shifts[pieces]
        return np.asarray(np.choose(np.abs(stamps + choices - arrivals).argmin(axis=0), choices))

    def follow(self, items: Iterable[tuple[int, T]]) -> Iterator[tuple[int, T]]:
        """Shift the stamps of a steady stream, such as a camera's."""
        shifts, last = self.shifts.tolist(), 0
        for stamp, item in items:
            while len(shifts) > 1 and stamp + shifts[0] < last:
                shifts.pop(0)
            last = stamp + shifts[0]
            yield last, item


def mend_clock(
    bag: Bag,
    source: Topic[Any],
    columns: dict[Topic[Any], Columns],
    messages: dict[Topic[Any], list[Any]],
) -> Clock | None:
    """Shift the stamps of all that was read. Return None if `source` never went back."""
    stamps = columns[source]["header.stamp"]
    # One sample that came late is no step.
    steps = np.flatnonzero((stamps[1:-1] < stamps[:-2]) & (stamps[2:] < stamps[:-2])) + 1
    if not len(steps):
        return None
    firsts, period = np.append(0, steps), Timeline(stamps[: steps[0]]).period
    shifts = np.append(0, np.cumsum(stamps[steps - 1] + period - stamps[steps]))
    mended = stamps + np.repeat(shifts, np.diff(firsts, append=len(stamps)))
    clock, samples_before, count = Clock(shifts, mended[firsts]), defaultdict(list), 0
    for found, _, _ in bag.records(*columns, *messages):
        count += found.topic is source
        samples_before[found.topic].append(max(count - 1, 0))
    for topic, fields in columns.items():
        own = fields["header.stamp"]
        fields["header.stamp"] = own + clock.shift(own, mended[samples_before[topic]])
    for topic, read in messages.items():
        own = np.array([message.header.stamp for message in read], np.int64)
        moves = clock.shift(own, mended[samples_before[topic]])
        messages[topic] = list(map(_shifted, read, moves.tolist()))
    return clock


def _shifted(message: Any, shift: int) -> Any:
    times = {n: getattr(message, n) + shift for n in ("start", "end") if hasattr(message, n)}
    header = Header(message.header.stamp + shift, message.header.frame_id)
    return dataclasses.replace(message, header=header, **times)
