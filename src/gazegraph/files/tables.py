"""The one reader and writer of tables, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import polars as pl

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.files.numerals import decimal_marks, read_numbers
from gazegraph.files.storage import atomic_write, check_size, open_text

MAX_TABLE_BYTES = 2**28
MAX_STREAMED_BYTES = 2**34
_PART_CHARACTERS = 2**23
_HEADER_WITHIN_LINES, _LONGEST_HEADER, _LINES_IN_A_CELL = 200, 2**16, 100
_SEPARATORS = ",\t;|"
_FORMULA_START = r"^([=+\-@\t\r])"


def column_key(name: str) -> str:
    """Return the form in which column names are compared.

    >>> column_key(" Gaze Point X ")
    'gaze_point_x'
    """
    return "_".join(name.casefold().split())


@dataclass(frozen=True)
class Header:
    """A table's columns: their `keys`, and their `names` as written."""

    path: Path
    keys: list[str]
    names: list[str]
    separator: str
    line: int

    def index(self, key: str) -> int:
        if key not in self.keys:
            raise InputError(f"{self.path} has no column {key!r}")
        if self.keys.count(key) > 1:
            raise InputError(f"{self.path} has two columns named {key!r}; remove or rename one")
        return self.keys.index(key)


@dataclass(frozen=True)
class Table:
    """Text cells by column key. Rows are counted from 1, below the header."""

    header: Header
    cells: pl.DataFrame
    rows_before: int = 0
    _has_commas: bool = True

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
        return self._column(column).fill_null("").str.strip_chars()

    def filled(self, column: str) -> Mask:
        return np.asarray((self.text(column) != "").to_numpy())

    def numbers(self, *columns: str, words: Mapping[str, float] | None = None) -> Floats:
        """Return a (rows, columns) array in which empty cells are NaN.

        `words` gives the value of each lower-case word that may stand for a number.
        """
        return np.column_stack([self._numbers(c, self._column(c), words) for c in columns])

    def tuples(self, column: str, size: int) -> Floats:
        """Return the (rows, size) numbers of cells such as ``(0.5, nan)``."""
        items = self.text(column).str.strip_chars("()[] ").str.extract_all(r"[^\s,;]+")
        wrong = (~items.list.len().is_in([0, 1, size])).arg_true()
        if len(wrong):
            raise self._error(column, wrong[0], f"is not {size} numbers")
        parts = (items.list.get(index, null_on_oob=True) for index in range(size))
        plain = replace(self, _has_commas=False)
        return np.column_stack([plain._numbers(column, part, None) for part in parts])

    def _column(self, column: str) -> pl.Series:
        return self.cells[str(self.header.index(column))]

    def _numbers(self, column: str, cells: pl.Series, words: Mapping[str, float] | None) -> Floats:
        table_marks = (lambda: self._marks) if self._has_commas else None
        values, fault = read_numbers(cells, table_marks, words or {})
        if fault:
            raise self._error(column, *fault)
        return values

    @cached_property
    def _marks(self) -> set[str]:
        return decimal_marks(self.cells.get_columns())

    def _error(self, column: str, row: int, problem: str) -> InputError:
        name, cell = self.header.names[self.header.index(column)], self.text(column)[row][:60]
        return InputError(
            f"{self.path}, row {self.rows_before + row + 1}, {name}: {cell!r} {problem}"
        )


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


def read_header(
    path: Path, layouts: Sequence[Collection[str]], key: Callable[[str], str] = column_key
) -> Header:
    """Find the first line that holds all the columns of one of the `layouts`."""
    most_found, missing = 0, list(layouts[0])
    wanted = [{key(column): column for column in layout} for layout in layouts]
    with open_text(path) as handle:
        for number in range(_HEADER_WITHIN_LINES):
            line = handle.readline(_LONGEST_HEADER).strip("\n\0").lstrip("#")
            for separator in _SEPARATORS if line else "":
                names = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                keys = [key(name) for name in names]
                for layout in wanted:
                    absent = [name for column, name in layout.items() if column not in keys]
                    if not absent:
                        return Header(path, keys, [n.strip() for n in names], separator, number)
                    if len(layout) - len(absent) > most_found:
                        most_found, missing = len(layout) - len(absent), absent
    raise InputError(f"{path} has no header with the columns {', '.join(missing)}")


def read_parts(
    header: Header, columns: Collection[str], max_bytes: int = MAX_STREAMED_BYTES
) -> Iterator[Table]:
    """Yield some columns a few megabytes of the file at a time, which keeps memory low."""
    size = rows = 0
    with open_text(header.path) as handle:
        for _ in range(header.line + 1):
            handle.readline(_LONGEST_HEADER)
        for text in _whole_rows(handle):
            size += len(text)
            check_size(header.path, size, max_bytes)
            cells = _parse(header, columns, text, rows)
            yield Table(
                header, cells, rows, "," in text and (header.separator != "," or '"' in text)
            )
            rows += cells.height


def _whole_rows(handle: TextIO) -> Iterator[str]:
    """Yield at least one piece of text; none ends inside a row."""
    while True:
        text = handle.read(_PART_CHARACTERS)
        last = len(text) < _PART_CHARACTERS
        text += handle.readline(_PART_CHARACTERS)
        quotes = text.count('"')
        for _ in range(_LINES_IN_A_CELL):
            if quotes % 2 == 0:
                break
            line = handle.readline(_LONGEST_HEADER)
            text, quotes = text + line, quotes + line.count('"')
        yield text
        if last:
            return


def _parse(header: Header, columns: Collection[str], text: str, rows_before: int) -> pl.DataFrame:
    # One spare column takes trailing separators and shows rows that are too long.
    names, separator = [str(index) for index in range(len(header.keys) + 1)], header.separator
    chosen = [name for name, key in zip(names, header.keys, strict=False) if key and key in columns]
    body = "\n" + text.rstrip("\0\x1a") + ("" if text.endswith("\n") else "\n")
    if "\n\n" in body or "\n " in body:
        body = re.sub(r"\n *(?=\n)", "", body)
    # A quotation mark inside a cell, as in 24", quotes nothing.
    quoted = '"' in body and ('\n"' in body or f'{separator}"' in body)
    if quoted and '"\n' in body:
        # polars 1 drops the row after one that ends in a quoted cell short of the last column.
        pieces = body.split('"')
        pieces[2::2] = [separator + bare if bare[:1] == "\n" else bare for bare in pieces[2::2]]
        body = '"'.join(pieces)
    try:
        cells = pl.read_csv(
            (separator.join(names) + body).encode(),
            separator=separator,
            columns=[*chosen, names[-1]],
            infer_schema=False,
            quote_char='"' if quoted else None,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError as error:
        problem = str(error).splitlines()[0][:200]
        raise InputError(
            f"{header.path} is damaged; check its quotation marks: {problem}"
        ) from None
    too_long = (cells[names[-1]].str.strip_chars() != "").arg_true()
    if len(too_long):
        raise InputError(
            f"{header.path}, row {rows_before + too_long[0] + 1} has more cells than the header; "
            "if it has decimal commas, separate the cells with ; or tabs"
        )
    return cells.select(chosen)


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
