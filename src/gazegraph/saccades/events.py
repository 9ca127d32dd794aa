"""Saccades, fixations and blinks from a stream of gaze angles, however it is cut into chunks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazegraph.arrays import Floats, Integers, angle_between
from gazegraph.errors import InputError
from gazegraph.geometry.screen import directions
from gazegraph.saccades import adaptive, ivt, labels, slow
from gazegraph.saccades.labels import Codes, Labelled, Window
from gazegraph.saccades.units import checked_samples


class Method(NamedTuple):
    label: Callable[[Window], Labelled]
    refine: Callable[[Codes, Floats, Integers, Integers, float], None] | None = None


METHODS = {"default": Method(adaptive.label, slow.refine), "paper": Method(ivt.label)}
MAX_STEP_SECONDS = 0.1
"""A longer pause between two samples, or a step back in time, starts the stream afresh."""
BLINK_SECONDS = 0.04, 1.0
SHORTEST_FIXATION_SECONDS = 0.04
LONGEST_EVENT_SECONDS = 30.0

_MOVEMENTS = {labels.SACCADE: "saccade", labels.PSO: "pso", labels.PURSUIT: "pursuit"}
_STRIDE_SECONDS = 0.25
_CHUNK_SAMPLES = 2**15  # fits the processor's cache
_RATE_SAMPLES = 64
_SHORTEST_PERIOD = 1 / 4000
_ROUNDING_SAMPLES = 10  # at low rates, each of a detector's windows rounds up to a sample


@dataclass(slots=True)
class Event:
    """A ``fixation``, ``pursuit``, ``saccade``, ``pso``, ``blink`` or ``lost``.

    A ``pso`` is a post-saccadic oscillation. `first` counts its first sample among all that were
    fed. `degrees` are the cleaned (n, 2) angles of its samples, `speeds` their degrees a second.
    """

    kind: str
    first: int
    times: Floats
    degrees: Floats
    speeds: Floats

    @property
    def stop(self) -> int:
        """The count of the sample after its last."""
        return self.first + len(self.times)

    @property
    def amplitude(self) -> float:
        """Degrees between the first sample and the last."""
        return float(np.degrees(angle_between(*directions(self.degrees[[0, -1]]))))

    @property
    def peak_speed(self) -> float:
        return float(np.fmax.reduce(self.speeds))


class Runs(NamedTuple):
    """Consecutive samples from number `first` on, cut at `edges`. A run of no kind is no event."""

    kinds: list[str | None]
    first: int
    edges: list[int]
    times: Floats
    degrees: Floats
    speeds: Floats

    def events(self) -> list[Event]:
        """Each gets a copy of its samples, so that keeping it keeps no others."""
        arrays = self.times, self.degrees, self.speeds
        return [
            Event(kind, self.first + start, *(each[start:stop].copy() for each in arrays))
            for kind, (start, stop) in zip(self.kinds, pairwise(self.edges), strict=True)
            if kind
        ]


class EventDetector:
    """Finds the events in one stream, about 0.7 s after they end, in bounded memory."""

    def __init__(self, method: str = "default") -> None:
        if method not in METHODS:
            raise InputError(f"there is no method {method!r}; use {' or '.join(METHODS)}")
        self._method = METHODS[method]
        self._stretch = _Stretch(self._method, 0)
        self._count = 0
        self._last_time = np.nan

    def feed(self, times: Floats, degrees: Floats) -> list[Event]:
        """Take seconds and (n, 2) azimuth and elevation, NaN if lost; return finished events."""
        return _events(self._take(times, degrees) + self._stretch.advance(final=False))

    def finish(self) -> list[Event]:
        """Return the events that were waiting for later samples, and start afresh."""
        return _events(self._end_stretch())

    def _take(self, times: Floats, degrees: Floats) -> list[Runs]:
        """Keep the samples, and finish the stretches that a break in time ends."""
        if not len(times):
            return []
        if np.isinf(times).any():
            times = np.where(np.isfinite(times), times, np.nan)
        sound = (np.abs(degrees[:, 0]) <= 180) & (np.abs(degrees[:, 1]) <= 90)
        degrees = degrees.astype(float, order="F")
        degrees[np.flatnonzero(~sound)] = np.nan
        steps = np.diff(times, prepend=self._last_time)
        self._last_time = times[-1]
        breaks = np.flatnonzero(~((steps >= 0) & (steps <= MAX_STEP_SECONDS))).tolist()
        finished: list[Runs] = []
        for index, (start, stop) in enumerate(pairwise([0, *breaks, len(times)])):
            if index:
                finished += self._end_stretch()
            self._stretch.extend(times[start:stop], degrees[start:stop])
            self._count += stop - start
        return finished

    def _end_stretch(self) -> list[Runs]:
        finished = self._stretch.advance(final=True)
        self._stretch = _Stretch(self._method, self._count)
        return finished


class _Stretch:
    """Unbroken samples, labelled in windows that overlap by all that a label may depend on."""

    def __init__(self, method: Method, offset: int) -> None:
        self._method, self._offset = method, offset
        self._times, self._degrees = np.empty(0), np.empty((0, 2))
        self._period = 0.0
        self._dropped = self._labelled = 0
        self._open = Labelled(np.empty(0, np.int8), np.empty((0, 2)), np.empty(0))

    def extend(self, times: Floats, degrees: Floats) -> None:
        self._times, self._degrees = _joined(self._times, times), _joined(self._degrees, degrees)

    def advance(self, final: bool) -> list[Runs]:
        """Label the samples whose future is known, and return the runs that this closes."""
        if not self._period:
            if len(self._times) < (3 if final else _RATE_SAMPLES):
                return []
            self._period = _usual_period(self._times[:_RATE_SAMPLES])
        history, lookahead = (
            round(seconds / self._period) + _ROUNDING_SAMPLES
            for seconds in (labels.HISTORY_SECONDS, labels.LOOKAHEAD_SECONDS)
        )
        stop = len(self._times) - (0 if final else lookahead)
        if not final and (stop - self._labelled) * self._period < _STRIDE_SECONDS:
            return []
        start = max(self._labelled - history, 0)
        window = self._times[start:], self._degrees[start:], self._period, self._dropped + start
        fresh = (
            part[self._labelled - start : stop - start]
            for part in self._method.label(Window(*window))
        )
        self._open = Labelled._make(map(_joined, self._open, fresh))
        closed = self._close_runs(stop, final)

        spent = max(stop - max(history, len(self._open.labels)), 0)
        self._times, self._degrees = self._times[spent:], self._degrees[spent:]
        self._dropped, self._labelled = self._dropped + spent, stop - spent
        return [closed] if closed.kinds else []

    def _close_runs(self, stop: int, final: bool) -> Runs:
        codes, degrees, speeds = self._open
        base, longest = stop - len(codes), round(LONGEST_EVENT_SECONDS / self._period)
        cuts = [cut for a, b in pairwise(_changes(codes)) for cut in range(a, b, longest)]
        if final:
            cuts.append(len(codes))
        edges = np.array(cuts, int)
        still = codes[edges[:-1]] == labels.FIXATION
        # Only a whole run tells a pursuit, so this comes last.
        if self._method.refine and still.any():
            self._method.refine(codes, degrees, edges[:-1][still], edges[1:][still], self._period)
            cuts = sorted({*cuts, *_changes(codes[: cuts[-1]])})
        seconds = np.diff(cuts) * self._period
        kinds, end = list(map(_kind, codes[cuts[:-1]].tolist(), seconds.tolist())), cuts[-1]
        self._open = Labelled(codes[end:], degrees[end:], speeds[end:])
        first, times = self._offset + self._dropped + base, self._times[base : base + end]
        return Runs(kinds, first, cuts, times, degrees[:end], speeds[:end])


def _joined(old: Any, new: Any) -> NDArray[Any]:
    """Keep each axis unbroken in memory, which speeds every filter."""
    return np.concatenate([old.T, new.T], axis=-1).T


def _events(finished: list[Runs]) -> list[Event]:
    return [event for runs in finished for event in runs.events()]


def _changes(codes: Codes) -> list[int]:
    return [0, *(np.flatnonzero(codes[1:] != codes[:-1]) + 1).tolist(), len(codes)]


def _usual_period(times: Floats) -> float:
    """Average the steps, since stamps may be rounded or bunched, without the few longest."""
    steps = np.sort(np.diff(times))
    return max(float(steps[: len(steps) - len(steps) // 16].mean()), _SHORTEST_PERIOD)


def _kind(code: int, seconds: float) -> str | None:
    if code == labels.LOST:
        return "blink" if BLINK_SECONDS[0] <= seconds <= BLINK_SECONDS[1] else "lost"
    if code == labels.FIXATION:
        return "fixation" if seconds >= SHORTEST_FIXATION_SECONDS else None
    return _MOVEMENTS.get(code)


def stream_runs(
    times: Floats, degrees: Floats, method: str = "default", breaks: Sequence[int] = ()
) -> Iterator[Runs]:
    """Label a recording piece by piece. No run goes on from the sample before one of `breaks`."""
    detector = EventDetector(method)
    for first, stop in pairwise([0, *breaks, len(times)]):
        for start in range(first, stop, _CHUNK_SAMPLES):
            chunk = slice(start, min(start + _CHUNK_SAMPLES, stop))
            yield from detector._take(times[chunk], degrees[chunk])
            if chunk.stop < stop:  # spares one window
                yield from detector._stretch.advance(final=False)
        yield from detector._end_stretch()


def stream_events(times: Floats, degrees: Floats, method: str = "default") -> Iterator[Event]:
    """Yield the events of a recording one by one, so that their samples need not all be held."""
    for runs in stream_runs(times, degrees, method):
        yield from runs.events()


def detect_events(times: ArrayLike, degrees: ArrayLike, method: str = "default") -> list[Event]:
    """Return the fixations, saccades, pursuits and blinks among samples of gaze.

    `times` are n seconds, and `degrees` (n, 2) azimuth and elevation, NaN where lost. The method
    "paper" is the I-VT of Huang and Bulling (2019); docs/methods/events.md has both.

    Raises `InputError` for other shapes, and for what seems to be milliseconds, pixels or
    fractions of the screen.

    >>> times = np.arange(500) / 500
    >>> azimuth = np.interp(times, [0.5, 0.54], [0, 10])
    >>> [event.kind for event in detect_events(times, np.column_stack([azimuth, 0 * azimuth]))]
    ['fixation', 'saccade', 'fixation']
    """
    return list(stream_events(*checked_samples(times, degrees), method))
