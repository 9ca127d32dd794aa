"""Files given singly or by the folder, and names that tell them apart."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from gazegraph.errors import InputError


def natural_order(path: Path) -> str:
    """A key for sorting that puts ``frame2`` before ``frame10``."""
    return re.sub(r"\d+", lambda number: number[0].zfill(24), path.as_posix().lower())


def visible_below(folder: Path) -> list[Path]:
    """Return all below a folder in natural order, but for what is hidden or in a hidden folder."""
    below = ((path, path.relative_to(folder).parts) for path in folder.rglob("*"))
    shown = (path for path, parts in below if not any(part[0] == "." for part in parts))
    return sorted(shown, key=natural_order)


def find_files(paths: Iterable[Path], wanted: Callable[[Path], bool], kind: str) -> list[Path]:
    """Return the files named, and the `wanted` ones below the folders named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        files = list(filter(wanted, visible_below(path))) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} holds no {kind}")
        found |= {file.resolve(): file for file in files if file.resolve() not in found}
    return list(found.values())


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """Return each file's stem, or folder's name, with as much of its path as tells them apart.

    >>> distinct_names([Path("P1/day1/gaze.tsv"), Path("P2/day1/gaze.tsv")])
    ['P1_day1_gaze', 'P2_day1_gaze']
    """
    for name in (_stem, _stem_and_suffix):
        parts = [(*path.absolute().parts[1:-1], name(path)) for path in paths]
        for depth in range(1, max(map(len, parts), default=1) + 1):
            names = ["_".join(part[-depth:]) for part in parts]
            # Results may lie on a disk that takes capitals for small letters.
            if len({name.casefold() for name in names}) == len(paths):
                return names
    raise InputError("two inputs have nearly the same path; rename one")


def _stem(path: Path) -> str:
    if path.is_dir():
        return path.resolve().name
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def _stem_and_suffix(path: Path) -> str:
    return path.resolve().name.replace(".", "_")
