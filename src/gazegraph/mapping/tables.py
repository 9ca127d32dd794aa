"""Tables of pupils, glints, targets and lights."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from gazegraph.arrays import Floats
from gazegraph.errors import InputError
from gazegraph.files.tables import Table, read_table
from gazegraph.mapping.base import as_features

Rows = str | os.PathLike[str] | pl.DataFrame | ArrayLike
"""A table's path, a data frame with its columns, or an array with them in order."""

_PUPIL = "pupil_u", "pupil_v"
_FEATURES = *_PUPIL, "g0_u", "g0_v"
_TARGETS = "target_x", "target_y"


def read_features(rows: Rows) -> Floats:
    """Return one row of pupil and glints for each sample, lost ones included."""
    if isinstance(rows, str | os.PathLike):
        table = read_table(Path(rows), _FEATURES, keep_empty_rows=True)
        return table.numbers(*_feature_columns(table.columns))
    return as_features(_in_memory(rows))


def read_calibration(rows: Rows) -> tuple[Floats, Floats]:
    """Return the features and the targets of a calibration."""
    if isinstance(rows, str | os.PathLike):
        table = read_table(Path(rows), _TARGETS + _FEATURES)
        return table.numbers(*_feature_columns(table.columns)), _complete(table, *_TARGETS)
    targets, features = np.hsplit(_in_memory(rows, *_TARGETS), [len(_TARGETS)])
    return as_features(features), targets


def read_lights(path: Path) -> Floats:
    """Return the lights' (n, 2) positions."""
    return _complete(read_table(path, ("x", "y")), "x", "y")


def _in_memory(rows: pl.DataFrame | ArrayLike, *first: str) -> Floats:
    try:
        if isinstance(rows, pl.DataFrame):
            rows = rows.select(*first, *_feature_columns(rows.columns)).to_numpy()
        return np.array(rows, float, ndmin=2)
    except (pl.exceptions.ColumnNotFoundError, TypeError, ValueError):
        columns = ", ".join((*first, *_FEATURES))
        raise InputError(f"give equally long rows of numbers: {columns}, ...") from None


def _feature_columns(columns: Iterable[str]) -> list[str]:
    matches = (re.fullmatch(r"g(\d+)_[uv]", column) for column in columns)
    glints = sorted({match[1] for match in matches if match}, key=int)
    return [*_PUPIL, *(f"g{glint}_{axis}" for glint in glints for axis in "uv")]


def _complete(table: Table, *columns: str) -> Floats:
    values = table.numbers(*columns)
    for row, column in np.argwhere(~np.isfinite(values)):
        raise InputError(f"{table.path}, row {row + 1}: {columns[column]} is missing; fill it in")
    return values
