"""A focus motor of finite speed, and an SCF4 board to drive it."""

import re
import time
from collections.abc import Callable
from math import copysign

from gazegraph.rig.cameras import Motor
from gazegraph.rig.focus_motion import Course

_END_STOP_SHARE = 0.05


class SimulatedMotor:
    """Runs through the waypoints of its `course`, with end stops just beyond its travel."""

    def __init__(
        self, motor: Motor, position: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.motor = motor
        self.rammed = False
        """Whether it ever ran into an end stop."""
        self._clock, self._time = clock, clock()
        self.course = Course(position, motor.speed)

    def position(self) -> float:
        now, course = self._clock(), self.course
        course.advance(now - self._time)
        self._time = now
        low, high = self.motor.travel
        slack = _END_STOP_SHARE * (high - low)
        if not low - slack <= course.position <= high + slack:
            course.position, self.rammed = (
                min(max(course.position, low - slack), high + slack),
                True,
            )
            course.halt()
        return course.position

    def waypoints(self) -> list[float]:
        """Return the positions still to be reached."""
        self.position()
        return self.course.waypoints

    def follow(self, *waypoints: float) -> None:
        """Give up the present course for another; none stops the motor."""
        self.position()
        self.course.halt()
        self.course.waypoints += waypoints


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
