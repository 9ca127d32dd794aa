"""The events of a gaze file or a bag, one by one or as a table."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from gazegraph.arrays import Floats, angle_between
from gazegraph.errors import InputError
from gazegraph.files.spread import Job
from gazegraph.files.tables import write_parts
from gazegraph.geometry.screen import directions
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions, GazeRecording
from gazegraph.saccades.events import MAX_STEP_SECONDS, Event, Runs, stream_runs

BYTES_WORTH_A_PROCESS = 2**27


def events_of(recording: GazeRecording, method: str = "default") -> Iterator[Event]:
    """Yield a recording's events in order."""
    for runs in _runs_of(recording, method):
        yield from runs.events()


def find_events(
    source: GazeRecording | str | PathLike[str], method: str = "default", **options: Any
) -> pl.DataFrame:
    """Return the fixations, saccades, pursuits and blinks of a recording, a gaze file or a bag.

    Keywords go to `read_gaze_file`. There is one row an event, with its ``kind``, its times in
    seconds, and its places in degrees, and in pixels if the resolution is known; see
    docs/methods/events.md. The method "paper" is the I-VT of Huang and Bulling (2019).

    Raises `InputError` if the file cannot be read, if too little is known of the screen, or if
    there are fewer than 10 samples a second.

    >>> from pathlib import Path
    >>> times = np.arange(500) / 500
    >>> gaze = np.column_stack([np.interp(times, [0.5, 0.54], [0, 10]), 0 * times])
    >>> events = find_events(GazeRecording(Path("made up"), "plain", times, "deg", {"both": gaze}))
    >>> events["kind"].to_list(), round(events["amplitude_deg"][1])
    (['fixation', 'saccade', 'fixation'], 10)
    """
    if isinstance(source, GazeRecording) and options:
        raise InputError(f"give {', '.join(options)} to read_gaze_file")
    recording = source if isinstance(source, GazeRecording) else read_gaze_file(source, **options)
    if recording.rate_hz * MAX_STEP_SECONDS < 1:
        raise InputError(
            f"{recording.path} has {recording.rate_hz:.3g} samples a second, and events need "
            f"{1 / MAX_STEP_SECONDS:g}; if that rate is wrong, give --time-unit"
        )
    kinds: list[str | None] = []
    rows = [np.empty((0, 9))]
    for runs in _runs_of(recording, method):
        kinds += filter(None, runs.kinds)
        rows.append(_summaries(runs))
    table = np.vstack(rows)
    (start, end, peak), places = table[:, :3].T, table[:, 3:].reshape(-1, 3, 2)
    rays = directions(places[:, 1:])
    columns = {
        "kind": pl.Series(kinds, dtype=pl.String),
        "start_s": start,
        "end_s": end,
        "duration_s": end - start + 1 / recording.rate_hz,
        "amplitude_deg": np.degrees(angle_between(rays[:, 0], rays[:, 1])),
        "peak_velocity_deg_s": peak,
    }
    by_unit = {"deg": places}
    with suppress(InputError):
        by_unit["px"] = recording.screen.to_pixels(recording.screen.from_degrees(places))
    for unit, values in by_unit.items():
        names = [f"{place}{axis}_{unit}" for place in ("", "start_", "end_") for axis in "xy"]
        columns |= zip(names, values.reshape(-1, 6).T, strict=True)
    return pl.DataFrame(columns, nan_to_null=True)


def write_events(job: Job, options: GazeOptions, method: str) -> str:
    """Write the table of one file's events, and return a line that counts them."""
    assert job.result
    events = find_events(read_gaze_file(job.source, options), method)
    write_parts(job.result, [events])
    counts = (f"{(events['kind'] == k).sum()} {k}s" for k in ("saccade", "fixation", "blink"))
    return f"{job.result}: {', '.join(counts)}"


def _runs_of(recording: GazeRecording, method: str) -> Iterator[Runs]:
    for runs in stream_runs(recording.times, recording.degrees, method, recording.restarts):
        # The detector takes any short loss for a blink, but the source may know better.
        if recording.may_blink is not None:
            may_blink = recording.may_blink[runs.first :]
            for index, (start, stop) in enumerate(pairwise(runs.edges)):
                if runs.kinds[index] == "blink" and not may_blink[start:stop].any():
                    runs.kinds[index] = "lost"
        yield runs


def _summaries(runs: Runs) -> Floats:
    """Return each event's start and end times, peak speed, and mean, first and last angles."""
    kinds, _, edges, times, degrees, speeds = runs
    firsts, counts = np.array(edges[:-1]), np.diff(edges)
    lasts = firsts + counts - 1
    places = np.add.reduceat(degrees, firsts) / counts[:, None], degrees[firsts], degrees[lasts]
    rows = np.column_stack([times[firsts], times[lasts], np.fmax.reduceat(speeds, firsts), *places])
    rows[[kind in ("blink", "lost") for kind in kinds], 2:] = np.nan
    return rows[[kind is not None for kind in kinds]]
