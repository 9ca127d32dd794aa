"""Frames from a video, a folder of images or one image."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.devices.camera import Capture, Source
from gazegraph.errors import DeviceError

IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
RATES = 2.0, 240.0
"""The frames a second at which files and the simulator can be played."""


class Bookmark:
    """The number of frames played. It outlasts a reconnection, so that none is sent twice."""

    def __init__(self) -> None:
        self.frames = 0


def open_files(path: Path, rate: float, loop: bool, bookmark: Bookmark, depth: bool) -> Source:
    """Open whatever `path` is; `depth` keeps 16-bit values. A video has a rate of its own."""
    if not path.exists():
        raise DeviceError("no such file or folder; give a device, a video, images or sim")
    if path.is_dir():
        images = sorted(filter(_is_image, path.iterdir()), key=_natural_order)
        if not images:
            raise DeviceError(f"the folder holds no images ({', '.join(IMAGE_SUFFIXES)})")
        return _Images(images, rate, loop, bookmark, depth)
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return _Images([path], rate, True, bookmark, depth)
    return _Video(path, rate, loop, bookmark, depth)


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def _natural_order(path: Path) -> str:
    """Put ``frame2`` before ``frame10``."""
    return re.sub(r"\d+", lambda number: number[0].zfill(24), path.name.lower())


class _Images:
    def __init__(
        self, paths: list[Path], rate: float, loop: bool, bookmark: Bookmark, depth: bool
    ) -> None:
        self.rate, self._paths, self._loop, self._bookmark = rate, paths, loop, bookmark
        self._flags = cv2.IMREAD_ANYDEPTH if depth else cv2.IMREAD_ANYCOLOR
        self._decoded: tuple[bytes, NDArray[Any] | None] = b"", None

    def read(self, stamp: int) -> Capture | None:
        if self._bookmark.frames >= len(self._paths) and not self._loop:
            return None
        path = self._paths[self._bookmark.frames % len(self._paths)]
        self._bookmark.frames += 1
        content = path.read_bytes()
        if content != self._decoded[0]:  # one image is decoded only once
            self._decoded = content, None
            with suppress(cv2.error):
                self._decoded = content, cv2.imdecode(np.frombuffer(content, np.uint8), self._flags)
        if self._decoded[1] is None:
            raise DeviceError(f"{path.name} is not a readable image; remove or replace it")
        return Capture(stamp, self._decoded[1])

    def close(self) -> None:
        """Nothing stays open."""


class _Video:
    def __init__(
        self, path: Path, rate: float, loop: bool, bookmark: Bookmark, depth: bool
    ) -> None:
        self._loop, self._bookmark = loop, bookmark
        self._video = cv2.VideoCapture(str(path.resolve()))
        if not self._video.isOpened():
            raise DeviceError("this is not a readable video; convert it to MP4 or to images")
        if depth:
            self._video.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        self.rate = self._video.get(cv2.CAP_PROP_FPS) or rate
        if not RATES[0] <= self.rate <= RATES[1]:
            raise DeviceError(
                f"the video has {self.rate:g} frames a second; "
                f"convert it to between {RATES[0]:g} and {RATES[1]:g}"
            )
        if bookmark.frames:
            self._video.set(cv2.CAP_PROP_POS_FRAMES, bookmark.frames)

    def read(self, stamp: int) -> Capture | None:
        found, pixels = self._video.read()
        if not found and self._loop:
            self._bookmark.frames = 0
            self._video.set(cv2.CAP_PROP_POS_FRAMES, 0)
            found, pixels = self._video.read()
        if not found and not self._bookmark.frames:
            raise DeviceError("the video holds no readable frame; convert it to MP4 or to images")
        self._bookmark.frames += found
        return Capture(stamp, pixels) if found else None

    def close(self) -> None:
        self._video.release()
