"""Where gaze fell on each stimulus, in little enough memory to add up a whole study."""

from dataclasses import dataclass, field

import numpy as np

from gazegraph.analysis.results import Results
from gazegraph.analysis.spans import by_label, edges
from gazegraph.analysis.timeline import means, ranges
from gazegraph.arrays import Floats
from gazegraph.messages.base import SECOND

CELLS = 96, 54
"""Across and down the screen."""
MOST_PATHS = 8
_MOST_FIXATIONS = 60


@dataclass
class StimulusGaze:
    """`seconds` is (down, across). A path is (n, 3): each fixation's point and seconds."""

    aspect: float
    seconds: Floats
    paths: list[Floats] = field(default_factory=list)
    recordings: int = 1

    def add(self, other: "StimulusGaze") -> None:
        self.seconds = self.seconds + other.seconds
        self.paths = [*self.paths, *other.paths][:MOST_PATHS]
        self.recordings += other.recordings


def gaze_by_stimulus(results: Results, most: int | None = None) -> dict[str, StimulusGaze]:
    """Leave out what is excluded. The path is of the first showing, up to 60 fixations."""
    recording = results.recording
    if not np.isfinite(recording.points).any() or results.summary["excluded"][0]:
        return {}
    timeline, kept = recording.timeline, recording.valid.copy()
    left_out = timeline.rows(edges(results.spans))[results.summary["excluded"].to_numpy()]
    kept[ranges(left_out)[0]] = False
    fixations, found = recording.event_runs("fixation"), {}
    windows = np.column_stack([fixations.first, fixations.stop])
    places = np.column_stack(
        [*(means(axis, windows) for axis in recording.points.T), fixations.seconds(windows)]
    )
    for name, spans in list(by_label(results.pictured()).items())[:most]:
        own = timeline.rows(edges(spans))
        rows = ranges(own)[0]
        if len(rows := rows[kept[rows]]):
            lengths = (timeline.ends[rows] - timeline.starts[rows]) / SECOND
            seconds = np.histogramdd(recording.points[rows], CELLS, [(0, 1)] * 2, weights=lengths)
            first, stop = own[(own[:, 1] > rows[0]).argmax()]
            path = places[(fixations.stop > first) & (fixations.first < stop)][:_MOST_FIXATIONS]
            found[name] = StimulusGaze(recording.aspect, seconds[0].T, [path])
    return found


def add_up(group: dict[str, StimulusGaze], own: dict[str, StimulusGaze]) -> None:
    """Add one recording's gaze to that of a group."""
    for name, gaze in own.items():
        if group.setdefault(name, gaze) is not gaze:
            group[name].add(gaze)
