"""Numbers as spreadsheets write them in any country: ``1234.5``, ``1.234,5`` or ``1 234,5``."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from gazegraph.arrays import Floats, Integers

_MISSING = dict.fromkeys(["", ".", "-", "na", "n/a", "#n/a", "<na>", "none", "null"], np.nan)
_GLANCE = 64
_SIGN = r"^\s*[-+\u2212]?"
_WINDOWS_NAN = r"^-?1[.,]#[a-z]+0*$"
_NO_ROWS = np.empty(0, int)


class Reading(NamedTuple):
    """A column's `values`, NaN where missing, and the rows that hold something else."""

    values: Floats
    unread: Integers = _NO_ROWS
    ambiguous: bool = False
    """Whether the `unread` rows may have either a decimal mark or a thousands separator."""


def read_numbers(
    cells: pl.Series, table_marks: Callable[[], set[str]] | None, words: Mapping[str, float]
) -> Reading:
    """Read a column of text.

    `table_marks` gives the `decimal_marks` of the whole table, which tell what ``1,234`` or
    ``1.234`` means. Pass None if a point is sure to be the decimal mark.

    >>> read_numbers(pl.Series(["1,234", ""]), lambda: {","}, {}).values
    array([1.234,   nan])
    """
    if cells.dtype.is_numeric():
        return Reading(cells.cast(float).to_numpy())
    mark = _decimal_mark(cells, table_marks) if table_marks else "."
    if mark is None:
        marked = cells.str.contains(r"\d[,.]\d").arg_true().to_numpy()
        return Reading(np.full(len(cells), np.nan), marked, ambiguous=True)
    pointed = cells
    if mark == ",":
        pointed = cells.str.replace_all(".", "'", literal=True).str.replace(",", ".", literal=True)
    values = pointed.cast(float, strict=False)
    if values.null_count() == cells.null_count():
        return Reading(values.to_numpy())
    rows = (values.is_null() & cells.is_not_null()).arg_true()
    odd = pointed.gather(rows)
    kinds = odd.unique()
    rescued = odd.replace_strict(kinds, _unusual(kinds, {**_MISSING, **words}))
    unread = rows.filter(rescued.is_null()).to_numpy()
    return Reading(values.scatter(rows, rescued).to_numpy(), unread)


def decimal_marks(columns: Sequence[pl.Series]) -> set[str]:
    """Return the marks that cells prove to be decimal, trying the first rows before all."""
    glances = [cells.head(_GLANCE) for cells in columns]
    return _proven(pl.concat(glances)) or _proven(pl.concat(columns))


def _proven(cells: pl.Series) -> set[str]:
    marks = set()
    for mark, other in (",.", ".,"):
        some = cells.filter(cells.str.contains(mark, literal=True))
        fraction = some.str.contains(rf"{_SIGN}[\d\s'{other}]*[{mark}]\d+([eE][-+]?\d+)?\s*$")
        if (fraction & ~some.str.contains(rf"{_SIGN}[1-9]\d{{0,2}}[{mark}]\d{{3}}\s*$")).any():
            marks.add(mark)
        if some.str.contains(rf"{_SIGN}[1-9]\d{{0,2}}([{mark}]\d{{3}}){{2,}}\s*$").any():
            marks.add(other)
    return marks


def _decimal_mark(cells: pl.Series, table_marks: Callable[[], set[str]]) -> str | None:
    """Return the mark that the column itself proves, or else the table; None if in doubt."""
    commas, points = (cells.str.contains(mark, literal=True) for mark in ",.")
    if not (commas.any() or points.any()):
        return "."
    if not points.any() and table_marks() == {","}:
        return ","
    if own := decimal_marks([cells]):
        return "." if "." in own else ","
    if len(table_marks()) == 1:
        return min(table_marks())
    # Beside 960, the cell 1.200 is more likely grouped than not.
    doubtful = r"[1-9]\d{0,2},\d{3}" if commas.any() else r"[1-9]\d\d"
    return None if cells.str.contains(rf"{_SIGN}{doubtful}\s*$").any() else "."


def _unusual(cells: pl.Series, words: Mapping[str, float]) -> pl.Series:
    """Read padded or wide digits, words, typographic minus signs and grouped thousands."""
    text = cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    text = text.str.replace("\N{MINUS SIGN}", "-")
    grouped = text.str.contains(rf"{_SIGN}[1-9]\d{{0,2}}([,\s'\u2019]\d{{3}})+(\.\d*)?$")
    text = text.str.replace_all(r"[^-+.\d]", "").zip_with(grouped, text)
    text = text.str.replace(_WINDOWS_NAN, "nan")
    spelt = {word: str(value) for word, value in words.items()}
    return text.replace(spelt).cast(float, strict=False)
