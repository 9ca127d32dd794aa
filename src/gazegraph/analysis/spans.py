"""Stretches of time, such as trials, and the markers that delimit them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gazegraph.arrays import Integers
from gazegraph.messages.base import SECOND
from gazegraph.messages.study import Marker, MarkerKind


@dataclass
class Span:
    """A trial, a stimulus or a whole recording, from `start` up to `end` in nanoseconds."""

    label: str
    start: int
    end: int
    marker: Marker | None = None
    stimulus: str = ""
    conditions: Mapping[str, str] = field(default_factory=dict)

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
            latest_first = reversed(range(len(unended)))
            match = next((i for i in latest_first if marker.label in ("", unended[i].label)), None)
            if match is not None:
                unended.pop(match).end = stamp
            elif not found:
                found.append(Span(marker.label, whole.start, stamp))
    return found


def by_label(stretches: Iterable[Span]) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {}
    for span in stretches:
        found.setdefault(span.label, []).append(span)
    return found


def condition_names(trials: Iterable[Span]) -> list[str]:
    return list({name: None for trial in trials for name in trial.conditions})


def stimuli_of(trials: Iterable[Span]) -> list[Span]:
    return [Span(trial.stimulus, trial.start, trial.end) for trial in trials if trial.stimulus]


def edges(stretches: Sequence[Span]) -> Integers:
    """Return the (n, 2) starts and ends."""
    return np.array([(span.start, span.end) for span in stretches], np.int64).reshape(-1, 2)


def span_numbers(stamps: Integers, stretches: Sequence[Span]) -> Integers:
    """Return for each stamp the index of the last of the `stretches` that holds it, or -1."""
    order = np.argsort(stamps, kind="stable")
    numbers = np.full(len(stamps), -1)
    for number, (first, stop) in enumerate(np.searchsorted(stamps[order], edges(stretches))):
        numbers[order[first:stop]] = number
    return numbers
