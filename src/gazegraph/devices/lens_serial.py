"""What both focus controllers share: the serial line and the limits of travel."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite, nan
from typing import NamedTuple

import serial

from gazegraph.errors import DeviceError
from gazegraph.rig.cameras import Motor

REPLY_SECONDS = 1.0
SILENT = "it does not answer; check its cable, its power and the controller's type"
REBOOTED = "it rebooted or lost its position, and is homed again"
_BAUD = 115200
_MAX_LINE = 256
_SLACK = 0.1


class HomingError(DeviceError):
    """The motor ran without finding its sensor. Trying again would ram it once more."""


class Reading(NamedTuple):
    position: float
    moving: bool


class SerialLens(ABC):
    """A focus motor behind a serial port. Every fault is a `DeviceError` or an `OSError`."""

    def __init__(self, port: str, motor: Motor) -> None:
        self.motor = motor
        self.target = nan
        """Where the motor was last sent."""
        self.answered = False
        self._unread = b""
        self.advice = ""
        """What homing found that should be set otherwise."""
        try:
            self._port = serial.Serial(
                port, _BAUD, timeout=REPLY_SECONDS, write_timeout=REPLY_SECONDS, exclusive=True
            )
        except serial.SerialException as error:
            raise DeviceError(
                f"cannot open the port ({error.strerror or error}); plug the lens in, join the "
                "group dialout, and end other programs that use it"
            ) from None

    @property
    @abstractmethod
    def _stop(self) -> bytes:
        """What halts the motor."""

    @abstractmethod
    def home(self) -> Iterator[None]:
        """Find the motor's zero. It yields often, and the caller pauses between its steps."""

    @abstractmethod
    def read(self) -> Reading:
        """Return where the motor is."""

    @abstractmethod
    def _go(self, position: float) -> None:
        """Start towards a position within the travel, and set `target`."""

    def move(self, position: float) -> None:
        """Start towards `position`, or towards the end of travel if it lies beyond."""
        if isfinite(position):
            self._go(self.motor.within_travel(position))

    def close(self) -> None:
        """Stop the motor, which might be homing, and release the port."""
        with suppress(OSError):
            self._port.write(self._stop)
        self._port.close()

    @property
    def _span(self) -> float:
        return self.motor.travel[1] - self.motor.travel[0]

    def _check_position(self, position: float, home: float) -> float:
        low, high = min(self.motor.travel[0], home), max(self.motor.travel[1], home)
        if not low - _SLACK * self._span <= position <= high + _SLACK * self._span:
            raise DeviceError(REBOOTED)
        return position

    @property
    def _has_spoken(self) -> bool:
        return bool(self._unread or self._port.in_waiting)

    def _raw_line(self) -> bytes:
        """pyserial's own way asks the kernel twice for each byte."""
        deadline = time.monotonic() + REPLY_SECONDS
        while b"\n" not in self._unread and len(self._unread) < _MAX_LINE:
            more = self._port.read(self._port.in_waiting or 1)
            self._unread += more
            if not more or time.monotonic() > deadline:
                break
        line, end, self._unread = self._unread.partition(b"\n")
        return line + end

    def _line(self) -> str:
        line = self._raw_line()
        if not line:
            raise DeviceError(SILENT)
        self.answered = True
        text = line.decode("latin-1").strip()
        if not (line.endswith(b"\n") and text.isascii() and text.isprintable()):
            raise nonsense()
        return text


def nonsense() -> DeviceError:
    """Return the error for an unexpected reply. It is not quoted: each new text is logged."""
    return DeviceError("it talks nonsense; check the port, the controller's type and the cable")
