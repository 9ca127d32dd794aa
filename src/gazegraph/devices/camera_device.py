"""A camera that OpenCV can open: by V4L2 on Linux."""

import os
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import cv2

from gazegraph.devices.camera import Capture
from gazegraph.errors import DeviceError
from gazegraph.messages.base import SECOND

_MANUAL_EXPOSURE = 1
_EXPOSURE_UNIT = 1e-4  # s, by V4L2's definition
_COMPRESSED = "MJPG"
_NEAR_ENOUGH = 0.05
_LIST_FORMAT = 0xC0405602  # VIDIOC_ENUM_FMT
_FORMAT_ENTRY = struct.Struct("III32s4s16x")
_VIDEO_CAPTURE = 1
_BUSY = "it does not open as a camera: another program may be using it"


def is_device(source: str) -> bool:
    return (
        source.isdecimal()
        or source.startswith(("/dev/video", "/dev/v4l/"))
        or (Path(source).expanduser().is_char_device())
    )


@dataclass(frozen=True)
class Mode:
    """What to ask of a camera. Zero, a negative gain or no text leaves its own setting."""

    width: int = 0
    height: int = 0
    rate: float = 0.0
    pixel_format: str = ""
    exposure: float = 0.0
    gain: float = -1.0
    raw: bool = False

    def settings(self) -> list[tuple[str, int, float]]:
        """Return names, OpenCV's properties and values, in the order that V4L2 needs."""
        code = cv2.VideoWriter.fourcc(*self.pixel_format.ljust(4))
        wanted = [
            (self.pixel_format, "pixel_format", cv2.CAP_PROP_FOURCC, code),
            (self.raw, "pixel_format", cv2.CAP_PROP_CONVERT_RGB, 0),
            (self.width, "width", cv2.CAP_PROP_FRAME_WIDTH, self.width),
            (self.height, "height", cv2.CAP_PROP_FRAME_HEIGHT, self.height),
            (self.rate, "rate", cv2.CAP_PROP_FPS, self.rate),
            (self.exposure, "exposure", cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE),
            (self.exposure, "exposure", cv2.CAP_PROP_EXPOSURE, self.exposure / _EXPOSURE_UNIT),
            (self.gain >= 0, "gain", cv2.CAP_PROP_GAIN, self.gain),
        ]
        return [(name, key, value) for given, name, key, value in wanted if given]


class Device:
    """Stamps each frame with the kernel's time of capture, carried over to the clock `now`."""

    rate = None

    def __init__(self, source: str, mode: Mode, now: Callable[[], int]) -> None:
        self._now = now
        self._device = _open(source)
        self._device.set(cv2.CAP_PROP_BUFFERSIZE, 2)
        self.refused = self._apply(mode)
        """What the camera gives in place of each setting that it did not take."""
        if not (mode.pixel_format or mode.raw) and self.refused.keys() & {
            "rate",
            "width",
            "height",
        }:
            # USB 2 carries large pictures at the full rate only if they are compressed.
            plain = replace(mode, pixel_format=_letters(self._device.get(cv2.CAP_PROP_FOURCC)))
            shortfall = self._shortfall(mode)
            compressed = self._apply(replace(mode, pixel_format=_COMPRESSED))
            is_better = "pixel_format" not in compressed and self._shortfall(mode) < shortfall
            self.refused = compressed if is_better else self._apply(plain)

    def _apply(self, mode: Mode) -> dict[str, str]:
        """OpenCV reports success after falling back to another value, so each is read back."""
        taken = [self._device.set(key, value) for _, key, value in mode.settings()]
        refused = {}
        for (name, key, value), is_taken in zip(mode.settings(), taken, strict=True):
            actual = self._device.get(key)
            tolerance = _NEAR_ENOUGH * value if name in ("rate", "exposure") else 0.5
            if actual > 0 and abs(actual - value) > tolerance:
                refused[name] = _shown(key, actual)
            elif not is_taken:
                refused[name] = "its own"
        return refused

    def _shortfall(self, mode: Mode) -> tuple[bool, float]:
        """Return whether the size is wrong, and the frames a second that are missing."""
        sizes = (mode.width, cv2.CAP_PROP_FRAME_WIDTH), (mode.height, cv2.CAP_PROP_FRAME_HEIGHT)
        wrong = any(wanted and wanted != self._device.get(key) for wanted, key in sizes)
        return wrong, max(mode.rate - self._device.get(cv2.CAP_PROP_FPS), 0)

    def read(self, stamp: int) -> Capture:
        if not self._device.grab():
            raise DeviceError("no frame arrives; check its cable")
        arrival = self._now()
        age = time.monotonic() - self._device.get(cv2.CAP_PROP_POS_MSEC) / 1000
        found, pixels = self._device.retrieve()
        if not found:
            raise DeviceError("its frames are damaged; check its cable and pixel_format")
        # An implausible age means that the device stamps by another clock.
        return Capture(arrival - (round(age * SECOND) if 0 <= age < 2 else 0), pixels)

    def close(self) -> None:
        self._device.release()


def _letters(code: float) -> str:
    return (int(code) % 2**32).to_bytes(4, "little").decode("latin-1").strip(" \0")


def _shown(key: int, value: float) -> str:
    if key == cv2.CAP_PROP_FOURCC:
        return _letters(value)
    if key == cv2.CAP_PROP_AUTO_EXPOSURE:
        return "automatic"
    return f"{value * _EXPOSURE_UNIT if key == cv2.CAP_PROP_EXPOSURE else value:g}"


def _formats(path: Path) -> list[str]:
    """Return the pixel formats that a V4L2 device offers."""
    import fcntl

    found = []
    with suppress(OSError), path.open("rb", buffering=0) as device:  # the list ends in an error
        for index in count():
            entry = _FORMAT_ENTRY.pack(index, _VIDEO_CAPTURE, 0, b"", b"")
            code = _FORMAT_ENTRY.unpack(fcntl.ioctl(device, _LIST_FORMAT, entry))[-1]
            found.append(code.decode("latin-1").strip())
    return found


def _why_closed(formats: list[str]) -> str:
    if "Z16" in formats:
        return (
            "it gives Z16, a RealSense's raw depth, which is not aligned to its colour; run "
            "realsense2_camera with align_depth.enable:=true, and give wide_driver:=false with "
            "its topics"
        )
    if not formats:
        return (
            "it gives no pictures; many cameras have a second device for metadata, so try another"
        )
    return f"{_BUSY}, or its formats ({', '.join(formats)}) need the maker's ROS driver"


def _open(source: str) -> cv2.VideoCapture:
    if sys.platform == "linux":
        path = Path(f"/dev/video{source}" if source.isdecimal() else source).expanduser()
        if not path.exists():
            raise DeviceError(f"{path} does not exist; plug the camera in, or give another source")
        if not os.access(path, os.R_OK | os.W_OK):
            raise DeviceError(f"no permission to use {path}; join the group 'video'")
        device = cv2.VideoCapture(str(path.resolve()), cv2.CAP_V4L2)
        if not device.isOpened():
            raise DeviceError(_why_closed(_formats(path)))
    else:
        device = cv2.VideoCapture(int(source) if source.isdecimal() else source)
        if not device.isOpened():
            raise DeviceError(_BUSY)
    return device
