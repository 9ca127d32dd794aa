"""A frames table: pictures from one camera in one room, with whatever is known about each."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazegraph.analysis.tracking.settings import check_lens
from gazegraph.arrays import Floats
from gazegraph.errors import InputError, naming
from gazegraph.files.tables import Table, read_table

_LENS = "fx", "fy", "cx", "cy"
_TARGET = "target_x", "target_y", "target_z"
_EYES = "left_u", "left_v", "right_u", "right_v"
_NEAREST_MM = 50


@dataclass(frozen=True)
class Entry:
    """One row, in metres and radians. What it leaves open is None or NaN."""

    name: str
    path: Path
    person: str
    seconds: float | None
    lens: Floats | None
    target: Floats | None
    eyes: Floats | None
    yaw: float
    pitch: float
    depth: float


def read_frames_table(path: Path) -> list[Entry]:
    """Read the rows. Without a ``person`` column each still is another person, and a video one."""
    table = read_table(path, ["file"])
    if not len(table):
        raise InputError(f"{path} lists no pictures")
    is_video, entries = "time_s" in table, []
    numbered = ["1" if is_video else str(row + 1) for row in range(len(table))]
    people = table.strings("person") if "person" in table else numbered
    lenses, targets, eyes = (_together(table, group) for group in (_LENS, _TARGET, _EYES))
    singles = _optional(table, ("time_s", "head_yaw_deg", "head_pitch_deg", "depth_mm")).tolist()
    latest: dict[str, float] = {}
    for row, (name, person) in enumerate(zip(table.strings("file"), people, strict=True)):
        seconds, yaw, pitch, depth = singles[row]
        lens, target = lenses[row], targets[row]
        with naming(f"{path}, row {row + 1}"):
            if not (name and person):
                raise InputError("its file or its person is missing")
            if is_video and not seconds > latest.get(person, -math.inf):
                raise InputError("time_s must be filled, and grow within each person's rows")
            if depth < _NEAREST_MM:
                raise InputError(f"a depth_mm of {depth:g} is no distance in millimetres")
            if lens is not None:
                check_lens(lens.tolist())
        latest[person] = seconds
        entries.append(
            Entry(
                name,
                path.parent / name.replace("\\", "/"),
                person,
                seconds if is_video else None,
                lens,
                None if target is None else target / 1000,
                eyes[row],
                math.radians(yaw),
                math.radians(pitch),
                depth / 1000,
            )
        )
    return entries


def _optional(table: Table, columns: tuple[str, ...]) -> Floats:
    unknown = np.full((len(table), 1), np.nan)
    return np.hstack([table.numbers(column) if column in table else unknown for column in columns])


def _together(table: Table, columns: tuple[str, ...]) -> list[Floats | None]:
    """Return each row's values of columns that mean nothing without each other."""
    values = _optional(table, columns)
    filled = np.isfinite(values)
    partial = filled.any(1) & ~filled.all(1)
    if partial.any():
        row = partial.argmax() + 1
        raise InputError(f"{table.path}, row {row}: fill all of {', '.join(columns)}, or none")
    return [row if known.all() else None for row, known in zip(values, filled, strict=True)]
