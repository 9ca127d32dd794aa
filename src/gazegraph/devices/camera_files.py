"""Frames from a video, a folder of images or one image."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
from numpy.typing import NDArray

from gazegraph.devices.camera import Capture, Source
from gazegraph.errors import DeviceError
from gazegraph.files.folders import natural_order
from gazegraph.messages.base import SECOND

if TYPE_CHECKING:
    from gazegraph.files.video import Frame

LONGEST_GAP = 30 * SECOND
"""A frame that is due later than this, or this long ago, means that the clock has jumped."""
_NTSC_DENOMINATOR = 1001
RATES = 2.0, 240.0
"""The frames a second at which images and the simulator can be played."""


class Bookmark:
    """The number of frames played. It outlasts a reconnection, so that none is sent twice."""

    def __init__(self) -> None:
        self.frames = 0


def open_files(path: Path, rate: float, loop: bool, bookmark: Bookmark, depth: bool) -> Source:
    """Open whatever `path` is; `depth` keeps 16-bit values. A video has a rate of its own."""
    # Their libraries are large, and a node with a real camera needs neither.
    from gazegraph.files.pictures import is_picture

    if not path.exists():
        raise DeviceError("no such file or folder; give a device, a video, images or sim")
    if path.is_dir():
        images = sorted(filter(is_picture, path.iterdir()), key=natural_order)
        if not images:
            raise DeviceError("the folder holds no images, such as PNG or JPEG files")
        return _Images(images, rate, loop, bookmark, depth)
    if is_picture(path):
        return _Images([path], rate, True, bookmark, depth)
    return _Video(path, loop, bookmark, depth)


class _Images:
    def __init__(
        self, paths: list[Path], rate: float, loop: bool, bookmark: Bookmark, depth: bool
    ) -> None:
        self.rate, self._paths, self._loop, self._bookmark = rate, paths, loop, bookmark
        self._flags = cv2.IMREAD_ANYDEPTH if depth else cv2.IMREAD_ANYCOLOR
        self._decoded: tuple[object, NDArray[Any]] | None = None

    def read(self, stamp: int) -> Capture | None:
        if self._bookmark.frames >= len(self._paths) and not self._loop:
            return None
        path = self._paths[self._bookmark.frames % len(self._paths)]
        self._bookmark.frames += 1
        version = path, path.stat().st_mtime_ns
        if not self._decoded or version != self._decoded[0]:  # one image is decoded only once
            from gazegraph.files.pictures import read_picture

            self._decoded = version, read_picture(path, self._flags)
        return Capture(stamp, self._decoded[1])

    def close(self) -> None:
        """Nothing stays open."""


class _Video:
    """Stamps each frame with its own time in the file, from when the first was read."""

    rate = None

    def __init__(self, path: Path, loop: bool, bookmark: Bookmark, depth: bool) -> None:
        from gazegraph.files.video import Video

        self._video, self._loop, self._bookmark, self._depth = Video(path), loop, bookmark, depth
        self._period = SECOND / Fraction(self._video.rate).limit_denominator(_NTSC_DENOMINATOR)
        self._frames: Iterator[Frame] = iter(())
        self._coming = len(self._video)
        self._epoch: int | None = None

    def read(self, stamp: int) -> Capture | None:
        while self._loop or self._bookmark.frames < len(self._video):
            rounds, number = divmod(self._bookmark.frames, len(self._video))
            self._bookmark.frames += 1
            frame = self._frame(number)
            if frame.pixels is not None:
                length = self._video.time(len(self._video) - 1) * SECOND + self._period
                offset = round(rounds * length + frame.time * SECOND)
                return Capture(self._stamp(offset, stamp), frame.pixels)
            if self._depth:
                raise DeviceError(f"frame {number} is damaged")
        return None

    def _frame(self, number: int) -> "Frame":
        if number < self._coming:
            self._frames = self._video.frames("gray16le" if self._depth else "bgr24")
        self._coming = number + 1
        return next(frame for frame in self._frames if frame.number == number)

    def _stamp(self, offset: int, now: int) -> int:
        if self._epoch is None or abs(self._epoch + offset - now) >= LONGEST_GAP:
            # On a multiple of the period, so that two cameras' videos share their stamps.
            self._epoch = int((now // self._period + 1) * self._period) - offset
        return self._epoch + offset

    def close(self) -> None:
        self._frames = iter(())
