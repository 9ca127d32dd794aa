"""Split the text below a header into cells, a few megabytes at a time."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import TextIO

import numpy as np
import polars as pl

from gazegraph.arrays import Mask
from gazegraph.errors import InputError
from gazegraph.files.headers import LONGEST_LINE, Header

_PART_CHARACTERS, _COLUMN_CHARACTERS = 2**23, 2**19
_BLANK_LINE = re.compile(r"^ *\n", re.MULTILINE)
_LINES_IN_A_CELL, _LINES_IN_A_MESSAGE = 100, 4
_FEW_ROWS = 3
_OPEN_QUOTE_LINE = re.compile(r'^[^"\n]*(?:"[^"\n]*"[^"\n]*)*"[^"\n]*$', re.MULTILINE)


def whole_rows(handle: TextIO, columns: int) -> Iterator[str]:
    """Yield at least one piece of text; none ends inside a row."""
    size = min(_PART_CHARACTERS, columns * _COLUMN_CHARACTERS)
    while True:
        text = handle.read(size)
        last = len(text) < size
        text += handle.readline(_PART_CHARACTERS)
        quotes = text.count('"') if '"' in text else 0
        for _ in range(_LINES_IN_A_CELL):
            if quotes % 2 == 0:
                break
            line = handle.readline(LONGEST_LINE)
            text, quotes = text + line, quotes + line.count('"')
        yield text
        if last:
            return


def split_table(
    header: Header, columns: Collection[str], text: str, numeric: Collection[str] = ()
) -> tuple[pl.DataFrame, Mask]:
    """Return the chosen columns, and which rows have more cells than the header.

    They are text, but for the `numeric` ones if all their cells are plain numbers or empty.
    """
    # One spare column takes trailing separators and shows rows that are too long.
    names, separator = [str(index) for index in range(len(header.keys) + 1)], header.separator
    chosen = {n: key for n, key in zip(names, header.keys, strict=False) if key and key in columns}
    if (text := text.rstrip("\0\x1a")) and not text.endswith("\n"):
        text += "\n"
    body = f"{separator.join(names)}\n{text}"
    if separator == " ":
        body = re.sub(" +", " ", body).replace("\n ", "\n")
    # A quotation mark inside a cell, as in 24", quotes nothing.
    quoted = '"' in body and ('\n"' in body or f'{separator}"' in body)
    if quoted and '"\n' in body:
        # polars 1 drops the row after one that ends in a quoted cell short of the last column.
        pieces = body.split('"')
        pieces[2::2] = [separator + bare if bare[:1] == "\n" else bare for bare in pieces[2::2]]
        body = '"'.join(pieces)
    read = partial(
        pl.read_csv,
        body.encode(),
        separator=separator,
        columns=[*chosen, names[-1]],
        infer_schema=False,
        quote_char='"' if quoted else None,
        truncate_ragged_lines=True,
    )
    try:
        try:
            cells = read(schema_overrides={n: pl.Float64 for n in chosen if chosen[n] in numeric})
        except pl.exceptions.ComputeError:
            cells = read()
    except pl.exceptions.PolarsError as error:
        problem = str(error).splitlines()[0][:200]
        raise InputError(
            f"{header.path} is damaged; check its quotation marks: {problem}"
        ) from None
    # Searching is slow, and a column full of numbers shows that no line is blank.
    is_full = any(each.dtype.is_numeric() and not each.has_nulls() for each in cells)
    if not is_full and pl.Series([body]).str.contains("\n *\n").item():
        return split_table(header, columns, _BLANK_LINE.sub("", text), numeric)
    spare, too_long = cells[names[-1]], np.zeros(len(cells), bool)
    if spare.count():
        too_long |= (spare.str.strip_chars() != "").fill_null(False).to_numpy()
    return cells.select(list(chosen)), too_long


def split_log(
    header: Header, columns: Collection[str], text: str, numeric: Collection[str] = ()
) -> tuple[pl.DataFrame, Mask]:
    """Like `split_table`, for the log of a program that may have died or written freely.

    Lines of text that hold the separator, a few rows that ran into each other, and a last one
    that breaks off are emptied, and do not count as too long.
    """
    cells, too_long = split_table(header, columns, _without_open_quotes(text), numeric)
    if too_long.any():
        has_number = pl.any_horizontal(pl.all().cast(pl.String).str.contains(r"^\W*\d"))
        if not is_damage_slight(len(cells.filter(too_long).filter(has_number)), len(cells)):
            return cells, too_long
    too_long[-1:] |= _breaks_off(text, header.separator)
    if too_long.any():
        cells = cells.select(pl.when(pl.Series(~too_long)).then(pl.all()).name.keep())
    return cells, np.zeros_like(too_long)


def is_damage_slight(damaged: int, rows: int) -> bool:
    """Tell whether so few rows of a log are unreadable that they may be torn, not misread."""
    return damaged <= min(_FEW_ROWS + rows // 100, rows // 10)


def _without_open_quotes(text: str) -> str:
    """A quotation mark that its message never closes would swallow the samples below it."""
    pieces = text.split('"') if '"' in text else [text]
    lines = (quoted.count("\n") for quoted in pieces[1::2])
    if len(pieces) % 2 and max(lines, default=0) < _LINES_IN_A_MESSAGE:
        return text
    return _OPEN_QUOTE_LINE.sub(lambda line: line[0].replace('"', ""), text)


def _breaks_off(text: str, separator: str) -> bool:
    """Tell whether the last line has no end, and fewer cells than the one before."""
    *before, last = text[-2 * LONGEST_LINE :].rstrip("\0").rsplit("\n", 2)
    return bool(before) and 0 < last.count(separator) < before[-1].count(separator)
