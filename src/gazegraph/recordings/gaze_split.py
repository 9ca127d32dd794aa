"""Part a table of several recordings, as Pro Lab and Data Viewer export them, into one each."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from gazegraph.errors import InputError
from gazegraph.files.headers import Header
from gazegraph.recordings.formats.tables import all_cells, find_columns
from gazegraph.recordings.gaze_samples import GazeOptions

MAX_RECORDINGS = 10_000
_LONGEST_NAME = 100


def split_recordings(path: Path, out: Path, options: GazeOptions | None = None) -> list[Path]:
    """Copy each recording's rows to a file in `out`, named by its participant and its own name."""
    header, (columns, *_) = find_columns(path, options or GazeOptions())
    keys = [str(header.index(key)) for key in (*columns.participant, *columns.recording)]
    if not keys:
        raise InputError(f"{path} names no participants; give --column participant=NAME")
    separator, suffix = header.separator, ".tsv" if header.separator == "\t" else ".csv"
    heading = pl.DataFrame([header.names], orient="row")
    opening = "".join(f"{line}\n" for line in header.above) + _text(heading, separator)
    files: dict[tuple[str, ...], Path] = {}
    taken: set[str] = set()
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=out) as scratch:
        for whose, rows in _rows_by_recording(header, keys):
            if whose not in files:
                files[whose] = Path(scratch, _take_name(whose, taken) + suffix)
                files[whose].write_text(opening, encoding="utf-8")
            with files[whose].open("a", encoding="utf-8") as handle:
                handle.write(_text(rows, separator))
        for file in files.values():
            if (out / file.name).exists():
                raise InputError(f"{out / file.name} exists; choose another --out")
        if not files:
            raise InputError(f"{path} has no row with a participant's or recording's name")
        return [file.rename(out / file.name) for file in files.values()]


def _rows_by_recording(
    header: Header, keys: list[str]
) -> Iterator[tuple[tuple[str, ...], pl.DataFrame]]:
    """A row without a name goes with the one above it. Repeated headers go."""
    last = pl.DataFrame({key: [""] for key in keys})
    for cells in all_cells(header):
        rows = cells.filter(pl.col(keys[0]).ne_missing(header.names[int(keys[0])]))
        names = rows.select(pl.col(keys).str.strip_chars().replace("", None))
        names = pl.concat([last, names]).fill_null(strategy="forward")
        last = names[-1]
        for whose, own in names[1:].with_row_index().group_by(keys, maintain_order=True):
            if any(whose):
                yield whose, rows[own["index"]]


def _take_name(whose: tuple[str, ...], taken: set[str]) -> str:
    """Return a file's stem that no other has, even on a disk that ignores case."""
    if len(taken) == MAX_RECORDINGS:
        raise InputError(f"there are over {MAX_RECORDINGS} names; are they the participants'?")
    stem = re.sub(r"[^\w-]+", "_", "_".join(filter(None, whose)))[:_LONGEST_NAME]
    while stem.casefold() in taken:
        stem += "_"
    taken.add(stem.casefold())
    return stem


def _text(rows: pl.DataFrame, separator: str) -> str:
    return rows.write_csv(separator=separator, include_header=False)
