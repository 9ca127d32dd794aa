"""``gazegraph events``"""

import argparse
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from gazegraph.arrays import angle_between
from gazegraph.cli.gaze_options import add_gaze_options, gaze_options, result_paths
from gazegraph.errors import InputError
from gazegraph.files.tables import write_table
from gazegraph.geometry.screen import directions
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeRecording
from gazegraph.saccades.events import METHODS, Event, stream_events


def configure(parser: argparse.ArgumentParser) -> None:
    add_gaze_options(parser)
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="default",
        help="paper is SacCalib's fixed-threshold I-VT",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="gets <stem>.csv for each file"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    options = gaze_options(arguments)
    results = result_paths(arguments.files, arguments.out, arguments.screen)
    for file, result in zip(arguments.files, results, strict=True):
        columns = event_columns(read_gaze_file(file, options), arguments.method)
        write_table(result, columns)
        counts = Counter(columns["kind"])
        print(
            f"{result}:", ", ".join(f"{counts[k]} {k}s" for k in ("saccade", "fixation", "blink"))
        )


def event_columns(recording: GazeRecording, method: str) -> dict[str, Any]:
    """Return a table of events. Places are in pixels too if the screen's resolution is known."""
    kinds, rows = [], []
    for event in stream_events(recording.times, recording.degrees, method):
        kinds.append(event.kind)
        rows.append(_summary(event))
    table = np.array(rows).reshape(-1, 9)
    (start, end, peak), places = table[:, :3].T, table[:, 3:].reshape(-1, 3, 2)
    rays = directions(places[:, 1:])
    columns = {
        "kind": np.array(kinds, str),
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
    return columns


def _summary(event: Event) -> list[float]:
    """Return start and end times, peak speed, and the mean, first and last angles."""
    span, angles = [event.times[0], event.times[-1]], event.degrees
    if event.kind in ("blink", "lost"):
        return span + [np.nan] * 7
    return [*span, event.peak_speed, *angles.mean(axis=0), *angles[0], *angles[-1]]
