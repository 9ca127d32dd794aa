"""The anchors that ``recalibrate`` takes: from a table, or from the bag that it corrects."""

import os
import re
from pathlib import Path, PureWindowsPath

import numpy as np

from gazegraph.errors import InputError
from gazegraph.files.tables import read_table
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND
from gazegraph.recalibration.evidence import Look

_NUMBERS = "t_start_s", "t_end_s", "x_px", "y_px"


class AnchorTable:
    """Rows of ``file, t_start_s, t_end_s, x_px, y_px``."""

    def __init__(self, path: Path) -> None:
        table = read_table(path, ("file", *_NUMBERS))
        self._rows = table.numbers(*_NUMBERS)
        paths = [PureWindowsPath(name.casefold()) for name in table.strings("file")]
        self._files = np.array([_stem(path.name) for path in paths], str)
        self._folders = np.array([path.parent.name for path in paths], str)
        problems = {
            "lacks a time or a place": ~np.isfinite(self._rows).all(1),
            "ends before it starts": self._rows[:, 1] < self._rows[:, 0],
            "names no file": self._files == "",
        }
        for problem, wrong in problems.items():
            if wrong.any():
                raise InputError(f"{path}, row {wrong.argmax() + 1}: this anchor {problem}")

    def looks(self, file: Path, screen: ScreenGeometry) -> list[Look]:
        """Return a file's anchors, whatever the letter case and suffix of its name.

        A name with folders means this file only if its last folder is the file's.
        """
        path = Path(os.path.normpath(file.absolute()).casefold())
        in_folder = np.isin(self._folders, ["", path.parent.name])
        rows = self._rows[in_folder & (self._files == _stem(path.name))]
        table = np.hstack([rows[:, :2], screen.from_pixels(rows[:, 2:])])
        return [Look(*row) for row in table.tolist()]


def recorded_looks(path: Path) -> list[Look]:
    """Return the usable anchors in a bag."""
    from gazegraph.recordings.bag_reader import Bag  # tables should not pay for loading it

    with Bag(path) as bag:
        return [
            Look(anchor.start / SECOND, anchor.end / SECOND, anchor.screen_x, anchor.screen_y)
            for anchor in bag.messages(topics.ANCHORS)
            if anchor.start <= anchor.end and anchor.is_near_screen
        ]


def _stem(name: str) -> str:
    return re.sub(r"(\.(csv|tsv|txt|mcap|db3))?(\.gz)?$", "", name)
