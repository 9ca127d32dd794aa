"""The anchors that ``recalibrate`` takes: from a table, from a bag, or from a file's targets."""

import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.errors import InputError
from gazegraph.files.tables import read_table
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND
from gazegraph.recalibration.evidence import Claim
from gazegraph.recordings.gaze_names import name_key

_NUMBERS = "t_start_s", "t_end_s", "x_px", "y_px"
_SETTLING_SECONDS, _SHORTEST_SHOWING_SECONDS = 0.6, 0.05


class AnchorTable:
    """Rows of ``t_start_s, t_end_s, x_px, y_px``, each for the file named beside it, or for any."""

    def __init__(self, rows: Floats, source: object, files: Sequence[str] | None = None) -> None:
        if rows.size and rows.shape[1:] != (len(_NUMBERS),):
            raise InputError(f"{source} must be rows of {', '.join(_NUMBERS)}")
        self._rows = rows = rows.reshape(-1, len(_NUMBERS))
        paths = [PurePosixPath(name_key(name)) for name in files or [""] * len(rows)]
        self._files = np.array([path.name for path in paths], str)
        self._folders = np.array([path.parent.name for path in paths], str)
        problems = {
            "lacks a time or a place": ~np.isfinite(rows).all(1),
            "ends before it starts": rows[:, 1] < rows[:, 0],
            "names no file": (self._files == "") & (files is not None),
        }
        for problem, wrong in problems.items():
            if wrong.any():
                raise InputError(f"{source}, row {wrong.argmax() + 1}: this anchor {problem}")
        if len(rows) and np.abs(rows[:, 2:]).max() <= 1:
            raise InputError(
                f"{source} gives fractions of the screen; give x_px and y_px in pixels"
            )

    @classmethod
    def read(cls, path: Path) -> "AnchorTable":
        table = read_table(path, ("file", *_NUMBERS))
        return cls(table.numbers(*_NUMBERS), path, table.strings("file"))

    def claims(self, file: Path, screen: ScreenGeometry) -> list[Claim]:
        """Return a file's anchors, however its name was retyped.

        A name with folders means this file only if its last folder is the file's.
        """
        path = PurePosixPath(name_key(os.path.normpath(file.absolute())))
        in_folder = np.isin(self._folders, ["", path.parent.name])
        rows = self._rows[in_folder & np.isin(self._files, ["", path.name])]
        table = np.hstack([rows[:, :2], screen.from_pixels(rows[:, 2:])])
        return [Claim(*row) for row in table.tolist()]


def recorded_claims(path: Path) -> list[Claim]:
    """Return the usable anchors in a bag."""
    from gazegraph.recordings.bag_reader import Bag  # tables should not pay for loading it

    with Bag(path) as bag:
        return [
            Claim(anchor.start / SECOND, anchor.end / SECOND, anchor.screen_x, anchor.screen_y)
            for anchor in bag.messages(topics.ANCHORS)
            if anchor.start <= anchor.end and anchor.is_near_screen
        ]


def shown_targets(times: Floats, targets: Floats) -> list[Claim]:
    """Return a claim for the settled part of each showing of a target that stood still."""
    shown = np.nan_to_num(targets, nan=np.inf)
    edges = np.flatnonzero((shown[1:] != shown[:-1]).any(1)) + 1
    claims = []
    for first, stop in pairwise([0, *edges.tolist(), len(times)]):
        start, end = times[first], times[stop - 1]
        if np.isfinite(targets[first]).all() and end - start > _SHORTEST_SHOWING_SECONDS:
            settled = start + min(_SETTLING_SECONDS, (end - start) / 2)
            claims.append(Claim(settled, end, *targets[first].tolist()))
    return claims
