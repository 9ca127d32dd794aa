"""A camera that OpenCV can open: by V4L2 on Linux."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2

from gazegraph.devices.camera import Capture
from gazegraph.errors import DeviceError
from gazegraph.messages.base import SECOND

_MANUAL_EXPOSURE = 1
_EXPOSURE_UNIT = 1e-4  # s, by V4L2's definition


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
        # OpenCV would wait ten seconds for a camera that has stalled.
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "1")
        self._device = _open(source)
        self._device.set(cv2.CAP_PROP_BUFFERSIZE, 2)
        refused = [name for name, key, value in mode.settings() if not self._device.set(key, value)]
        self.refused = list(dict.fromkeys(refused))
        """The settings that the camera did not take."""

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


def _open(source: str) -> cv2.VideoCapture:
    if sys.platform == "linux":
        path = Path(f"/dev/video{source}" if source.isdecimal() else source).expanduser()
        if not path.exists():
            raise DeviceError(f"{path} does not exist; plug the camera in, or give another source")
        if not os.access(path, os.R_OK | os.W_OK):
            raise DeviceError(f"no permission to use {path}; join the group 'video'")
        device = cv2.VideoCapture(str(path.resolve()), cv2.CAP_V4L2)
    else:
        device = cv2.VideoCapture(int(source) if source.isdecimal() else source)
    if not device.isOpened():
        raise DeviceError("it does not open as a camera; close other programs that use it")
    return device
