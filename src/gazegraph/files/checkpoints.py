"""The finished jobs of a run, kept until it ends so that it can go on after an interruption."""

import hashlib
import io
import os
import pickle
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Generic, TypeVar

from gazegraph import __version__
from gazegraph.files.storage import PRIVATE_FOLDER, atomic_write
from gazegraph.paths import cache_directory

T = TypeVar("T")

KEPT_SECONDS = 14 * 24 * 3600
"""After this, the checkpoints of a run that nobody took up again are removed."""


def files_of(path: Path | None) -> list[Path]:
    """Return a file itself, the files directly in a folder, or none for what is absent."""
    if path is None or not path.exists():
        return []
    return sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]


class Checkpoints(Generic[T]):
    """Values by name, in this user's private cache. No other user can plant a pickle there."""

    def __init__(self, work: object, sources: Sequence[str]) -> None:
        runs = cache_directory() / "unfinished"
        runs.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        for run in runs.iterdir():
            if run.exists() and time.time() - run.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(run, ignore_errors=True)
        self._folder = runs / _digest(__version__, os.fspath(Path.cwd()), work, sources)

    def has(self, name: str, *paths: Path | None) -> bool:
        """Return whether a value was kept under `name` while `paths` were as they are now."""
        mark = self._path(name).with_suffix(".state")
        return mark.is_file() and mark.read_text() == _state(paths)

    def keep(self, value: T, name: str, *paths: Path | None) -> None:
        with atomic_write(self._path(name)) as partial:
            partial.write_bytes(pickle.dumps(value))
        self._path(name).with_suffix(".state").write_text(_state(paths))

    def take(self, name: str) -> T:
        value: T = pickle.loads(self._path(name).read_bytes())
        return value

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, name: str) -> Path:
        return self._folder / _digest(name)


def _state(paths: Sequence[Path | None]) -> str:
    return _digest([_version(file) for path in paths for file in files_of(path)])


def _version(file: Path) -> str:
    status = file.stat()
    return f"{file} {status.st_size} {status.st_mtime_ns}"


class _Describer(pickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        """A file that the work names, such as a profile, counts with its present version."""
        return _version(value) if isinstance(value, Path) and value.is_file() else None


def _digest(*values: object) -> str:
    described = io.BytesIO()
    _Describer(described).dump(values)
    return hashlib.sha256(described.getvalue()).hexdigest()[:32]
