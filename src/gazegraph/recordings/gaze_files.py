"""The one way in for gaze files of every kind."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from gazegraph.errors import InputError
from gazegraph.recordings.gaze_names import BAG_SUFFIXES, SUFFIXES
from gazegraph.recordings.gaze_samples import (
    FILE_OPTIONS,
    GazeOptions,
    GazeRecording,
    UnknownFormatError,
)

if TYPE_CHECKING:
    import polars as pl

    from gazegraph.recordings.formats.raw import RawGaze

_MAKERS_FILES = {
    ".edf": "convert it to ASC with SR Research's edf2asc",
    ".idf": "convert it to text with SMI's IDF Converter",
    ".pldata": "export it with Pupil Player",
}


class _Reader(Protocol):
    """A module in `formats` that reads one kind of file."""

    def read(self, path: Path, options: GazeOptions) -> "RawGaze": ...

    def original(self, path: Path, options: GazeOptions) -> "pl.DataFrame": ...


def read_gaze_file(
    path: str | PathLike[str], options: GazeOptions | None = None, **more: Any
) -> GazeRecording:
    """Read a tracker's file, a plain table or a bag; docs/formats.md lists the formats.

    Keywords are fields of `GazeOptions`, such as ``screen_mm=(528, 297)``. The recording has n
    `times` in seconds, (n, 2) `points` and `degrees`, NaN where lost, and `to_frame()`.

    Raises `InputError`, which names the option to give, if the format is unknown, or if the unit,
    the origin or the clock is in doubt.

    >>> import tempfile
    >>> rows = "t_ms,x_px,y_px\\n0,960,540\\n10,,\\n20,480,270\\n"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "gaze.csv").write_text(rows)
    ...     recording = read_gaze_file(f"{folder}/gaze.csv", screen_px=(1920, 1080))
    >>> recording.rate_hz, recording.points.tolist()
    (100.0, [[0.5, 0.5], [nan, nan], [0.25, 0.25]])
    """
    path, options = Path(path), replace(options or GazeOptions(), **more)
    # Each reader's libraries take a while to load, and a node may need none.
    if path.is_dir() or path.suffix.lower() in (*BAG_SUFFIXES, ".yaml"):
        from gazegraph.recordings.formats.bag import read_gaze_bag

        options.refuse(path, *FILE_OPTIONS)
        return read_gaze_bag(path, options)
    from gazegraph.recordings.formats.settling import settle

    options.refuse(path, "topic")
    return settle(path, _reader(path, options).read(path, options), options)


def original_rows(recording: GazeRecording) -> "pl.DataFrame | None":
    """Return every row and column of a recording's table as text, or None for a bag.

    Rows that are no samples, such as events, are among them: see `GazeRecording.rows`.
    """
    if recording.rows is None:
        return None
    return _reader(recording.path, recording.options).original(recording.path, recording.options)


def find_gaze_files(
    paths: Iterable[str | PathLike[str]], options: GazeOptions | None = None
) -> list[Path]:
    """Return the files and bags named, and those with gaze below the folders named."""
    from gazegraph.files.folders import find_files

    found: list[Path] = []
    for path in map(Path, paths):
        if _is_bag_folder(path):
            found.append(path)
        else:
            found += find_files([path], lambda each: is_gaze_file(each, options), "gaze files")
    return list({path.resolve(): path for path in found}.values())


def is_gaze_file(path: Path, options: GazeOptions | None = None) -> bool:
    """Tell by its name and header whether a path in a folder is a recording of its own.

    One that cannot be read counts, so that it is named later and not left out in silence.
    """
    from gazegraph.recordings.formats import bids, tables

    if path.is_dir() or path.suffix.lower() in BAG_SUFFIXES:
        return _is_bag_folder(path) or (path.is_file() and not _is_bag_folder(path.parent))
    if not path.name.lower().removesuffix(".gz").endswith(SUFFIXES) or path.name.startswith("~$"):
        return False
    try:
        reader = _reader(path, options or GazeOptions())
        if reader is bids:
            return path == bids.eye_files(path)[0]
        return reader is not tables or tables.has_samples(path, options or GazeOptions())
    except UnknownFormatError:
        return False
    except InputError:
        return True


def _is_bag_folder(path: Path) -> bool:
    if (path / "metadata.yaml").is_file():
        return True
    # A recorder that was killed leaves no metadata, but names its files after their folder.
    return any((path / f"{path.name}_0{suffix}").is_file() for suffix in BAG_SUFFIXES)


def _reader(path: Path, options: GazeOptions) -> _Reader:
    from gazegraph.recordings.formats import bids, eyelink, hdf5, tables

    reader: _Reader
    if path.suffix.lower() in _MAKERS_FILES:
        raise InputError(
            f"{path} is in its maker's own format; {_MAKERS_FILES[path.suffix.lower()]}"
        )
    if path.suffix.lower() in hdf5.SUFFIXES:
        reader = hdf5
    elif bids.is_bids(path):
        reader = bids
    elif eyelink.is_asc(path):
        reader = eyelink
    else:
        return tables
    options.refuse(path, "columns")
    return reader
