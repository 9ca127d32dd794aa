"""Tables of pupils, glints, targets and lights."""

import re
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.errors import InputError
from gazegraph.files.tables import Table, read_table

_FEATURES = "pupil_u", "pupil_v", "g0_u", "g0_v"
_TARGETS = "target_x", "target_y"


def read_features(path: Path) -> Floats:
    """Return one row of pupil and glints for each sample, lost ones included."""
    return _features(read_table(path, _FEATURES, keep_empty_rows=True))


def read_calibration(path: Path) -> tuple[Floats, Floats]:
    """Return the features and the targets of a calibration."""
    table = read_table(path, _TARGETS + _FEATURES)
    return _features(table), _complete(table, *_TARGETS)


def read_lights(path: Path) -> Floats:
    """Return the lights' (n, 2) positions."""
    return _complete(read_table(path, ("x", "y")), "x", "y")


def _features(table: Table) -> Floats:
    matches = (re.fullmatch(r"g(\d+)_[uv]", column) for column in table.columns)
    glints = sorted({match[1] for match in matches if match}, key=int)
    return table.numbers(*_FEATURES[:2], *(f"g{glint}_{axis}" for glint in glints for axis in "uv"))


def _complete(table: Table, *columns: str) -> Floats:
    values = table.numbers(*columns)
    for row, column in np.argwhere(~np.isfinite(values)):
        raise InputError(f"{table.path}, row {row + 1}: {columns[column]} is missing; fill it in")
    return values
