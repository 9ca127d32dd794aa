"""The one way in for every kind of input."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from gazegraph.analysis.tracking.results import Tracked
from gazegraph.analysis.tracking.settings import Lens, TrackSettings
from gazegraph.analysis.tracking.tables import track_table
from gazegraph.analysis.tracking.videos import track_picture, track_video
from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.files import models
from gazegraph.files.pictures import PICTURE_SUFFIXES, check_pixel_count, read_picture

TABLE_SUFFIXES = ".csv", ".tsv", ".txt", ".xlsx"


def track(
    source: Path | str | ArrayLike,
    *,
    lens: Lens = None,
    age: str = "adult",
    method: str = "auto",
    targets: Path | str | None = None,
    profile: Path | str | None = None,
    room: Path | str | None = None,
    screen: Path | str | None = None,
) -> Tracked:
    """Find everyone in a video or picture, and where each of them looks.

    The face's appearance is read by Intel's network gaze-estimation-adas-0002 on MediaPipe's face
    mesh (Kartynnik and colleagues, 2019). Where the irises are large enough, the room's lights in
    the cornea and the limbus's shape join it. Missing models are downloaded on first use.

    Args:
        source: The path of a video, a picture or a frames table; or 8-bit pixels, (rows, columns)
            grey or (rows, columns, 3) in OpenCV's BGR order.
        lens: The horizontal field of view in degrees, or ``(fx, fy, cx, cy)`` in pixels. Without
            it a usual lens is assumed, and ``error95_deg`` is wider for that.
        age: The subject's: infant, toddler, child or adult. It sets the size of their face, and
            prefers a child to the adult beside them.
        method: ``network``, ``landmarks``, or ``auto`` for the network where its model is present.
        targets: A targets file, with positions in the camera's frame.
        profile: The subject's calibration.
        room: The room's lights, as saved for this camera.
        screen: A screen file in the camera's frame, for targets on that screen.

    Returns:
        The result, whose ``to_frame()`` has a row for each person in each frame. Directions are
        unit vectors in the camera's optical frame: x right, y down, z forward.

    Raises:
        InputError: The file cannot be read, is over 52 megapixels, or an option is wrong.

    >>> import gazegraph
    >>> table = gazegraph.track(gazegraph.example_file("face.mp4")).to_frame()
    >>> table["person"].unique().to_list(), table["valid"].mean() > 0.8
    (['1'], True)
    """
    files = (Path(file) if file else None for file in (targets, profile, room, screen))
    settings = TrackSettings(lens, age, method, *files)
    models.fetch()
    if isinstance(source, Path | str):
        return track_file(Path(source), settings, alone=True)
    return track_picture(_as_picture(source), Path("pixels"), settings)


def track_file(path: Path, settings: TrackSettings, alone: bool = False) -> Tracked:
    """Track a picture, a frames table, or else a video. `alone` says that no other file is."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give each of its files")
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return track_picture(read_picture(path), path, settings)
    run = track_table if path.suffix.lower() in TABLE_SUFFIXES else track_video
    return run(path, settings, alone)


def _as_picture(source: ArrayLike) -> Pixels:
    pixels = np.asarray(source)
    is_8_bit = pixels.size and pixels.dtype.kind in "iu" and 0 <= pixels.min() <= pixels.max() < 256
    if not is_8_bit or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
        raise InputError("pixels must be whole numbers from 0 to 255, grey or BGR")
    check_pixel_count("the picture", *pixels.shape[:2])
    return np.ascontiguousarray(pixels, np.uint8)
