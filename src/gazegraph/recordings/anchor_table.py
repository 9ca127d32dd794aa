"""The table of anchors that ``recalibrate`` takes."""

import re
from pathlib import Path, PureWindowsPath

import numpy as np

from gazegraph.errors import InputError
from gazegraph.saccades.evidence import Look
from gazegraph.screen import ScreenGeometry
from gazegraph.tables import read_table

_NUMBERS = "t_start_s", "t_end_s", "x_px", "y_px"


class AnchorTable:
    """Rows of ``file, t_start_s, t_end_s, x_px, y_px``."""

    def __init__(self, path: Path) -> None:
        table = read_table(path, ("file", *_NUMBERS))
        self._rows = table.numbers(*_NUMBERS)
        self._files = np.array([_stem(name) for name in table.strings("file")], str)
        problems = {
            "lacks a time or a place": ~np.isfinite(self._rows).all(1),
            "ends before it starts": self._rows[:, 1] < self._rows[:, 0],
            "names no file": self._files == "",
        }
        for problem, wrong in problems.items():
            if wrong.any():
                raise InputError(f"{path}, row {wrong.argmax() + 1}: this anchor {problem}")

    def looks(self, file: Path, screen: ScreenGeometry) -> list[Look]:
        """Return a file's anchors. Folders, letter case and the suffix of its name do not count."""
        rows = self._rows[self._files == _stem(file.resolve().name)]
        table = np.hstack([rows[:, :2], screen.from_pixels(rows[:, 2:])])
        return [Look(*row) for row in table.tolist()]


def _stem(name: str) -> str:
    return re.sub(r"(\.(csv|tsv|txt|mcap|db3))?(\.gz)?$", "", PureWindowsPath(name).name.casefold())
