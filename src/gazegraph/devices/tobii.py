"""The one interface to a screen tracker: either of Tobii's packages, a simulation or a file."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats, unit
from gazegraph.errors import DeviceError, GazegraphError, InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import Point

TRACKER_FRAME = "tobii_optical_frame"
USUAL_DISTANCE = 0.65
POLL_SECONDS = 0.006
"""A sample waits half of this on average. At 1200 Hz, waking costs more than the work does."""

Spot = tuple[float, float]
"""A point on the screen, 0 to 1."""


class Eye(NamedTuple):
    """A point on the screen, and the eye's place and pupil diameter in metres, NaN if unknown."""

    x: float
    y: float
    origin: Point
    pupil: float


class Sample(NamedTuple):
    """An eye that was not tracked is None. `time` is nanoseconds on the tracker's `clock`."""

    time: int
    left: Eye | None
    right: Eye | None


class Tracker(ABC):
    """Construction touches nothing. After `close` it can be opened again."""

    screen: ScreenGeometry
    """Known once open. `read` replaces it when the display area changes."""
    model = ""
    overflows = 0
    """How often the vendor's library reported samples lost for want of a reader."""

    @abstractmethod
    def open(self) -> None:
        """Start the stream of samples."""

    @abstractmethod
    def read(self) -> list[Sample]:
        """Return the new samples, after waiting a moment at most."""

    @abstractmethod
    def close(self) -> None:
        """Release the device, whatever state it is in."""

    def clock(self) -> int:
        """Return the present, on the clock of the samples."""
        return time.monotonic_ns()


class CalibratingTracker(Tracker):
    """A tracker with a calibration of its own."""

    @abstractmethod
    def set_calibrating(self, on: bool) -> None:
        """Enter or leave calibration mode, unless it is so already. Leaving drops the points."""

    @abstractmethod
    def collect(self, spot: Spot) -> bool:
        """Record the eyes, which look at `spot` now; return whether they were seen."""

    @abstractmethod
    def discard(self, spot: Spot) -> None: ...

    @abstractmethod
    def compute(self) -> Mapping[Spot, Sequence[Sequence[float]]]:
        """Apply a calibration, and return the gaze it used at each spot; nothing if it failed."""

    @abstractmethod
    def export_calibration(self) -> bytes: ...

    @abstractmethod
    def apply_calibration(self, data: bytes) -> None: ...


def optical(x: float, y: float, z: float) -> Point:
    """Turn Tobii's user coordinates (mm; right, up, towards the user) into `TRACKER_FRAME`."""
    return -x / 1000, -y / 1000, z / 1000


def display_geometry(
    corners: Sequence[Sequence[float]], hint: ScreenGeometry | None
) -> ScreenGeometry:
    """Take a display area's top left, top right and bottom left; `hint` adds what it lacks."""
    top_left, top_right, bottom_left = (optical(*corner) for corner in corners)
    normal: Floats = np.cross(np.subtract(bottom_left, top_left), np.subtract(top_right, top_left))
    if not np.linalg.norm(normal) > 1e-6:
        raise DeviceError("it has no display area; set one in Tobii Pro Eye Tracker Manager")
    distance = hint.distance if hint else USUAL_DISTANCE
    x, y, z = (np.add(top_right, bottom_left) / 2 + unit(normal) * distance).tolist()
    size_px = (hint.width_px, hint.height_px) if hint else (0, 0)
    return ScreenGeometry(top_left, top_right, bottom_left, (x, y, z), *size_px, TRACKER_FRAME)


def choose_address(source: str, addresses: Mapping[str, str]) -> str:
    """Pick a serial number, or with ``auto`` the only tracker, among those that were found."""
    matches = [a for serial, a in addresses.items() if source.lower() in ("auto", serial.lower())]
    if len(matches) == 1:
        return matches[0]
    if addresses:
        raise DeviceError(f"set source to one of those found: {', '.join(sorted(addresses))}")
    raise DeviceError("no tracker was found; check its cable, and for a TX300 or older set legacy")


def check_rate(rate: float, offered: Sequence[float]) -> None:
    if rate not in offered:
        raise InputError(f"rate must be 0 or one of {', '.join(f'{r:g}' for r in offered)} Hz")


@contextmanager
def vendor_errors() -> Iterator[None]:
    """Tobii's exceptions share no base but `Exception`."""
    try:
        yield
    except GazegraphError:
        raise
    except Exception as error:
        raise DeviceError(" ".join(str(error).split()) or type(error).__name__) from error
