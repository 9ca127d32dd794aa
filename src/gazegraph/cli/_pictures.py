"""Image and video files for the commands that measure eyes."""

import mimetypes
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

MAX_PICTURE_BYTES = 2**27


def is_video(path: Path) -> bool:
    return (mimetypes.guess_type(path)[0] or "").startswith("video/")


def read_picture(path: Path) -> Pixels:
    """Return the 8-bit grey or BGR pixels of an image file."""
    if not path.is_file():
        raise InputError(f"there is no image file {path}")
    if path.stat().st_size > MAX_PICTURE_BYTES:
        raise InputError(f"{path} is larger than {MAX_PICTURE_BYTES >> 20} MiB; crop it to the eye")
    with suppress(cv2.error):
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYCOLOR)
        if pixels is not None:
            return np.asarray(pixels, np.uint8)
    raise InputError(f"{path} is damaged or not an image; save it as PNG or JPEG")


def read_video(path: Path) -> Iterator[Pixels]:
    """Yield the frames of a video file."""
    # An absolute path cannot be taken for a network address.
    video = cv2.VideoCapture(str(path.resolve()))
    try:
        if not video.grab():
            raise InputError(f"{path} is missing, damaged or not a video")
        frame = video.retrieve()[1]
        while frame is not None:
            yield np.asarray(frame, np.uint8)
            frame = video.read()[1]
    finally:
        video.release()


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Map on two threads, so that one decodes while the other holds the interpreter."""
    cv2.setNumThreads(1)
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 2))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
