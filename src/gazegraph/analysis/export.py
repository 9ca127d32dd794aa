"""A recording as tables. Times are seconds since its first sample."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from math import nan
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gazegraph.analysis.accuracy import median
from gazegraph.analysis.looking import Looking, TargetTime
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.summary import CAUSES, Summariser, Summary
from gazegraph.analysis.trials import Span, span_numbers
from gazegraph.arrays import Floats, Integers
from gazegraph.files.tables import write_table
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Side, Status

Row = dict[str, Any]

_EYE_FIELDS = "side", "pupil_diameter", "screen_x", "screen_y"
FIELDS = ("reflection_u", "reflection_v", *(f"eyes.{i}.{f}" for i in (0, 1) for f in _EYE_FIELDS))
"""What a `Recording` must be read with for `write_bag_tables`."""
_KEY = "participant", "bag", "trial_number", "trial", "start_s"
_LOST = [f"{cause}_s" for cause in CAUSES]
STUDY_TABLES = {
    "summary": (*_KEY, *(f.name for f in fields(Summary) if f.name != "lost_s"), *_LOST),
    "looking": (*_KEY, *(field.name for field in fields(TargetTime))),
    "shifts": (*_KEY, "from_target", "to_target", "shifts"),
}
"""The columns of the tables that span all bags."""


def write_bag_tables(recording: Recording, looking: Looking, folder: Path) -> None:
    """Write samples, events, looks and markers."""
    write_table(folder / "samples.csv", _samples(recording, looking))
    write_table(folder / "events.csv", _events(recording))
    looks, markers = looking.looks, recording.messages(topics.MARKERS)
    write_table(
        folder / "looks.csv",
        {
            "target": [look.label for look in looks],
            "start_s": [recording.seconds(look.start) for look in looks],
            "end_s": [recording.seconds(look.end) for look in looks],
            "duration_s": [look.seconds for look in looks],
            "interrupted": [look.interrupted for look in looks],
            **_trial_columns(recording, np.array([look.start for look in looks], np.int64)),
        },
    )
    write_table(
        folder / "markers.csv",
        {
            "t_s": [recording.seconds(marker.header.stamp) for marker in markers],
            "kind": [marker.kind.name.lower() for marker in markers],
            "label": [marker.label for marker in markers],
            "screen_x": [marker.screen_x for marker in markers],
            "screen_y": [marker.screen_y for marker in markers],
        },
    )


def study_rows(recording: Recording, looking: Looking, name: str) -> dict[str, list[Row]]:
    """Return a bag's rows of the `STUDY_TABLES`. Trial number 0 is the whole bag."""
    summarise = Summariser(recording)
    tables: dict[str, list[Row]] = {table: [] for table in STUDY_TABLES}
    for number, span in enumerate([recording.whole, *recording.trials]):
        values = recording.participant, name, number, span.label, recording.seconds(span.start)
        key = dict(zip(_KEY, values, strict=True))
        summary = summarise(span)
        lost = dict(zip(_LOST, summary.lost_s.values(), strict=True))
        tables["summary"].append(key | asdict(summary) | lost)
        if looking.targets:
            tables["looking"] += [key | asdict(row) for row in looking.times(span)]
        tables["shifts"] += [
            key | {"from_target": old, "to_target": new, "shifts": count}
            for (old, new), count in sorted(looking.shifts(span).items())
        ]
    return tables


def write_study_tables(bags: Iterable[dict[str, list[Row]]], folder: Path) -> None:
    """Write the `study_rows` of all bags, ordered by participant."""
    ordered = sorted(bags, key=lambda tables: tables["summary"][0]["participant"])
    for table, columns in STUDY_TABLES.items():
        rows = [row for tables in ordered for row in tables[table]]
        write_table(folder / f"{table}.csv", {c: [row[c] for row in rows] for c in columns})


def _samples(recording: Recording, looking: Looking) -> dict[str, Any]:
    gaze, extra, screen = recording.gaze, recording.fields, recording.screen
    raw = recording.raw.at(gaze.stamps).points if recording.raw else gaze.points * nan
    pixels = gaze.points * (screen.size_px if screen and screen.width_px else nan)
    columns = {
        "t_s": recording.seconds(gaze.stamps),
        "stamp_ns": gaze.stamps,
        "valid": gaze.valid,
        "status": pl.Series([status.name.lower() for status in Status]).gather(gaze.status),
        **_trial_columns(recording, gaze.stamps),
        "stimulus": _labels(recording.stimuli, span_numbers(gaze.stamps, recording.stimuli)),
        "target": _labels(looking.looks, span_numbers(gaze.stamps, looking.looks)),
        **_named("azimuth_deg elevation_deg", recording.degrees),
        "error95_deg": np.degrees(extra["error95"]),
        **_named("screen_x screen_y", gaze.points),
        **_named("x_px y_px", pixels),
        **_named("raw_screen_x raw_screen_y", raw),
        **_named("gaze_x gaze_y gaze_z", gaze.directions),
        **_named("origin_x_mm origin_y_mm origin_z_mm", 1000 * recording.origins),
        "reflection_u": extra["reflection_u"],
        "reflection_v": extra["reflection_v"],
    }
    for side in Side:
        here = [extra[f"eyes.{index}.side"] == side for index in (0, 1)]
        pupil, x, y = (
            np.select(here, [extra[f"eyes.{index}.{field}"] for index in (0, 1)], nan)
            for field in _EYE_FIELDS[1:]
        )
        eye = side.name.lower()
        columns |= {f"{eye}_pupil_mm": 1000 * pupil, f"{eye}_screen_x": x, f"{eye}_screen_y": y}
    return columns


def _events(recording: Recording) -> dict[str, Any]:
    events, gaze = recording.events, recording.gaze
    rows = [slice(event.first, event.stop) for event in events]
    start, end = (np.array([event.times[at] for event in events]) for at in (0, -1))
    places = [
        [
            median(values[row, axis])
            for values in (recording.degrees, gaze.points)
            for axis in (0, 1)
        ]
        if event.kind == "fixation"
        else [nan] * 4
        for event, row in zip(events, rows, strict=True)
    ]
    moves = [(e.amplitude, e.peak_speed) if e.kind == "saccade" else (nan, nan) for e in events]
    return {
        "kind": [event.kind for event in events],
        "start_s": start,
        "end_s": end,
        "duration_s": end - start + gaze.timeline.period / SECOND,
        **_trial_columns(recording, gaze.stamps[[row.start for row in rows]]),
        **_named("azimuth_deg elevation_deg screen_x screen_y", np.reshape(places, (-1, 4))),
        **_named("amplitude_deg peak_velocity_deg_s", np.reshape(moves, (-1, 2))),
    }


def _trial_columns(recording: Recording, stamps: Integers) -> dict[str, pl.Series]:
    numbers = span_numbers(stamps, recording.trials)
    return {
        "trial_number": pl.Series(numbers + 1).replace(0, None),
        "trial": _labels(recording.trials, numbers),
    }


def _labels(spans: Sequence[Span], numbers: Integers) -> pl.Series:
    return pl.Series(["", *(span.label for span in spans)]).gather(numbers + 1)


def _named(names: str, values: Floats) -> dict[str, Floats]:
    return dict(zip(names.split(), values.T, strict=True))
