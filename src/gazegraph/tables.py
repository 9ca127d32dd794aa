"""The one reader and writer of tables, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gazegraph.arrays import Floats
from gazegraph.errors import InputError
from gazegraph.storage import atomic_write, read_text

MAX_TABLE_BYTES = 2**30
_SEPARATORS = ",\t;|"
_HEADER_WITHIN_CHARACTERS = 2**16
_MISSING = ["", "nan", "na", "n/a", "#n/a", "none", "null"]
_GROUPED_THOUSANDS = r"^[-+]?[1-9]\d{0,2},\d{3}$"
_FORMULA_START = r"^([=+\-@\t\r])"


def column_key(name: str) -> str:
    """Return the form in which column names are compared.

    >>> column_key(" Gaze Point X ")
    'gaze_point_x'
    """
    return "_".join(name.casefold().split())


class Table:
    """Text cells under `column_key` names. Rows are counted from 1, below the header."""

    def __init__(self, path: Path, cells: pl.DataFrame) -> None:
        self.path = path
        self._cells = cells

    def __len__(self) -> int:
        return self._cells.height

    def __contains__(self, column: str) -> bool:
        return column in self._cells.columns

    @property
    def columns(self) -> list[str]:
        return self._cells.columns

    def strings(self, column: str) -> list[str]:
        """Return a column's cells without surrounding spaces."""
        return self._column(column).to_list()

    def numbers(self, *columns: str) -> Floats:
        """Return a (rows, columns) array in which empty cells are NaN."""
        return np.column_stack([self._numbers(column) for column in columns])

    def _column(self, column: str) -> pl.Series:
        if column not in self:
            raise InputError(f"{self.path} has no column {column!r}")
        return self._cells[column].fill_null("").str.strip_chars()

    def _numbers(self, column: str) -> Floats:
        cells = self._column(column)
        if cells.str.contains(",", literal=True).any():
            self._refuse_ambiguous_commas(cells)
            cells = cells.str.replace(",", ".", literal=True)
        values = cells.str.replace("\N{MINUS SIGN}", "-", literal=True).cast(float, strict=False)
        unread = values.is_null().arg_true()
        wrong = unread.filter(~cells.gather(unread).str.to_lowercase().is_in(_MISSING))
        if len(wrong):
            raise self._error(self._column(column), wrong[0], "is not a number")
        return values.to_numpy()

    def _refuse_ambiguous_commas(self, cells: pl.Series) -> None:
        """A comma is a decimal mark unless the column looks as if it groups thousands."""
        commas = cells.str.contains(",", literal=True)
        others = cells.filter(~commas)
        grouped = cells.filter(commas).str.contains(_GROUPED_THOUSANDS).all()
        if others.str.contains(r"\.\d").any() or (grouped and others.str.contains(r"[1-9]").any()):
            problem = "may have a decimal comma or a thousands separator; save plain numbers"
            raise self._error(cells, commas.arg_true()[0], problem)

    def _error(self, cells: pl.Series, row: int, problem: str) -> InputError:
        return InputError(f"{self.path}, row {row + 1}, {cells.name}: {cells[row]!r} {problem}")


def read_table(path: Path, *layouts: Collection[str], keep_empty_rows: bool = False) -> Table:
    """Read the table whose header holds all the columns of one of the `layouts`.

    Lines above the header and blank lines are passed over. A row of empty cells is dropped too,
    unless `keep_empty_rows` says that it stands for a lost sample.
    """
    text = read_text(path, MAX_TABLE_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    names, separator, start = _find_header(path, text[:_HEADER_WITHIN_CHARACTERS], layouts)
    body = re.sub(r"\n(?= *\n)", "", text[start:]).strip("\n").encode()
    del text
    named = {name: f"column_{index}" for index, name in enumerate(names) if name}
    if len(named) < sum(map(bool, names)):
        twice = next(name for name in names if name and names.count(name) > 1)
        raise InputError(f"{path} has two columns named {twice!r}; remove or rename one")
    # One spare column takes trailing separators and shows rows that are too long.
    schema = {f"column_{index}": pl.String for index in range(len(names) + 1)}
    header = separator.join(schema).encode() + b"\n"
    try:
        cells = pl.read_csv(
            header + body, separator=separator, schema=schema, truncate_ragged_lines=True
        )
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is damaged: {str(error).splitlines()[0]}") from None
    too_long = (cells.to_series(len(names)).str.strip_chars() != "").arg_true()
    if len(too_long):
        raise InputError(
            f"{path}, row {too_long[0] + 1} has more cells than the header; "
            "if it has decimal commas, separate the cells with ; or tabs"
        )
    cells = cells.select(**named)
    if not keep_empty_rows:
        cells = cells.filter(pl.any_horizontal(pl.all().str.strip_chars() != ""))
    return Table(path, cells)


def _find_header(
    path: Path, head: str, layouts: Sequence[Collection[str]]
) -> tuple[list[str], str, int]:
    """Return the header's column keys, its separator and the offset at which it ends."""
    fewest_found, missing = 0, list(layouts[0])
    for line in re.finditer(r".+", head.replace("\0", " ")):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[0]], delimiter=separator, skipinitialspace=True))
            names = [column_key(cell) for cell in cells]
            for layout in layouts:
                absent = [column for column in layout if column not in names]
                if not absent:
                    return names, separator, line.end()
                if len(layout) - len(absent) > fewest_found:
                    fewest_found, missing = len(layout) - len(absent), absent
    raise InputError(f"{path} has no header with the columns {', '.join(missing)}")


def write_table(path: Path, columns: Mapping[str, Any], decimals: int = 6) -> None:
    """Replace `path` atomically with a CSV file.

    NaN becomes an empty cell, booleans 1 and 0, and text that a spreadsheet would run as a
    formula gets a leading apostrophe.
    """
    frame = pl.DataFrame(dict(columns)).with_columns(
        pl.col(pl.Float64, pl.Float32).fill_nan(None),
        pl.col(pl.Boolean).cast(pl.UInt8),
        pl.col(pl.String).str.replace(_FORMULA_START, "'$1").replace("", None),
    )
    with atomic_write(path) as partial:
        frame.write_csv(partial, float_precision=decimals)
