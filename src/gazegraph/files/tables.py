"""The one reader and writer of tables, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import polars as pl

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.files.numerals import Reading, decimal_marks, read_numbers
from gazegraph.files.storage import atomic_write, check_size, open_text
from gazegraph.files.workbooks import is_workbook, sheets_as_text

MAX_TABLE_BYTES = 2**28
MAX_STREAMED_BYTES = 2**34
_PART_CHARACTERS = 2**23
_HEADER_WITHIN_LINES, _LONGEST_HEADER, _LINES_IN_A_CELL = 400, 2**16, 100
_SEPARATORS = ",\t;|"
_GLANCED_ROWS, _FEW_ROWS = 64, 3
_FORMULA_START, _SIGNED_NUMBER = r"^[=+\-@\t\r]", r"^[-+][\d.,]*([eE][-+]?\d+)?$"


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
    above: Sequence[str] = ()
    """The lines before the header."""
    first_rows: Sequence[str] = ()
    sheet: str | None = field(default=None, repr=False)
    """The table's text, if the file is a workbook."""

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that any column of the first rows proves."""
        rows = (_split(row.replace("\0", ""), self.separator) for row in self.first_rows)
        cells = [cell for row in rows for cell in row]
        return decimal_marks([pl.Series(cells, dtype=pl.String)])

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


def is_damage_slight(damaged: int, rows: int) -> bool:
    """Tell whether so few rows of a log are unreadable that they may be torn, not misread."""
    return damaged <= min(_FEW_ROWS + rows // 100, rows // 10)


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
    wanted = [{key(column): column for column in layout} for layout in layouts]
    nearest: list[tuple[int, list[str]]] = [(0, list(layouts[0]))]

    def fits(keys: Collection[str]) -> bool:
        for layout in wanted:
            absent = [name for column, name in layout.items() if column not in keys]
            nearest.append((len(layout) - len(absent), absent))
            if not absent:
                return True
        return False

    if header := find_header(path, fits, key):
        return header
    _, missing = max(nearest, key=lambda each: each[0])
    raise InputError(f"{path} has no header with the columns {', '.join(missing)}")


def find_header(
    path: Path, fits: Callable[[set[str]], bool], key: Callable[[str], str]
) -> Header | None:
    """Find the first line whose columns' keys `fits` accepts, in a text file or a workbook."""
    sheets = sheets_as_text(path) if is_workbook(path) else [None]
    headers = [found for sheet in sheets if (found := _search(path, sheet, fits, key))]
    if len(headers) > 1:
        raise InputError(f"{path} has such a table on {len(headers)} sheets; save one to a file")
    return headers[0] if headers else None


def _search(
    path: Path, sheet: str | None, fits: Callable[[set[str]], bool], key: Callable[[str], str]
) -> Header | None:
    above: list[str] = []
    with _open(path, sheet) as handle:
        while len(above) < _HEADER_WITHIN_LINES and (text := handle.readline(_LONGEST_HEADER)):
            line = text.strip("\n").replace("\0", "")
            for separator in _SEPARATORS if line else "":
                names = [name.strip() for name in _split(line.lstrip("#"), separator)]
                keys = [key(name) for name in names]
                if fits(set(keys)):
                    first = [handle.readline(_LONGEST_HEADER) for _ in range(_GLANCED_ROWS)]
                    return Header(path, keys, names, separator, len(above), above, first, sheet)
            above.append(line)
    return None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _open(path: Path, sheet: str | None) -> AbstractContextManager[TextIO]:
    return open_text(path) if sheet is None else io.StringIO(sheet)


def read_parts(
    header: Header,
    columns: Collection[str],
    max_bytes: int = MAX_STREAMED_BYTES,
    *,
    is_log: bool = False,
) -> Iterator[Table]:
    """Yield some columns a few megabytes of the file at a time, which keeps memory low.

    A program may have died while it wrote a log. There, a few rows that ran into each other, or
    a last one that breaks off, are emptied.
    """
    size = rows = 0
    with _open(header.path, header.sheet) as handle:
        for _ in range(header.line + 1):
            handle.readline(_LONGEST_HEADER)
        for text in _whole_rows(handle):
            size += len(text)
            check_size(header.path, size, max_bytes)
            cells, torn = _parse(header, columns, text)
            if torn.any() and not (is_log and is_damage_slight(int(torn.sum()), len(torn))):
                raise InputError(
                    f"{header.path}, row {rows + torn.argmax() + 1} has more cells than the "
                    "header; if it has decimal commas, separate the cells with ; or tabs"
                )
            torn[-1:] |= is_log and _breaks_off(text, header.separator)
            if torn.any():
                cells = cells.select(pl.when(pl.Series(~torn)).then(pl.all()).name.keep())
            commas = "," in text and (header.separator != "," or '"' in text)
            yield Table(header, cells, rows, commas or header.separator == ";")
            rows += cells.height


def _breaks_off(text: str, separator: str) -> bool:
    """Tell whether the last line has no end, and fewer cells than the one before."""
    *before, last = text[-2 * _LONGEST_HEADER :].rstrip("\0").rsplit("\n", 2)
    return bool(before) and 0 < last.count(separator) < before[-1].count(separator)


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


def _parse(header: Header, columns: Collection[str], text: str) -> tuple[pl.DataFrame, Mask]:
    """Return the chosen columns, and which rows have more cells than the header."""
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
    too_long = (cells[names[-1]].str.strip_chars() != "").fill_null(False)
    return cells.select(chosen), np.array(too_long.to_numpy())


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
