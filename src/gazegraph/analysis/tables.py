"""The tables of one recording: its samples, events, looks and markers."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np
import polars as pl

from gazegraph.analysis.accuracy import screen_point
from gazegraph.analysis.looking import Looking
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.sources.gaze_file import eye_columns
from gazegraph.analysis.spans import Span, span_numbers
from gazegraph.analysis.timeline import medians
from gazegraph.arrays import Floats, Integers
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Status

Columns = dict[str, Any]


def samples_table(recording: Recording, looking: Looking) -> Columns:
    stamps, size, rays = recording.stamps, recording.screen_px, recording.rays
    pixels = recording.points * (nan if size is None else size)
    extra = dict(recording.extra or eye_columns(recording))
    columns = {"t_s": recording.seconds(stamps)}
    if "stamp_ns" in extra:
        columns["stamp_ns"] = extra.pop("stamp_ns")
    columns |= {
        "valid": recording.valid,
        "status": pl.Series([status.name.lower() for status in Status]).gather(recording.status),
        **_trial_columns(recording, stamps),
        "stimulus": _labels(recording.stimuli, span_numbers(stamps, recording.stimuli)),
        "target": pl.Series(["", *looking.targets]).gather(looking.target_numbers + 1),
        **({"cannot_tell": looking.cannot_tell} if rays else {}),
        **_named("azimuth_deg elevation_deg", recording.degrees),
        **({"error95_deg": np.degrees(rays.error95)} if rays else {}),
        **_named("screen_x screen_y", recording.points),
        **_named("x_px y_px", pixels),
    }
    if recording.bag:
        raw = recording.bag.raw.at(stamps).points if recording.bag.raw else pixels * nan
        columns |= _named("raw_screen_x raw_screen_y", raw)
    if rays:
        columns |= _named("gaze_x gaze_y gaze_z", rays.directions)
        columns |= _named("origin_x_mm origin_y_mm origin_z_mm", 1000 * rays.origins)
    return columns | extra | ({} if recording.pupil is None else {"pupil": recording.pupil})


def events_table(recording: Recording, looking: Looking) -> Columns:
    events, runs = recording.events, recording.event_runs()
    kinds = np.array([event.kind for event in events], str)
    fixations, windows = kinds == "fixation", np.column_stack([runs.first, runs.stop])
    places = np.full((len(events), 4), nan)
    for index, values in enumerate([*recording.degrees.T, *recording.points.T]):
        places[fixations, index] = medians(values, windows[fixations])
    moves = [(e.amplitude, e.peak_speed) if e.kind == "saccade" else (nan, nan) for e in events]
    start, end = (recording.seconds(recording.stamps[rows]) for rows in (runs.first, runs.stop - 1))
    return {
        "kind": kinds,
        "start_s": start,
        "end_s": end,
        "duration_s": end - start + recording.timeline.period / SECOND,
        **_trial_columns(recording, runs.starts),
        **_named("azimuth_deg elevation_deg screen_x screen_y", places),
        **_named("amplitude_deg peak_velocity_deg_s", np.reshape(moves, (-1, 2))),
        "target": pl.Series(["", *looking.targets]).gather(
            np.where(fixations, looking.targets_of(windows), -1) + 1
        ),
    }


def looks_table(recording: Recording, looks: pl.DataFrame) -> Columns:
    start, end = looks["start"].to_numpy(), looks["end"].to_numpy()
    return {
        "target": looks["target"],
        "start_s": recording.seconds(start),
        "end_s": recording.seconds(end),
        "duration_s": (end - start) / SECOND,
        "interrupted": looks["interrupted"],
        **_trial_columns(recording, start),
    }


def steadied_looks(recording: Recording) -> pl.DataFrame | None:
    """Return the looks that the robot was told of, if a bag holds any that ended."""
    topic = topics.LOOKS if recording.person is None else topics.PEOPLE_LOOKS
    looks = [
        (look.target, look.start, look.end, look.interrupted)
        for look in (recording.bag.messages(topic) if recording.bag else ())
        if look.ended and recording.person in (None, str(look.person))
    ]
    names = ["target", "start", "end", "interrupted"]
    return pl.DataFrame(looks, names, orient="row") if looks else None


def markers_table(recording: Recording) -> Columns:
    markers = recording.markers
    return {
        "t_s": [recording.seconds(marker.header.stamp) for marker in markers],
        "kind": [marker.kind.name.lower() for marker in markers],
        "label": [marker.label for marker in markers],
        **_named("screen_x screen_y", np.reshape(list(map(screen_point, markers)), (-1, 2))),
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
