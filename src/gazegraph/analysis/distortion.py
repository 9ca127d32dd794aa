"""A screen source's error across the screen, as it measured and as it was published."""

from dataclasses import dataclass

import numpy as np

from gazegraph.analysis.accuracy import screen_point, settled
from gazegraph.analysis.calibrations import in_force, testing_stimuli
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.sources.bag_record import BagRecord
from gazegraph.analysis.spans import edges
from gazegraph.analysis.timeline import median, medians
from gazegraph.arrays import Floats, Integers, angle_between
from gazegraph.files.storage import parse_yaml
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.messages.study import Calibration
from gazegraph.saccades.warps import Warp, parse_warp

GRID = np.stack(np.meshgrid(np.linspace(0, 1, 13), np.linspace(0, 1, 8)), -1).reshape(-1, 2)


@dataclass(frozen=True)
class Distortion:
    """Looks at `known` points, where the tracker put them, and where they were published."""

    reference: str
    known: Floats
    before: Floats
    after: Floats
    warp: Warp | None
    """The one in force at the end."""
    screen: ScreenGeometry

    def error_deg(self, points: Floats) -> float:
        """Return the median angle between `points` and the known ones."""
        return median(np.degrees(angle_between(*map(self.screen.rays, (points, self.known)))))


def distortion(recording: Recording) -> Distortion | None:
    """Compare raw and published gaze since the last calibration."""
    record, screen = recording.bag, recording.screen
    if not record or not record.raw or not screen:
        return None
    reference, stamps, known = _known_looks(recording, record)
    before = _medians(record.raw.stamps, record.raw.points, stamps)
    after = _medians(recording.stamps, recording.points, stamps)
    kept = np.isfinite(known + before + after).all(axis=1)
    kept &= stamps[:, 0] >= in_force(recording).since
    warps = record.messages(topics.WARP)
    warp = correction(warps[-1]) if warps else None
    return Distortion(reference, known[kept], before[kept], after[kept], warp, screen)


def correction(message: Calibration) -> Warp | None:
    """Return a recorded warp, or None if it moves nothing, as one that was dropped."""
    if not message.document:
        return None
    source = "a warp in the bag"
    warp = parse_warp(parse_yaml(message.document, source), source)
    return warp if warp and not np.allclose(warp.apply(GRID), GRID, 0, 1e-9) else None


def _known_looks(recording: Recording, record: BagRecord) -> tuple[str, Integers, Floats]:
    """Return the best account that the bag has of when and where the person looked."""
    if truth := record.truth:
        fixations = recording.event_runs("fixation")
        stamps = np.column_stack([fixations.starts, fixations.ends])
        return "the simulator's truth", stamps, _medians(truth.stamps, truth.points, stamps)
    shown = [span for span in testing_stimuli(recording) if span.marker]
    points = np.reshape([screen_point(span.marker) for span in shown if span.marker], (-1, 2))
    if np.isfinite(points).any():
        return "the stimuli", settled(edges(shown)), points
    anchors = record.messages(topics.ANCHORS)
    return (
        "the anchors, which the correction was fitted to",
        np.array([(anchor.start, anchor.end) for anchor in anchors], np.int64).reshape(-1, 2),
        np.reshape([(anchor.screen_x, anchor.screen_y) for anchor in anchors], (-1, 2)),
    )


def _medians(stamps: Integers, points: Floats, spans: Integers) -> Floats:
    windows = np.maximum.accumulate(np.searchsorted(stamps, spans), axis=1)
    return np.column_stack([medians(axis, windows) for axis in points.T])
