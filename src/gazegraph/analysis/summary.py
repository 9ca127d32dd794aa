"""Data quality and eye movements within each trial and the whole recording."""

from typing import Any

import numpy as np
import polars as pl

from gazegraph.analysis.accuracy import target_errors
from gazegraph.analysis.calibrations import in_force
from gazegraph.analysis.precision import precision
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.spans import Span, edges
from gazegraph.analysis.timeline import medians, ratio
from gazegraph.arrays import Floats, Integers
from gazegraph.messages.base import SECOND, Status

NO_DATA = "no_data"
"""The cause of time in which not even an invalid sample arrived."""
_LOSSES = [status for status in Status if status not in (Status.VALID, Status.UNSURE)]
CAUSES = (*(status.name.lower() for status in _LOSSES), NO_DATA)


def summarise(recording: Recording, spans: list[Span]) -> pl.DataFrame:
    """Return a row for each span, of which the first is the whole recording.

    Usable time and that lost to the `CAUSES` add up to the duration. An event belongs to the span
    in which it starts.
    """
    timeline, stamps = recording.timeline, edges(spans)
    windows, duration = timeline.rows(stamps), np.diff(stamps)[:, 0] / SECOND
    usable, *lost = (
        timeline.where(recording.status == status).seconds_between(stamps)
        for status in (Status.VALID, *_LOSSES)
    )
    lost.append((duration - usable - sum(lost)).round(9).clip(0))
    fixations = recording.event_runs("fixation")
    lengths = (fixations.ends - fixations.starts) / SECOND
    columns: dict[str, Any] = {
        "duration_s": duration,
        "samples": np.diff(windows)[:, 0],
        "usable_s": usable,
        "usable_share": ratio(usable, duration),
        **{f"{k}s": _count(recording, k, windows) for k in ("fixation", "saccade", "blink")},
        "median_fixation_s": medians(lengths, np.searchsorted(fixations.first, windows)),
        "precision_deg": precision(recording, recording.degrees, windows)[0],
        "accuracy_deg": _accuracy(recording, stamps),
        **{f"{cause}_s": seconds for cause, seconds in zip(CAUSES, lost, strict=True)},
    }
    if recording.eye_contact is not None:
        columns["eye_contact_s"] = timeline.where(recording.eye_contact).seconds(windows)
    return pl.DataFrame(columns)


def _count(recording: Recording, kind: str, windows: Integers) -> pl.Series:
    """Without the geometry that gives degrees, the count is unknown and not zero."""
    if recording.missing_geometry:
        return pl.Series([None] * len(windows), dtype=pl.Int64)
    return pl.Series(np.diff(np.searchsorted(recording.event_runs(kind).first, windows))[:, 0])


def _accuracy(recording: Recording, stamps: Integers) -> Floats:
    """That of the whole is its validation's, or else at the targets since the last calibration."""
    (onsets, errors), last = target_errors(recording), in_force(recording)
    windows = np.searchsorted(onsets, stamps)
    windows[0, 0] = min(np.searchsorted(onsets, last.since), windows[0, 1])
    found = medians(errors, windows)
    found[0] = found[0] if last.validation_deg is None else last.validation_deg
    return found
