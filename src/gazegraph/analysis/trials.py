"""Stretches of time that markers delimit, and how long each state lasted within them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats, Integers
from gazegraph.messages.base import SECOND
from gazegraph.messages.study import Marker, MarkerKind

_LONGEST_STEP_PERIODS = 1.75


@dataclass
class Span:
    """A trial, a stimulus or a whole recording, from `start` up to `end` in nanoseconds."""

    label: str
    start: int
    end: int
    marker: Marker | None = None

    @property
    def seconds(self) -> float:
        return (self.end - self.start) / SECOND


def spans(markers: Iterable[Marker], begin: MarkerKind, end: MarkerKind, whole: Span) -> list[Span]:
    """Pair markers by label, within the `whole` recording.

    An end without a label closes the latest span. A span without an end lasts until the next one
    begins; one that only ends began before the recording.
    """
    found: list[Span] = []
    unended: list[Span] = []
    for marker in sorted(markers, key=lambda marker: marker.header.stamp):
        stamp = min(max(marker.header.stamp, whole.start), whole.end)
        if marker.kind == begin:
            if unended and unended[-1] is found[-1]:
                found[-1].end = stamp
            found.append(Span(marker.label, stamp, whole.end, marker))
            unended.append(found[-1])
        elif marker.kind == end:
            matches = [i for i, span in enumerate(unended) if marker.label in ("", span.label)]
            if matches:
                unended.pop(matches[-1]).end = stamp
            elif not found:
                found.append(Span(marker.label, whole.start, stamp))
    return found


class Timeline:
    """Samples in the order of their stamps, each lasting until the next unless some are missing."""

    def __init__(self, stamps: Integers) -> None:
        self.starts, self.order = np.unique(stamps, return_index=True)
        steps = np.diff(self.starts)
        self.period = int(np.median(steps)) if len(steps) else 1
        steps = np.where(steps <= _LONGEST_STEP_PERIODS * self.period, steps, self.period)
        self.ends = self.starts + np.append(steps, self.period)[: len(self.starts)]

    def within(self, start: int, end: int) -> slice:
        """Return the samples stamped from `start` up to `end`, as a slice of `order`."""
        return slice(*np.searchsorted(self.starts, [start, end]).tolist())

    def seconds(self, states: Integers, count: int, span: Span) -> Floats:
        """Return the time in `span` of each of `count` states; `states` are as recorded."""
        first = int(np.searchsorted(self.ends, span.start, "right"))
        rows = slice(first, self.within(span.start, span.end).stop)
        overlap = np.minimum(self.ends[rows], span.end) - np.maximum(self.starts[rows], span.start)
        return np.bincount(states[self.order[rows]], overlap, count) / SECOND


def span_numbers(stamps: Integers, stretches: Sequence[Span]) -> Integers:
    """Return for each stamp the index of the last of the `stretches` that holds it, or -1."""
    order = np.argsort(stamps, kind="stable")
    edges = np.searchsorted(stamps[order], [(span.start, span.end) for span in stretches])
    numbers = np.full(len(stamps), -1)
    for number, (first, stop) in enumerate(edges):
        numbers[order[first:stop]] = number
    return numbers
