"""A table with a row for each frame of some pictures and videos."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.files.folders import find_files
from gazegraph.files.pictures import check_pixel_count, is_picture, read_picture
from gazegraph.files.spread import Job, Workers, spread
from gazegraph.files.video import Frame, Video, is_video

Pictures = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Pixels
"""Pictures, videos and folders of them, or one picture's pixels."""
Measurer = Callable[[str], Callable[[Frame, Pixels], Sequence[float]]]
"""Takes a name for one file, and returns what measures its frames in order; NaN is unknown."""

_BYTES_WORTH_A_PROCESS = 2**25


def picture_files(sources: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]) -> list[Path]:
    """Return the files named, as often as they are, and the pictures and videos in folders."""
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("give paths of pictures, videos or folders, or an array of 8-bit pixels")
    return [
        file
        for path in map(Path, paths)
        for file in (find_files([path], _shows, "pictures or videos") if path.is_dir() else [path])
    ]


def measure_frames(
    sources: Pictures, measurer: Measurer, columns: Sequence[str], workers: Workers | None = None
) -> pl.DataFrame:
    """Return ``file, frame, t_s, damaged``, ``valid`` if the first column is known, and `columns`.

    The `measurer` must pickle.
    """
    if isinstance(sources, np.ndarray):
        return _table("", iter([Frame(0, 0.0, _checked(sources))]), measurer(""), columns)
    jobs = [Job(f"{n:04d}_{path.stem}", path) for n, path in enumerate(picture_files(sources))]
    work, tables = partial(_measure_file, measurer, columns), []
    for outcome in spread(work, jobs, workers, bytes_worth_a_process=_BYTES_WORTH_A_PROCESS):
        if outcome.value is None:
            raise outcome.error or InputError(f"{outcome.job.source} gave no result")
        tables.append(outcome.value)
    return pl.concat(tables)


def _measure_file(measurer: Measurer, columns: Sequence[str], job: Job) -> pl.DataFrame:
    path = job.source
    frames = Video(path).frames() if is_video(path) else iter([Frame(0, 0.0, read_picture(path))])
    return _table(str(path), frames, measurer(job.name), columns)


def _table(
    file: str,
    frames: Iterator[Frame],
    measure: Callable[[Frame, Pixels], Sequence[float]],
    columns: Sequence[str],
) -> pl.DataFrame:
    places, rows = [], []
    for frame in frames:
        values = () if frame.pixels is None else measure(frame, frame.pixels)
        places.append((file, frame.number, frame.time, frame.pixels is None))
        rows.append(np.append(values, np.full(len(columns) - len(values), np.nan)))
    table, measured = zip(*places, strict=True), np.transpose(rows)
    return pl.DataFrame(
        dict(zip(("file", "frame", "t_s", "damaged"), table, strict=True))
        | {"valid": np.isfinite(measured[0])}
        | dict(zip(columns, measured, strict=True))
    )


def _checked(pixels: Pixels) -> Pixels:
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
        raise InputError(
            "pixels must be uint8, (rows, columns) or (rows, columns, 3) in BGR order, not "
            f"{pixels.dtype} of shape {pixels.shape}"
        )
    if not pixels.size:
        raise InputError("the picture has no pixels")
    check_pixel_count("the picture", *pixels.shape[:2])
    return np.ascontiguousarray(pixels)


def _shows(path: Path) -> bool:
    return is_picture(path) or is_video(path)
