"""Kurokesu's SCF4: one line out, one line back."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gazegraph.devices.lens_serial import REBOOTED, HomingError, Reading, SerialLens, nonsense
from gazegraph.errors import DeviceError

HOME = 32000
_BACK_OFF = 200
_COUNTER = 2**16


class _Status(NamedTuple):
    counter: int
    sensor: int
    moving: int


class Scf4(SerialLens):
    """Positions are steps, with the limit sensor at `HOME`."""

    @property
    def _stop(self) -> bytes:
        return f"M0 {self.motor.axis}\n".encode()

    def home(self) -> Iterator[None]:
        axis = self.motor.axis
        if "SCF4" not in self._ask("$S"):
            raise nonsense()
        self._command("$B2", *self.motor.setup, "M238", "G91")
        yield from self._seek_sensor()
        # The edge is always met from one side, so that backlash does not shift it.
        self._command(f"G0 {axis}-{_BACK_OFF}")
        yield from self._until(lambda status: not status.moving)
        yield from self._seek_sensor()
        # The sensor's LED goes off, as it can shine into the image.
        self._command(f"G92 {axis}{HOME}", "G90", "M239")
        self.target = HOME

    def read(self) -> Reading:
        status = self._status()
        # The board never announces a reboot; its counter just starts again at zero.
        if status.counter == 0:
            raise DeviceError(REBOOTED)
        return Reading(self._check_position(status.counter, HOME), bool(status.moving))

    def _go(self, position: float) -> None:
        self.target = round(position)
        self._command(f"G0 {self.motor.axis}{self.target}")

    def _seek_sensor(self) -> Iterator[None]:
        axis, side = self.motor.axis, self._status().sensor
        self._command(f"M231 {axis}", f"G0 {axis}{'-' if side else '+'}100")
        yield from self._until(lambda status: status.sensor != side)
        self._command(f"M0 {axis}", f"M230 {axis}")

    def _until(self, done: Callable[[_Status], bool]) -> Iterator[None]:
        farthest = max(abs(end - HOME) for end in self.motor.travel) + 0.1 * self._span
        deadline = time.monotonic() + 3 * farthest / self.motor.speed + 2
        status, steps = self._status(), 0
        while not done(status):
            if steps > farthest or time.monotonic() > deadline:
                raise HomingError("homing found no limit sensor; check the axis and its setup")
            yield
            before, status = status.counter, self._status()
            steps += min((status.counter - before) % _COUNTER, (before - status.counter) % _COUNTER)

    def _status(self) -> _Status:
        values = [value.strip() for value in self._ask("!1").split(",")]
        if len(values) != 9 or not all(map(str.isdigit, values)):
            raise nonsense()
        return _Status(*map(int, values["ABC".index(self.motor.axis) :: 3]))

    def _command(self, *lines: str) -> None:
        for line in lines:
            if self._ask(line) != "OK":
                raise nonsense()

    def _ask(self, line: str) -> str:
        self._port.write(f"{line}\n".encode())
        return self._line()
