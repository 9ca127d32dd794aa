"""Numbers as spreadsheets write them in any country: ``1234.5``, ``1.234,5`` or ``1 234,5``."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import polars as pl

from gazegraph.arrays import Floats

_MISSING = dict.fromkeys(["", ".", "-", "na", "n/a", "#n/a", "<na>", "none", "null"], np.nan)
_AMBIGUOUS = "may have a decimal comma or a thousands separator; save plain numbers"
_GLANCE = 64
_SIGN = r"^\s*[-+\u2212]?"


def read_numbers(
    cells: pl.Series, table_marks: Callable[[], set[str]] | None, words: Mapping[str, float]
) -> tuple[Floats, tuple[int, str] | None]:
    """Return the values, NaN where missing, and the first unreadable row with its problem.

    `table_marks` gives the `decimal_marks` of the whole table, which tell what ``1,234`` or
    ``1.234`` means. Pass None if no cell holds a comma.

    >>> read_numbers(pl.Series(["1,234", ""]), lambda: {","}, {})
    (array([1.234,   nan]), None)
    """
    mark = _decimal_mark(cells, table_marks) if table_marks else "."
    if mark is None:
        return np.empty(0), (cells.str.contains("[,.]").arg_true()[0], _AMBIGUOUS)
    pointed = cells
    if mark == ",":
        pointed = cells.str.replace_all(".", "'", literal=True).str.replace(",", ".", literal=True)
    values = pointed.cast(float, strict=False)
    if values.null_count() > cells.null_count():
        unread = (values.is_null() & cells.is_not_null()).arg_true()
        odd = pointed.gather(unread)
        kinds = odd.unique()
        rescued = odd.replace_strict(kinds, _unusual(kinds, {**_MISSING, **words}))
        if rescued.has_nulls():
            return np.empty(0), (unread.filter(rescued.is_null())[0], "is not a number")
        values = values.scatter(unread, rescued)
    return values.to_numpy(), None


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
    if not commas.any():
        return None if table_marks() == {","} and cells.str.contains(r"\d\.\d").any() else "."
    if len(table_marks()) == 1:
        return min(table_marks())
    # Where thousands are grouped, there are smaller whole numbers too.
    return None if cells.filter(~commas).str.contains("[1-9]").any() else ","


def _unusual(cells: pl.Series, words: Mapping[str, float]) -> pl.Series:
    """Read padded numbers, words, typographic minus signs and grouped thousands."""
    text = cells.str.strip_chars().str.to_lowercase().str.replace("\N{MINUS SIGN}", "-")
    grouped = text.str.contains(rf"{_SIGN}[1-9]\d{{0,2}}([,\s'\u2019]\d{{3}})+(\.\d*)?$")
    text = text.str.replace_all(r"[^-+.\d]", "").zip_with(grouped, text)
    spelt = {word: str(value) for word, value in words.items()}
    return text.replace(spelt).cast(float, strict=False)
