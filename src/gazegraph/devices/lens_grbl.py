"""Grbl 1.1 on an Arduino, driven by jogs, which can be cancelled."""

import re
import time
from collections.abc import Iterator
from math import copysign, inf

from gazegraph.devices.lens_serial import (
    REBOOTED,
    REPLY_SECONDS,
    SILENT,
    HomingError,
    Reading,
    SerialLens,
    nonsense,
)
from gazegraph.errors import DeviceError

_RESET, _CANCEL = b"\x18", b"\x85"
_BOOT_SECONDS, _RESET_SECONDS, _QUIET_SECONDS = 3.0, 1.0, 0.15
_HOMING_SECONDS = 15.0
_STATUS_SECONDS = 0.2
_QUEUE_SECONDS = 0.1
_REFUSALS = {
    "error:5": "homing is off; set $22=1",
    "error:9": REBOOTED,
    "error:15": "the rig file's travel exceeds the soft limits; correct it, or $130",
    "ALARM:1": "it hit a limit switch; shorten the rig file's travel",
}
_HOMING_ALARMS = "ALARM:8", "ALARM:9"


class Grbl(SerialLens):
    """Positions are machine millimetres. Grbl wants few status queries, so most are reckoned."""

    _stop = _RESET
    _offset = 0.0
    _asked = _arrival = -inf
    _heading = 0.0

    def home(self) -> Iterator[None]:
        yield from self._await_banner()
        self._port.write(b"$H\n")
        deadline = time.monotonic() + _HOMING_SECONDS + 2 * self._span / self.motor.speed
        while not (self._port.in_waiting and self._reply() == "ok"):
            if time.monotonic() > deadline:
                raise DeviceError(SILENT)
            yield
        self.target = self._status().position

    def read(self) -> Reading:
        while self._port.in_waiting:
            self._reply()
        now = time.monotonic()
        if now - self._asked < _STATUS_SECONDS:
            left = max(self._arrival - now, 0) * self.motor.speed
            return Reading(self.target - copysign(left, self._heading), left > 0)
        reading = self._status()
        self._check_position(reading.position, home=0)
        self._heading = self.target - reading.position
        self._arrival = now + abs(self._heading) / self.motor.speed * reading.moving
        return reading

    def _go(self, position: float) -> None:
        # Jogs queue. Short ones blend into smooth motion; a long one must end or be cancelled.
        if self._arrival - time.monotonic() > _QUEUE_SECONDS:
            if abs(position - self.target) < _QUEUE_SECONDS * self.motor.speed:
                return
            self._cancel()
        feed = 60 * self.motor.speed
        self._port.write(f"$J=G90 G21 G53 {self.motor.axis}{position:.3f} F{feed:.1f}\n".encode())
        self._await("ok")
        self._heading, self.target = position - self.target, position
        self._arrival = max(self._arrival, time.monotonic()) + abs(self._heading) / self.motor.speed

    def _cancel(self) -> None:
        self._port.write(_CANCEL)
        deadline = time.monotonic() + REPLY_SECONDS
        while (reading := self._status()).moving:
            if time.monotonic() > deadline:
                raise DeviceError("the motor does not stop; raise its acceleration, $120")
            time.sleep(_QUEUE_SECONDS / 2)
        self.target, self._arrival = reading.position, -inf

    def _await_banner(self) -> Iterator[None]:
        """Opening the port reboots an Uno; other boards need the reset. Both may greet."""
        start, reset, greeted = time.monotonic(), -inf, inf
        while (now := time.monotonic()) - greeted < _QUIET_SECONDS:
            if greeted == inf and now - start > _BOOT_SECONDS:
                raise DeviceError(SILENT)
            if greeted == inf and now - reset > _RESET_SECONDS:
                self._port.write(_RESET)
                reset = now
            # A boot loader leaves stray bytes, so nothing but the banner is judged here.
            if self._port.in_waiting and b"Grbl" in self._port.read_until(size=256):
                self.answered, greeted = True, min(now, greeted)
            yield

    def _status(self) -> Reading:
        self._port.write(b"?")
        self._asked, line = time.monotonic(), self._await("<")
        if line.startswith("<Alarm"):
            raise DeviceError(REBOOTED)
        axis = "XYZA".index(self.motor.axis)
        pattern = rf"\|(MPos|WPos|WCO):(?:[-\d.]+,){{{axis}}}(-?\d+\.\d+)"
        values = {name: float(value) for name, value in re.findall(pattern, line)}
        self._offset = values.pop("WCO", self._offset)
        if not values:
            raise nonsense()
        position = values["MPos"] if "MPos" in values else values["WPos"] + self._offset
        return Reading(position, not line.startswith("<Idle"))

    def _await(self, start: str) -> str:
        deadline = time.monotonic() + REPLY_SECONDS
        while not (line := self._reply()).startswith(start):
            if time.monotonic() > deadline:
                raise nonsense()
        return line

    def _reply(self) -> str:
        line = self._line()
        if line.startswith("Grbl"):
            raise DeviceError(REBOOTED)
        if line in _HOMING_ALARMS:
            raise HomingError("homing found no limit switch; check it and its direction, $23")
        if re.fullmatch(r"(error|ALARM):\d+", line):
            raise DeviceError(_REFUSALS.get(line, f"Grbl answered {line}; see its list of codes"))
        if line not in ("", "ok") and line[0] not in "<[>":
            raise nonsense()
        return line
