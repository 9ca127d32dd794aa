"""What every source of frames offers: a device, files or the simulator."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gazegraph.messages.camera import CameraInfo, RegionOfInterest
from gazegraph.messages.gaze import Gaze


@dataclass
class Capture:
    """One frame: grey or BGR pixels, or millimetres if it comes from a source of depth.

    `info` is set by a source that knows its own calibration; such a source cuts its own window.
    """

    stamp: int
    pixels: NDArray[Any]
    depth: NDArray[np.uint16] | None = None
    info: CameraInfo | None = None
    truth: Gaze | None = None


class Source(Protocol):
    """Opens when it is built. That and `read` raise `DeviceError`."""

    @property
    def rate(self) -> float | None:
        """Frames a second to ask for, or None if `read` waits for the next one itself."""

    def read(self, stamp: int) -> Capture | None:
        """Return the frame due at `stamp` or a device's next one; None after the last."""

    def close(self) -> None: ...


def clip_window(roi: RegionOfInterest, width: int, height: int) -> RegionOfInterest:
    """Return the part of a window that lies on the sensor; all zero if there is none."""
    columns, rows = min(roi.width, width - roi.x_offset), min(roi.height, height - roi.y_offset)
    if min(columns, rows) <= 0:
        return RegionOfInterest()
    return RegionOfInterest(roi.x_offset, roi.y_offset, rows, columns)
