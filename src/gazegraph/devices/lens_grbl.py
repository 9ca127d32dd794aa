"""Grbl 1.1 on an Arduino, driven by jogs, which can be cancelled."""

import re
import time
from collections.abc import Iterator
from math import copysign, inf

from gazegraph.devices.lens_grbl_settings import GrblSettings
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
from gazegraph.rig.focus_motion import Course

_RESET, _CANCEL = b"\x18", b"\x85"
_BOOT_SECONDS, _RESET_SECONDS, _QUIET_SECONDS = 3.0, 1.0, 0.15
_STATUS_SECONDS = 0.2
_QUEUE_SECONDS = 0.1
_QUEUED_JOGS = 8
_BUSY = "error:8"
"""A jog that arrives just as the last one ends is run as a program's move, which bars the next."""
_REFUSALS = {
    "error:9": REBOOTED,
    "error:15": "the rig file's travel exceeds the soft limits; correct it, or $130",
    "ALARM:1": "it hit a limit switch; shorten the rig file's travel",
}
_HOMING_ALARMS = "ALARM:8", "ALARM:9"


class Grbl(SerialLens):
    """Positions are machine millimetres. Grbl wants few status queries, so most are reckoned."""

    _stop = _RESET
    _offset = 0.0
    _asked = _reckoned = -inf
    _cancelled = False

    def home(self) -> Iterator[None]:
        yield from self._await_banner()
        settings = GrblSettings.checked(self._read_settings(), self.motor)
        self.advice = settings.advice
        self._port.write(b"$H\n")
        deadline = time.monotonic() + settings.homing_seconds
        while not (self._has_spoken and self._reply() == "ok"):
            if time.monotonic() > deadline:
                raise DeviceError(SILENT)
            yield
        self.target = self._status().position
        self._course = Course(self.target, settings.speed, settings.acceleration)

    def read(self) -> Reading:
        while self._has_spoken:
            self._reply()
        course, now = self._reckon(), time.monotonic()
        has_stopped = self._cancelled and not course.waypoints
        if now - self._asked < _STATUS_SECONDS and not has_stopped:
            return Reading(course.position, bool(course.waypoints))
        reading = self._status()
        self._reckon().correct(self._check_position(reading.position, home=0))
        if not reading.moving:
            course.halt()
            if self._cancelled:
                self.target, self._cancelled = reading.position, False
        elif not course.waypoints:
            course.waypoints.append(self.target)
        return reading

    def _reckon(self) -> Course:
        now = time.monotonic()
        self._course.advance(now - self._reckoned)
        self._reckoned = now
        return self._course

    def _go(self, position: float) -> None:
        # Jogs queue. Those that go on blend; one that goes too far must end or be cancelled.
        course = self._reckon()
        if self._cancelled or len(course.waypoints) >= _QUEUED_JOGS:
            return
        heading = copysign(1, self.target - course.position)
        if course.waypoints and heading * (position - self.target) < 0:
            spared = min(heading * (self.target - end) for end in (position, course.stopping_point))
            if spared > _QUEUE_SECONDS * course.speed:
                self._port.write(_CANCEL)
                self._cancelled = True
                course.brake()
            if self._cancelled or course.seconds_left > _QUEUE_SECONDS:
                return
        feed = 60 * course.speed
        self._port.write(f"$J=G90 G21 G53 {self.motor.axis}{position:.3f} F{feed:.1f}\n".encode())
        if self._await("ok", _BUSY) == "ok":
            self.target = position
            self._reckon().waypoints.append(position)
        else:
            self._asked = -inf

    def _read_settings(self) -> dict[int, float]:
        self._port.write(b"$$\n")
        values, deadline = {}, time.monotonic() + _BOOT_SECONDS
        while (line := self._await("$", "ok")) != "ok":
            if time.monotonic() > deadline:
                raise nonsense()
            if match := re.match(r"\$(\d+)=(-?\d+\.?\d*)", line):
                values[int(match[1])] = float(match[2])
        return values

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
            if self._has_spoken and b"Grbl" in self._raw_line():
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

    def _await(self, *starts: str) -> str:
        deadline = time.monotonic() + REPLY_SECONDS
        while not (line := self._reply()).startswith(starts):
            if time.monotonic() > deadline:
                raise nonsense()
        return line

    def _reply(self) -> str:
        line = self._line()
        if line.startswith("Grbl"):
            raise DeviceError(REBOOTED)
        if line in _HOMING_ALARMS:
            raise HomingError("homing found no limit switch; check it and its direction, $23")
        if line == _BUSY:
            return line
        if re.fullmatch(r"(error|ALARM):\d+", line):
            raise DeviceError(_REFUSALS.get(line, f"Grbl answered {line}; see its list of codes"))
        if line not in ("", "ok") and line[0] not in "<[>$":
            raise nonsense()
        return line
