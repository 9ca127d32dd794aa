"""How long samples last, and sums over any number of spans at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.messages.base import SECOND
from gazegraph.recordings.gaze_times import usual_step

_LONGEST_STEP_PERIODS = 1.75


class Timeline:
    """Each sample lasts until the next, unless some are missing. Stamps never decrease."""

    def __init__(self, stamps: Integers) -> None:
        self.starts, steps = stamps, np.diff(stamps)
        self.period = round(usual_step((stamps - stamps[0]).astype(float))) if steps.any() else 1
        longest = _LONGEST_STEP_PERIODS * self.period
        self.after_gap: Mask = np.append(True, steps > longest)
        self.ends = stamps + np.append(np.where(steps > longest, self.period, steps), self.period)

    def __len__(self) -> int:
        return len(self.starts)

    def rows(self, stamps: Integers) -> Integers:
        """Return the first row at or after each stamp; a span's two give its window."""
        return np.searchsorted(self.starts, stamps)

    def runs(self, rows: Integers) -> "Runs":
        """Return the unbroken runs among ascending `rows`."""
        begins = self.after_gap[rows] | (np.diff(rows, prepend=-2) > 1)
        return Runs(self, rows[begins], rows[np.roll(begins, -1)] + 1)

    def where(self, chosen: Mask) -> "Runs":
        return self.runs(np.flatnonzero(chosen))


@dataclass(frozen=True)
class Runs:
    """Ranges of rows, from `first` up to `stop`, in order and without overlap.

    `windows` are (n, 2) ranges of rows, as `Timeline.rows` gives them.
    """

    timeline: Timeline
    first: Integers
    stop: Integers

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: Mask) -> "Runs":
        return Runs(self.timeline, self.first[chosen], self.stop[chosen])

    @cached_property
    def starts(self) -> Integers:
        return self.timeline.starts[self.first]

    @cached_property
    def ends(self) -> Integers:
        return np.asarray(self.timeline.ends[self.stop - 1])

    def cut(self, rows: Integers) -> "Runs":
        """Return the runs with a break before each of `rows`."""
        rows = np.unique(rows)
        within = rows[np.searchsorted(self.first, rows) > np.searchsorted(self.stop, rows, "right")]
        first, stop = (np.sort(np.append(own, within)) for own in (self.first, self.stop))
        return Runs(self.timeline, first, stop)

    def count(self, windows: Integers) -> Integers:
        """Return how many runs reach into each window."""
        first, stop = windows.T
        counts = np.searchsorted(self.first, stop) - np.searchsorted(self.stop, first, "right")
        return np.where(stop > first, counts, 0)

    def seconds(self, windows: Integers) -> Floats:
        """Return how long the runs' samples within each window last."""
        return self.seconds_between(self._stamps(windows))

    def seconds_between(self, stamps: Integers) -> Floats:
        """Return how much of each of (n, 2) spans the runs cover."""
        if not len(self):
            return np.zeros(len(stamps))
        lengths = self.ends - self.starts
        index = np.maximum(np.searchsorted(self.starts, stamps, "right") - 1, 0)
        earlier = (np.cumsum(lengths) - lengths)[index]
        covered = earlier + np.clip(stamps - self.starts[index], 0, lengths[index])
        return np.asarray((covered[:, 1] - covered[:, 0]) / SECOND)

    def latency(self, windows: Integers, since: Integers) -> Floats:
        """Return the seconds from `since` to each window's first sample in a run, or NaN."""
        following = np.append(self.first, 0)[np.searchsorted(self.stop, windows[:, 0], "right")]
        stamps = self._stamps(np.maximum(following, windows[:, 0]))
        return np.where(self.count(windows) > 0, (stamps - since) / SECOND, np.nan)

    def _stamps(self, rows: Integers) -> Integers:
        starts = self.timeline.starts
        within = starts[np.minimum(rows, len(starts) - 1)]
        return np.where(rows < len(starts), within, self.timeline.ends[-1])


def means(values: Floats, windows: Integers) -> Floats:
    """Return the mean of the finite values within each range of rows, or NaN."""
    finite = np.isfinite(values)
    sums, counts = (
        np.diff(np.append(0, np.cumsum(each))[windows])[:, 0]
        for each in (np.where(finite, values, 0), finite)
    )
    return ratio(sums, counts)


def medians(values: Floats, windows: Integers) -> Floats:
    """Return the median of the finite values within each range of rows, or NaN."""
    finite = np.isfinite(values)
    known, found = values[finite], np.full(len(windows), np.nan)
    for index, (first, stop) in enumerate(np.append(0, np.cumsum(finite))[windows].tolist()):
        if count := stop - first:
            ordered = np.sort(known[first:stop])
            found[index] = (ordered[count // 2] + ordered[(count - 1) // 2]) / 2
    return found


def median(values: Floats) -> float:
    """Return the median of the finite values, or NaN."""
    return float(medians(values, np.array([[0, len(values)]]))[0])


def ratio(parts: Floats, wholes: Floats | Integers) -> Floats:
    """Divide, with NaN where the whole is zero."""
    return np.asarray(parts / np.where(wholes > 0, wholes, np.nan))


def ranges(windows: Integers) -> tuple[Integers, Integers]:
    """Return the rows of all `windows` one after another, and where each window lies among them.

    >>> [each.tolist() for each in ranges(np.array([[5, 7], [1, 2]]))]
    [[5, 6, 1], [[0, 2], [2, 3]]]
    """
    lengths = windows[:, 1] - windows[:, 0]
    stops = np.cumsum(lengths)
    rows = np.arange(lengths.sum()) + (windows[:, 1] - stops).repeat(lengths)
    return rows, np.column_stack([stops - lengths, stops])
