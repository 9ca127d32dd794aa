"""A focus motor of finite speed, and the two controller boards that can drive it."""

import re
import time
from collections.abc import Callable
from math import copysign

from gazegraph.rig.cameras import Motor

_END_STOP_SHARE = 0.05


class SimulatedMotor:
    """Runs through its waypoints at constant speed, with end stops just beyond its travel."""

    def __init__(
        self, motor: Motor, position: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.motor = motor
        self.rammed = False
        """Whether it ever ran into an end stop."""
        self._clock, self._time = clock, clock()
        self._position = position
        self._waypoints: list[float] = []

    def position(self) -> float:
        now = self._clock()
        reach, self._time = (now - self._time) * self.motor.speed, now
        while self._waypoints and reach >= abs(self._waypoints[0] - self._position):
            reach -= abs(self._waypoints[0] - self._position)
            self._position = self._waypoints.pop(0)
        if self._waypoints:
            self._position += copysign(reach, self._waypoints[0] - self._position)
        low, high = self.motor.travel
        slack = _END_STOP_SHARE * (high - low)
        if not low - slack <= self._position <= high + slack:
            self._position = min(max(self._position, low - slack), high + slack)
            self._waypoints, self.rammed = [], True
        return self._position

    def waypoints(self) -> list[float]:
        """Return the positions still to be reached."""
        self.position()
        return self._waypoints

    def follow(self, *waypoints: float) -> None:
        """Give up the present course for another; none stops the motor."""
        self.position()
        self._waypoints = list(waypoints)


class Scf4Board:
    """Kurokesu's SCF4, just powered: its counter reads zero wherever the lens stands."""

    SENSOR = 32000

    def __init__(self, motor: SimulatedMotor) -> None:
        self._motor, self._axis = motor, motor.motor.axis
        self._zero = motor.position()
        self._relative, self._forced, self._lit = True, False, False
        self._input = b""
        motor.follow()

    def exchange(self, received: bytes) -> bytes:
        """Take what the host sent, which may be nothing, and return the answer."""
        *lines, self._input = (self._input + received).split(b"\n")
        return b"".join(self._run(line.decode("latin-1").strip()) + b"\r\n" for line in lines)

    def _run(self, line: str) -> bytes:
        if line == "$S":
            return b"EVB.1.0.2, SCF4-M RevB, Kurokesu, simulated"
        if line == "!1":
            position = self._motor.position()
            counter = round(position - self._zero) % 2**16
            ours = counter, self._lit and position >= self.SENSOR, bool(self._motor.waypoints())
            values = (int(value) * (axis == self._axis) for value in ours for axis in "ABC")
            return ", ".join(map(str, values)).encode()
        if match := re.fullmatch(rf"G0 {self._axis}([-+]?\d+)", line):
            self._move(int(match[1]))
        elif match := re.fullmatch(rf"G92 {self._axis}(\d+)", line):
            self._zero = self._motor.position() - int(match[1])
        elif line in ("G90", "G91"):
            self._relative = line == "G91"
        elif line in (f"M230 {self._axis}", f"M231 {self._axis}"):
            self._forced = line.startswith("M231")
        elif line in ("M238", "M239"):
            self._lit = line == "M238"
        elif line in ("$B2", f"M0 {self._axis}"):
            self._motor.follow()
        elif not re.match(r"M2(3[245]|4[03])\b", line):
            return b"ERR"
        return b"OK"

    def _move(self, steps: int) -> None:
        position = self._motor.position()
        if not self._forced:
            self._motor.follow(steps + (position if self._relative else self._zero))
        elif self._lit and (steps > 0) == (position < self.SENSOR):
            # Forced motion ignores the count and ends where the sensor flips.
            self._motor.follow(self.SENSOR - (steps < 0))
        else:
            self._motor.follow(copysign(2**17, steps))


class GrblBoard:
    """Grbl 1.1 with homing and soft limits, just powered: locked until it is homed."""

    PLANNER_BLOCKS = 15
    _homing: bool
    _input: str
    _output: list[str]

    def __init__(self, motor: SimulatedMotor) -> None:
        self._motor = motor
        self._zero = motor.position()
        self._locked = True
        self._reset()

    def exchange(self, received: bytes) -> bytes:
        """Take what the host sent, which may be nothing, and return the answer."""
        for byte in received:
            if byte == 0x18:
                self._reset()
            elif byte == 0x85:
                if not self._homing:
                    self._motor.follow()
            elif byte == ord("?"):
                self._output += [] if self._homing else [self._status()]
            else:
                self._input += chr(byte)
        if self._homing and not self._motor.waypoints():
            self._homing, self._locked, self._zero = False, False, 0.0
            self._output.append("ok")
        while "\n" in self._input and self._has_room():
            line, _, self._input = self._input.partition("\n")
            self._output += self._run(line.strip())
        lines, self._output = self._output, []
        return "".join(f"{line}\r\n" for line in lines).encode()

    def _reset(self) -> None:
        self._motor.follow()
        self._homing, self._input = False, ""
        self._output = ["", "Grbl 1.1h ['$' for help]"]
        self._output += ["[MSG:'$H'|'$X' to unlock]"] * self._locked

    def _has_room(self) -> bool:
        return not self._homing and len(self._motor.waypoints()) < self.PLANNER_BLOCKS

    def _status(self) -> str:
        state = "Alarm" if self._locked else "Jog" if self._motor.waypoints() else "Idle"
        position = self._motor.position() - self._zero
        axes = (position * (axis == self._motor.motor.axis) for axis in "XYZ")
        return f"<{state}|MPos:{','.join(f'{value:.3f}' for value in axes)}|FS:0,0>"

    def _run(self, line: str) -> list[str]:
        motor = self._motor.motor
        if line == "$H":
            self._homing = True
            self._motor.follow(motor.travel[1])
            return []
        jog = re.fullmatch(rf"\$J=G90 G21 (?:G53 )?{motor.axis}(-?[\d.]+) F[\d.]+", line)
        if not jog:
            return ["error:3" if line else "ok"]
        if self._locked:
            return ["error:9"]
        if motor.within_travel(float(jog[1])) != float(jog[1]):
            return ["error:15"]
        self._motor.follow(*self._motor.waypoints(), float(jog[1]))
        return ["ok"]
