"""Numbers as spreadsheets write them in any country: ``1234.5``, ``1.234,5`` or ``1 234,5``."""

from collections.abc import Mapping, Sequence

import polars as pl

from gazegraph.arrays import Floats

_MISSING = ["", ".", "-", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "none", "null"]
_AMBIGUOUS = "may have a decimal comma or a thousands separator; save plain numbers"
_GLANCE = 256


def read_numbers(
    cells: pl.Series, neighbours: Sequence[pl.Series], words: Mapping[str, float]
) -> tuple[Floats, tuple[int, str] | None]:
    """Return the values, NaN where missing, and the first unreadable row with its problem.

    `neighbours` are the table's columns, which tell what ``1,234`` or ``1.234`` means. Pass none
    if no cell holds a comma.

    >>> read_numbers(pl.Series(["1,234", ""]), [pl.Series(["0,5"])], {})
    (array([1.234,   nan]), None)
    """
    if not neighbours:
        values = cells.cast(float, strict=False)
        if values.null_count() == cells.null_count():
            return values.to_numpy(), None
    cells = cells.fill_null("").str.strip_chars()
    mark = _decimal_mark(cells, neighbours) if neighbours else "."
    if mark is None:
        return cells.cast(float, strict=False).to_numpy(), (_first(cells, "[,.]"), _AMBIGUOUS)
    # Swapping the marks makes a stray point among decimal commas unreadable, as it should be.
    values = _pointed(cells, mark).cast(float, strict=False)
    unread = (values.is_null() & (cells != "")).arg_true()
    odd = cells.gather(unread).str.to_lowercase()
    rescued = _unusual(odd, mark, words)
    wrong = unread.filter(rescued.is_null() & ~odd.is_in(_MISSING))
    numbers = values.scatter(unread, rescued).to_numpy()
    return numbers, (wrong[0], "is not a number") if len(wrong) else None


def _pointed(cells: pl.Series, mark: str) -> pl.Series:
    return cells.str.replace_many([",", "."], [".", ","]) if mark == "," else cells


def _unusual(cells: pl.Series, mark: str, words: Mapping[str, float]) -> pl.Series:
    """Read words, typographic minus signs and grouped thousands."""
    text = _pointed(cells, mark).str.replace("\N{MINUS SIGN}", "-", literal=True)
    grouped = text.str.contains(r"^[-+]?[1-9]\d{0,2}([,\s'’]\d{3})+(\.\d*)?$")  # noqa: RUF001
    text = text.str.replace_all(r"[^-+.\d]", "").zip_with(grouped, text)
    return text.replace({word: str(value) for word, value in words.items()}).cast(
        float, strict=False
    )


def _decimal_mark(cells: pl.Series, neighbours: Sequence[pl.Series]) -> str | None:
    """Return the mark that the column itself proves, or else the table; None if in doubt."""
    if own := _proven_marks([cells.head(_GLANCE)]) or _proven_marks([cells]):
        return min(own, key=".,".index)
    commas, points = (cells.str.contains(mark, literal=True) for mark in ",.")
    if not (commas.any() or points.any()):
        return "."
    others = _proven_marks(neighbours)
    if commas.any() and len(others) == 1:
        return others.pop()
    if not commas.any() and others != {","}:
        return "."
    # Where thousands are grouped, there are smaller whole numbers too.
    if cells.filter(~commas & ~points).str.contains("[1-9]").any():
        return None
    return "," if commas.any() else "."


def _proven_marks(columns: Sequence[pl.Series]) -> set[str]:
    """Return the marks that stand somewhere as no thousands separator could."""
    return {
        mark
        for cells in columns
        for mark in ",."
        if (
            cells.str.contains(rf"^\s*[-+\u2212]?[\d\s.,']*[{mark}]\d+([eE][-+]?\d+)?\s*$")
            & ~cells.str.contains(rf"^\s*[-+\u2212]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+\s*$")
            & ~cells.str.contains(rf"[{mark}].*[{mark}]")
        ).any()
    }


def _first(cells: pl.Series, pattern: str) -> int:
    return int(cells.str.contains(pattern).arg_true()[0])
