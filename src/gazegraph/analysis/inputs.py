"""The bags, gaze files and results of ``track`` among files and folders, and their names."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from gazegraph.analysis.sources.track import is_track_result
from gazegraph.errors import InputError
from gazegraph.files.folders import distinct_names, natural_order
from gazegraph.recordings.bag_files import is_bag
from gazegraph.recordings.gaze_files import is_gaze_file
from gazegraph.recordings.gaze_names import SUFFIXES
from gazegraph.recordings.gaze_samples import GazeOptions

RESULT_MARK = ".gazegraph-export"
"""An empty file in the folder of each recording's results, and in that of BIDS."""
STUDY_TABLES = "summary", "looking", "shifts", "time_course", "pupil", "excluded"
_COMPANIONS = re.compile(r"^(participants|sub-.*_(physio|physioevents|events))\.tsv|\.looks\.csv$")
"""Tables that BIDS and ``track`` put beside the gaze."""


class Kind(Enum):
    BAG = "bag"
    TRACK = "track"
    GAZE_FILE = "gaze file"


@dataclass(frozen=True)
class Input:
    """`file` is its path within the folder that was given, and `name` that of its results."""

    path: Path
    kind: Kind
    file: str
    name: str
    participant: str
    """For a recording that names none."""


def is_result_folder(folder: Path) -> bool:
    """Tell whether ``export`` made a folder."""
    unmarked = all((folder / f"{name}.csv").is_file() for name in ("samples", "looks", "markers"))
    return unmarked or (folder / RESULT_MARK).is_file()


def find_inputs(
    paths: Sequence[Path],
    others: Sequence[Path],
    options: GazeOptions,
    pass_over: Callable[[Path], None],
) -> list[Input]:
    """Return the inputs at and below `paths`, each once, without `others` and earlier results.

    A table in a folder that holds no gaze is given to `pass_over`.
    """
    found: dict[Path, tuple[Path, Kind, str]] = {}
    skipped = {path.resolve() for path in others}
    for root in paths:
        if not root.exists():
            raise InputError(f"{root} does not exist")
        below = (
            list(_search(root, skipped, options, pass_over))
            if root.is_dir()
            else [(root, _kind(root))]
        )
        if not below:
            raise InputError(f"{root} holds no bag, gaze file or result of track")
        for path, kind in below:
            file = path.relative_to(root).as_posix() if path != root else path.resolve().name
            found.setdefault(path.resolve(), (path, kind, file))
    if not found:
        raise InputError("give a bag, a gaze file or a folder")
    files = [path for path, _, _ in found.values()]
    counts = Counter(file for _, _, file in found.values())
    labels = zip(found.values(), distinct_names(files), _telling_parts(files), strict=True)
    return [
        Input(path, kind, file if counts[file] == 1 else path.as_posix(), name, participant)
        for (path, kind, file), name, participant in labels
    ]


def _search(
    folder: Path, skipped: set[Path], options: GazeOptions, pass_over: Callable[[Path], None]
) -> Iterator[tuple[Path, Kind]]:
    skipped = skipped | {folder.resolve()}  # a link may lead back up
    holds_bag, entries = is_bag(folder), sorted(folder.iterdir(), key=natural_order)
    if holds_bag:
        yield folder, Kind.BAG
    if (folder / "summary.csv").is_file() and (folder / "looking.csv").is_file():
        skipped |= {(folder / f"{name}.csv").resolve() for name in STUDY_TABLES}
    for path in entries:
        if path.name.startswith((".", "~$")) or path.resolve() in skipped:
            continue
        if path.is_dir():
            if is_bag(path) or not is_result_folder(path):
                yield from _search(path, skipped, options, pass_over)
        elif path.name.lower().removesuffix(".gz").endswith(SUFFIXES) and not holds_bag:
            if is_track_result(path):
                yield path, Kind.TRACK
            elif is_gaze_file(path, options):
                yield path, Kind.GAZE_FILE
            elif not _COMPANIONS.search(path.name):
                pass_over(path)


def _kind(file: Path) -> Kind:
    if is_bag(file):
        return Kind.BAG
    return Kind.TRACK if is_track_result(file) else Kind.GAZE_FILE


def _telling_parts(paths: Sequence[Path]) -> list[str]:
    """Return the one level of the paths that tells them apart, or else all that differ.

    >>> _telling_parts([Path("s/P1/gaze.tsv"), Path("s/P2/gaze.tsv")])
    ['P1', 'P2']
    >>> _telling_parts([Path("P1/a.tsv"), Path("P1/b.tsv"), Path("P2/a.tsv")])
    ['P1/a', 'P1/b', 'P2/a']
    """
    parts = [(*path.absolute().parent.parts, *distinct_names([path])) for path in paths]
    while all(len(own) > 1 and own[0] == parts[0][0] for own in parts):
        parts = [own[1:] for own in parts]
    while all(len(own) > 1 and own[-1] == parts[0][-1] for own in parts):
        parts = [own[:-1] for own in parts]
    choices = [[own[0] for own in parts]]
    if len(set(map(len, parts))) == 1:
        choices.append(["/".join(own) for own in parts])
    return next((c for c in choices if len(set(c)) == len(parts)), None) or distinct_names(paths)
