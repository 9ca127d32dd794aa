"""Read the samples of a gaze table of any known layout, a part at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gazegraph.arrays import Floats
from gazegraph.errors import InputError, naming
from gazegraph.files.headers import Header, find_header
from gazegraph.files.tables import Table, read_parts
from gazegraph.recordings.formats import known, plain
from gazegraph.recordings.formats.clock import is_counter
from gazegraph.recordings.formats.columns import GazeColumns, fits
from gazegraph.recordings.formats.layout import Layout, squeeze
from gazegraph.recordings.formats.raw import MAX_SAMPLES, Labels, RawGaze, RawNote
from gazegraph.recordings.formats.rows import Rows
from gazegraph.recordings.formats.validity import are_rejected, is_flag
from gazegraph.recordings.gaze_samples import GazeOptions, UnknownFormatError

_SPANS = {"starts", "tstarts"}
_LABELS = {
    "time": "times",
    **{name: name for name in ("participant", "trial", "stimulus", "condition", "message")},
}
"""The columns that a user may choose where the gaze is known, and their fields in `Layout`."""


def read(path: Path, options: GazeOptions) -> RawGaze:
    header, (first, *others) = find_columns(path, options)
    if first.layout.refusal:
        raise InputError(f"{path} {first.layout.refusal}")
    # An export may leave the columns of each eye empty, and fill those of both.
    spares = [each for each in others if each.layout.format == first.layout.format]
    for columns in (first, *(each for each in spares if not each.layout.refusal)):
        parts = read_parts(header, columns.needed(), is_log=True, numeric=columns.numeric())
        raw = read_samples(parts, columns)
        if raw.flagged or any(np.isfinite(gaze).any() for gaze in raw.eyes.values()):
            break
    return raw


def original(path: Path, options: GazeOptions) -> pl.DataFrame:
    return as_written(find_columns(path, options)[0])


def has_samples(path: Path, options: GazeOptions) -> bool:
    """Tell a table of samples from the tables of events and anchors that lie beside it."""
    header, (columns, *_) = find_columns(path, options)
    is_summary = path.stem.endswith("_fixations") or not _SPANS.isdisjoint(header.keys)
    return not is_summary and bool(
        columns.times or options.rate_hz or columns.layout.format != "plain"
    )


def all_cells(header: Header) -> Iterator[pl.DataFrame]:
    """Yield every column, a part at a time, under its number."""
    numbered = replace(header, keys=[str(index) for index in range(len(header.keys))])
    return (part.cells for part in read_parts(numbered, numbered.keys, is_log=True))


def as_written(header: Header) -> pl.DataFrame:
    """Return a table's cells under their own names, made unique; nameless empty columns go."""
    cells = pl.concat(all_cells(header))
    columns: dict[str, pl.Series] = {}
    for name, column in zip(header.names, cells, strict=True):
        if name or column.null_count() < len(column):
            columns[f"{name}_{len(columns) + 1}" if name in columns or not name else name] = column
    return pl.DataFrame(columns)


def find_columns(path: Path, options: GazeOptions) -> tuple[Header, list[GazeColumns]]:
    """Find the header and the layouts that fit it, or raise `UnknownFormatError`."""
    chosen = {squeeze(role): name for role, name in (options.columns or {}).items()}
    if not chosen.keys() <= _LABELS.keys():
        header, columns = plain.find_mapped_columns(path, options)
        return header, [columns]
    found = find_header(path, known.has_gaze, squeeze)
    own: dict[str, Any] = {_LABELS[role]: [name] for role, name in chosen.items()}
    if not (found and (fitting := choose_columns(found, known.LAYOUTS, options, **own))):
        raise UnknownFormatError(f"{path} has no gaze that gazegraph knows. {known.SUPPORTED}")
    for name in chosen.values():
        if squeeze(name) not in found.keys:
            raise InputError(f"{path} has no column {name!r}")
    return found, fitting


def choose_columns(
    header: Header, layouts: Sequence[Layout], options: GazeOptions, **own: Any
) -> list[GazeColumns]:
    """Return the columns of each layout that fits, with the user's `own` in place of its fields."""
    keys = set(header.keys)
    fitting = (replace(each, **own) for each in layouts if fits(each, keys, header.above))
    found = [GazeColumns(header, layout, options.with_origins) for layout in fitting]
    # Corrected gaze in plain columns may stand beside all the columns of a maker's table.
    if found and found[0].layout.format == "plain":
        for other in found[1:]:
            found[0].borrow(other)
    return found


def read_samples(parts: Iterable[Table], columns: GazeColumns) -> RawGaze:
    """Gather the samples of one recording."""
    first = next(parts := iter(parts))
    layout, path, time = columns.layout, first.path, _time_column(first, columns)
    pieces: dict[str, list[Floats]] = defaultdict(list)
    notes: list[RawNote] = []
    labels: list[Labels] = []
    people: set[str] = set()
    recordings: set[str] = set()
    facts, parts = layout.facts(first), chain([first], parts)
    del first
    for part in parts:
        rows = Rows(part, columns, time)
        for name, values in rows.arrays().items():
            pieces[name].append(values)
        notes += rows.notes()
        labels += (new for new in rows.labels() if not labels or new[1:] != labels[-1][1:])
        people |= rows.names(columns.participant)
        recordings |= rows.names(columns.recording)
        if len(people) > 1 or len(recordings) > 1:
            raise InputError(f"{path} holds several recordings; part them with gazegraph split")
        if sum(map(len, pieces["time"])) > MAX_SAMPLES:
            raise InputError(f"{path} has more than {MAX_SAMPLES} samples; split it")
    arrays = {name: np.concatenate(pieces.pop(name)) for name in list(pieces)}
    flagged = bool(columns.validity)
    for eye, (key,) in {} if layout.validity_rule else columns.validity.items():
        with naming(path):
            arrays[eye][are_rejected(key, arrays[f"{eye} validity"], arrays[eye])] = np.nan
        flagged &= is_flag(key)
    distances = arrays.get("distance", ())
    facts = replace(
        facts,
        distance_mm=float(np.median(distances)) if len(distances) else facts.distance_mm,
        pupil_unit=facts.pupil_unit or columns.pupil_unit,
        participant=min(people, default=facts.participant),
    )
    return RawGaze(
        layout.format,
        layout.axes,
        arrays["row"].astype(int, copy=False),
        arrays["time"],
        columns.times[time] if time else None,
        {eye: arrays[eye] for eye in columns.gaze},
        flagged,
        facts,
        {eye: arrays[f"{eye} pupil"] for eye in columns.pupil},
        arrays.get("target"),
        arrays.get("origin"),
        notes,
        labels,
    )


def _time_column(part: Table, columns: GazeColumns) -> str | None:
    """Return the first column of time that holds numbers and does not just count the rows."""
    keys = list(columns.times)
    for key in keys if len(keys) > 1 else ():
        stamps = part.reading(key).values
        if np.isfinite(stamps).any() and (columns.times[key] or not is_counter(stamps)):
            return key
    return keys[0] if keys else None
