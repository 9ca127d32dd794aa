"""Find a table's header and separator, below whatever was written above it."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TextIO

import polars as pl

from gazegraph.errors import InputError
from gazegraph.files.numerals import decimal_marks
from gazegraph.files.storage import open_text
from gazegraph.files.workbooks import is_workbook, sheets_as_text

LONGEST_LINE = 2**16
_HEADER_WITHIN_LINES, _GLANCED_ROWS = 400, 64
_SEPARATORS = ",\t;| "
_NUMBER_FIRST = re.compile(r'\s*"?[-+]?\.?\d')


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
        rows = (_split(row, self.separator) for row in self.first_rows)
        cells = [cell for row in rows for cell in row]
        return decimal_marks([pl.Series(cells, dtype=pl.String)])

    def index(self, key: str) -> int:
        if key not in self.keys:
            raise InputError(f"{self.path} has no column {key!r}")
        if self.keys.count(key) > 1:
            raise InputError(f"{self.path} has two columns named {key!r}; remove or rename one")
        return self.keys.index(key)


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


def open_table(path: Path, sheet: str | None) -> AbstractContextManager[TextIO]:
    return open_text(path) if sheet is None else io.StringIO(sheet)


def _search(
    path: Path, sheet: str | None, fits: Callable[[set[str]], bool], key: Callable[[str], str]
) -> Header | None:
    with open_table(path, sheet) as handle:
        texts = iter(lambda: handle.readline(LONGEST_LINE), "")
        lines = [
            text.strip("\n").replace("\0", "")
            for text in islice(texts, _HEADER_WITHIN_LINES + _GLANCED_ROWS)
        ]
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        rows = lines[number + 1 :][:_GLANCED_ROWS]
        for separator, names in _readings(line, rows):
            if fits(set(keys := [key(name) for name in names])):
                return Header(path, keys, names, separator, number, lines[:number], rows, sheet)
    return None


def _readings(line: str, rows: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each separator that a line may have, and the names that it would give."""
    for separator in _SEPARATORS if line else "":
        names = [name.strip() for name in _split(line.lstrip("#"), separator)]
        below = [_split(row, separator) for row in rows[:2]]
        if [(len(row), row[:1]) for row in below] == [(len(names) + 1, [n]) for n in "12"]:
            names.insert(0, "")  # R numbers its rows, in a column that has no heading
        # Any sentence has spaces, but no numbers stand under its words.
        if separator != " " or (
            rows and len(below[0]) == len(names) and _NUMBER_FIRST.match(rows[0])
        ):
            yield separator, names


def _split(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
