"""The one reader and writer of tables, as people and spreadsheets save them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.files.cells import split_log, split_table, whole_rows
from gazegraph.files.headers import LONGEST_LINE, Header, open_table, read_header
from gazegraph.files.numerals import Reading, decimal_marks, read_numbers
from gazegraph.files.storage import atomic_write, check_size

MAX_TABLE_BYTES = 2**28
MAX_STREAMED_BYTES = 2**34
_FORMULA_START, _SIGNED_NUMBER = r"^[=+\-@\t\r]", r"^[-+][\d.,]*([eE][-+]?\d+)?$"


@dataclass(frozen=True)
class Table:
    """Text cells by column key. Rows are counted from 1, below the header."""

    header: Header
    cells: pl.DataFrame
    rows_before: int = 0
    _marks_may_vary: bool = True

    def __len__(self) -> int:
        return self.cells.height

    def __contains__(self, column: str) -> bool:
        return column in self.header.keys

    @property
    def path(self) -> Path:
        return self.header.path

    @property
    def columns(self) -> list[str]:
        return [key for key in self.header.keys if key]

    def strings(self, column: str) -> list[str]:
        """Return a column's cells without surrounding spaces."""
        return self.text(column).to_list()

    def text(self, column: str) -> pl.Series:
        """Return `strings` as a series, for long tables."""
        return self._column(column).cast(pl.String).fill_null("").str.strip_chars()

    def filled(self, column: str) -> Mask:
        return np.asarray((self.text(column) != "").to_numpy())

    def numbers(self, *columns: str, words: Mapping[str, float] | None = None) -> Floats:
        """Return a (rows, columns) array in which empty cells are NaN.

        `words` gives the value of each lower-case word that may stand for a number.
        """
        readings = [self.reading(column, words) for column in columns]
        for column, reading in zip(columns, readings, strict=True):
            if len(reading.unread):
                raise self.error(column, reading.unread[0], "is not a number")
        return np.column_stack([reading.values for reading in readings])

    def reading(self, column: str, words: Mapping[str, float] | None = None) -> Reading:
        """Read one column's numbers, and leave it to the caller what other cells mean."""
        marks = (lambda: self._marks) if self._marks_may_vary else None
        reading = read_numbers(self._column(column), marks, words or {})
        if reading.ambiguous:
            problem = "may have a decimal comma or a thousands separator; save plain numbers"
            raise self.error(column, reading.unread[0], problem)
        return reading

    def tuples(self, column: str, size: int) -> Reading:
        """Read the (rows, size) numbers of cells such as ``(0.5, nan)``."""
        items = self.text(column).str.strip_chars("()[] ").str.extract_all(r"[^\s,;]+")
        parts = [read_numbers(items.list.get(i, null_on_oob=True), None, {}) for i in range(size)]
        misshapen = (~items.list.len().is_in([0, 1, size])).arg_true().to_numpy()
        unread = np.unique(np.concatenate([misshapen, *(part.unread for part in parts)]))
        values = np.column_stack([part.values for part in parts])
        values[unread] = np.nan
        return Reading(values, unread)

    def error(self, column: str, row: int, problem: str) -> InputError:
        """Return a refusal that shows the cell."""
        name, cell = self.header.names[self.header.index(column)], self.text(column)[int(row)][:60]
        return InputError(
            f"{self.path}, row {self.rows_before + row + 1}, {name}: {cell!r} {problem}"
        )

    def _column(self, column: str) -> pl.Series:
        return self.cells[str(self.header.index(column))]

    @cached_property
    def _marks(self) -> set[str]:
        return decimal_marks(self.cells.get_columns()) or self.header.marks


def read_table(path: Path, *layouts: Collection[str], keep_empty_rows: bool = False) -> Table:
    """Read the table whose header holds all the columns of one of the `layouts`.

    Lines above the header and blank lines are passed over. A row of empty cells is dropped too,
    unless `keep_empty_rows` says that it stands for a lost sample.
    """
    header = read_header(path, layouts)
    parts = read_parts(header, header.keys, MAX_TABLE_BYTES)
    cells = pl.concat(part.cells for part in parts)
    if not keep_empty_rows:
        cells = cells.filter(pl.any_horizontal(pl.all().str.strip_chars() != ""))
    return Table(header, cells)


def read_parts(
    header: Header,
    columns: Collection[str],
    max_bytes: int = MAX_STREAMED_BYTES,
    *,
    is_log: bool = False,
    numeric: Collection[str] = (),
) -> Iterator[Table]:
    """Yield some columns a few megabytes of the file at a time, which keeps memory low.

    `is_log` bears with the faults of a program's log; see `split_log`. Columns that will only be
    read as numbers are read sooner if named as `numeric`.
    """
    size = rows = 0
    with open_table(header.path, header.sheet) as handle:
        for _ in range(header.line + 1):
            handle.readline(LONGEST_LINE)
        for text in whole_rows(handle, len(header.keys)):
            size += len(text)
            check_size(header.path, size, max_bytes)
            commas = "," in text and (header.separator != "," or '"' in text)
            marks_may_vary = commas or header.separator == ";"
            split = split_log if is_log else split_table
            cells, too_long = split(header, columns, text, () if marks_may_vary else numeric)
            if too_long.any():
                raise InputError(
                    f"{header.path}, row {rows + too_long.argmax() + 1} has more cells than the "
                    "header; if it has decimal commas, separate the cells with ; or tabs"
                )
            yield Table(header, cells, rows, marks_may_vary)
            rows += cells.height


def write_table(path: Path, columns: Mapping[str, Any], decimals: int = 6) -> None:
    """Replace `path` atomically with a CSV file; see `write_parts`."""
    write_parts(path, [pl.DataFrame(dict(columns))], decimals)


def write_parts(path: Path, frames: Iterable[pl.DataFrame], decimals: int = 6) -> None:
    """Replace `path` atomically with a CSV file of frames that have the same columns."""
    with atomic_write(path) as partial, partial.open("wb") as handle:
        for index, frame in enumerate(frames):
            as_cells(frame).write_csv(handle, include_header=not index, float_precision=decimals)


def as_cells(frame: pl.DataFrame) -> pl.DataFrame:
    """Return a frame as it is written.

    NaN becomes an empty cell, booleans 1 and 0, and text that a spreadsheet would run as a
    formula gets a leading apostrophe.
    """
    text = pl.col(pl.String)
    is_formula = text.str.contains(_FORMULA_START) & ~text.str.contains(_SIGNED_NUMBER)
    return frame.with_columns(
        pl.col(pl.Float64, pl.Float32).fill_nan(None),
        pl.col(pl.Boolean).cast(pl.UInt8),
        pl.when(is_formula).then("'" + text).when(text != "").then(text).name.keep(),
    )
