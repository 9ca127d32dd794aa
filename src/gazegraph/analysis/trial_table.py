"""Trials from a table: ``file, trial, stimulus, start_s, end_s``, and conditions of any name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np

from gazegraph.errors import InputError, naming
from gazegraph.files.tables import Table, read_table
from gazegraph.recordings.gaze_names import name_key
from gazegraph.recordings.gaze_notes import FileTrial

_TIMES = "start_s", "end_s"
_TIME_LIKE = re.compile(r"(t_|trial_)?(start|end|stop|onset|offset)(_|$)")
_NAMES = "file", "participant", "trial", "stimulus"


@dataclass
class Listed:
    """What a table says of one file. Unless `timed`, rows describe the file's own trials."""

    timed: bool
    trials: list[FileTrial] = field(default_factory=list)
    participant: str = ""


def read_trials(path: Path, files: Sequence[tuple[Path, str]]) -> list[Listed]:
    """Return the rows for each file, given with its path within the folder that it was found in.

    Rows for other files are passed over. Without a column ``file``, all rows are for every file.
    """
    table = read_table(path, _TIMES, ["trial"], ["stimulus"])
    # Times under other names must not pass for conditions.
    if timed := any(_TIME_LIKE.match(column) for column in table.columns):
        with naming("a trial's times are start_s and end_s, in seconds"):
            start, end = table.numbers(*_TIMES).T
    else:
        start, end = np.zeros(len(table)), np.ones(len(table))
    names, people, labels, stimuli = (
        _labels(table, column) if column in table else [""] * len(table) for column in _NAMES
    )
    problems = {
        "lacks start_s or end_s": ~np.isfinite(start + end),
        "does not end after it starts": end <= start,
        "is too far from 0 for seconds": np.maximum(np.abs(start), np.abs(end)) > 2**32,
        "names no file": np.array([not name for name in names], bool) & ("file" in table),
    }
    for problem, wrong in problems.items():
        if wrong.any():
            raise InputError(f"{path}, row {wrong.argmax() + 1}: this trial {problem}")
    conditions = {
        name: _labels(table, key)
        for key, name in zip(table.header.keys, table.header.names, strict=True)
        if key and key not in (*_NAMES, *_TIMES)
    }
    if "file" not in table:
        overlap = timed and (np.sort(start)[1:] < np.sort(end)[:-1]).any()
        cells = {cell for column in conditions.values() for cell in column}
        if len(set(people)) > 1 or (
            len(files) > 1 and (overlap or any(people) or _name_any(cells, files))
        ):
            raise InputError(
                f"{path} seems to be of several recordings; name them in a column 'file'"
            )
    listed, meant = [Listed(timed) for _ in files], _files_meant(path, set(names), files)
    for row in np.argsort(start, kind="stable").tolist():
        own = {name: cells[row] for name, cells in conditions.items()}
        trial = FileTrial(labels[row], float(start[row]), float(end[row]), stimuli[row], own)
        for index in meant[names[row]]:
            if people[row] and listed[index].participant not in ("", people[row]):
                raise InputError(f"{path} names two participants for {names[row]}")
            listed[index].trials.append(trial)
            listed[index].participant = people[row] or listed[index].participant
    if not any(each.trials for each in listed):
        raise InputError(f"{path} has no trial for these files; 'file' is such as {files[0][1]}")
    return listed


def _labels(table: Table, column: str) -> list[str]:
    """Labels that look the same must make one condition, however they were typed."""
    cells = table.text(column).str.normalize("NFC")
    return cells.str.replace_all("\N{NO-BREAK SPACE}", " ").to_list()


def _name_any(cells: set[str], files: Sequence[tuple[Path, str]]) -> bool:
    """Tell whether a cell, other than a number, is the name of a file or of its folder."""
    names = {
        name_key(name) for file, within in files for name in (file.name, file.parent.name, within)
    }
    return any(name_key(cell) in names for cell in cells if cell and not cell.isdigit())


def _files_meant(
    path: Path, names: set[str], files: Sequence[tuple[Path, str]]
) -> dict[str, list[int]]:
    """A name is a file's path within its folder, or else an end of the path of just one file."""
    exact, by_ending = defaultdict(list), defaultdict(list)
    for index, (file, relative) in enumerate(files):
        exact[name_key(relative)].append(index)
        parts = name_key(file.absolute().as_posix()).split("/")
        for depth in range(len(parts)):
            by_ending["/".join(parts[depth:])].append(index)
    meant = {"": list(range(len(files)))}
    for name in sorted(names - {""}):
        key = PurePosixPath(name_key(name))
        # A result of track is named like its video, but for the suffix.
        keys = str(key), str(key).removesuffix(key.suffix if key.suffix[1:2].isalpha() else "")
        meant[name] = next((by[k] for by in (exact, by_ending) for k in keys if k in by), [])
        if len(meant[name]) > 1:
            first, second, *_ = (files[index][0] for index in meant[name])
            raise InputError(f"{path}: {name!r} may be {first} or {second}; add its folder")
    return meant
