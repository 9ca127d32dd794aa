"""How far recorded gaze was from where the person is known to have looked."""

from dataclasses import dataclass
from math import nan

import numpy as np

from gazegraph.analysis.calibrations import testing_stimuli
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.spans import edges
from gazegraph.analysis.timeline import median, medians, ranges
from gazegraph.arrays import Floats, Integers, angle_between
from gazegraph.geometry.screen import directions
from gazegraph.messages.base import SECOND
from gazegraph.messages.study import Marker

REACTION = 4 * SECOND // 10
"""The start of a target's showing, or its first half if shorter, is left for the eye to arrive."""


@dataclass(frozen=True)
class TruthError:
    """Gaze against the simulator's truth. `valid_share` is of the samples with open eyes."""

    median_deg: float
    p95_deg: float
    valid_share: float

    def __str__(self) -> str:
        return (
            f"error against the simulator's truth: median {self.median_deg:.2f} degrees, "
            f"95th percentile {self.p95_deg:.2f}; {self.valid_share:.1%} of open eyes answered"
        )


def truth_error(recording: Recording) -> TruthError | None:
    """Return None unless the bag is of a simulation, and has a valid answer."""
    truth, rays, whole = recording.bag and recording.bag.truth, recording.rays, recording.whole
    if not truth or not rays:
        return None
    # The two topics need not start and stop in the same instant.
    counted = truth.valid & (truth.stamps >= whole.start) & (truth.stamps < whole.end)
    rows = recording.timeline.rows(truth.stamps[counted]).clip(max=len(recording.stamps) - 1)
    answered = recording.valid[rows] & (recording.stamps[rows] == truth.stamps[counted])
    errors = np.degrees(angle_between(rays.directions[rows], truth.directions[counted]))
    errors = errors[answered & np.isfinite(errors)]
    if not len(errors):
        return None
    return TruthError(median(errors), float(np.percentile(errors, 95)), float(answered.mean()))


def target_errors(recording: Recording) -> tuple[Integers, Floats]:
    """Return the stamp at which each known target came on, and the median degrees from it."""
    if recording.bag and recording.rays and recording.person is None:
        shown = [span for span in testing_stimuli(recording) if span.marker]
        stamps = edges(shown)
        rows, windows = ranges(recording.timeline.rows(settled(stamps)))
        places = np.reshape([_place(recording, s.marker) for s in shown if s.marker], (-1, 3))
        wanted = places.repeat(np.diff(windows)[:, 0], axis=0) - recording.rays.origins[rows]
        found = recording.rays.directions[rows]
    else:
        stamps, targets = file_targets(recording)
        rows, windows = ranges(recording.timeline.rows(settled(stamps)))
        wanted = directions(targets).repeat(np.diff(windows)[:, 0], axis=0)
        found = directions(recording.degrees[rows])
    errors = np.where(recording.valid[rows], np.degrees(angle_between(found, wanted)), nan)
    return stamps[:, 0], medians(errors, windows)


def file_targets(recording: Recording) -> tuple[Integers, Floats]:
    """Return the (n, 2) spans and degrees of the targets that come with a file's samples."""
    places, timeline = recording.gaze.raw_targets, recording.timeline
    if places is None or recording.missing_geometry:
        return np.empty((0, 2), np.int64), np.empty((0, 2))
    shown = np.isfinite(places).all(axis=1)
    moved = (places[1:] != places[:-1]).any(axis=1)
    first = np.flatnonzero(shown & np.append(True, moved))
    last = np.flatnonzero(shown & np.append(moved, True))
    stamps = np.column_stack([timeline.starts[first], timeline.ends[last]])
    return stamps, recording.gaze.to_degrees(places[first])


def settled(stamps: Integers) -> Integers:
    """Return (n, 2) spans without the time in which the eye is still on its way."""
    start, end = stamps.T
    return np.column_stack([start + np.minimum(REACTION, (end - start) // 2), end])


def screen_point(marker: Marker) -> Floats:
    """An unset field is zero in ROS."""
    point = np.array([marker.screen_x, marker.screen_y])
    return point if point.any() else point * nan


def _place(recording: Recording, marker: Marker) -> Floats:
    if recording.screen and np.isfinite(point := screen_point(marker)).all():
        return recording.screen.positions(point)
    frame_id = marker.header.frame_id
    known = frame_id and recording.rays and frame_id == recording.rays.frame_id
    return np.array(marker.position) if known else np.full(3, nan)
