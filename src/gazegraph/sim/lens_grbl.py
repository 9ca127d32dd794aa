"""A Grbl 1.1 board, as far as a lens uses it."""

import re
from math import ceil

from gazegraph.sim.lens_boards import SimulatedMotor

_RESET, _CANCEL = 0x18, 0x85
_PLANNER_BLOCKS = 15
_SECONDS_TO_TOP_SPEED = 0.03
_SEARCH_IN_TRAVELS = 1.5


class GrblBoard:
    """Just powered: locked until it is homed. It starts with `settings` that suit the motor.

    As on a real board, a jog that arrives in the `RACE_SECONDS` before the last one ends is run
    as a program's move. That cannot be cancelled, and jogs get ``error:8`` until it is over.
    """

    RACE_SECONDS = 0.01
    has_switch = True
    _state = "Alarm"
    _input: str
    _output: list[str]

    def __init__(self, motor: SimulatedMotor) -> None:
        self._motor, given = motor, motor.motor
        self._zero, self._axis = motor.position(), "XYZA".index(given.axis)
        rate, reach = 60 * given.speed, ceil(max(map(abs, given.travel)))
        own = {110: rate, 120: given.speed / _SECONDS_TO_TOP_SPEED, 130: reach}
        self.settings: dict[int, float] = {1: 255, 13: 0, 20: 1, 22: 1, 24: rate, 25: rate, 27: 1}
        self.settings |= {number + self._axis: value for number, value in own.items()}
        self._reset()

    def exchange(self, received: bytes) -> bytes:
        """Take what the host sent, which may be nothing, and return the answer."""
        self._settle()
        for byte in received:
            if byte == _RESET:
                self._reset()
            elif byte == _CANCEL:
                if self._state == "Jog":
                    self._motor.course.brake()
            elif byte == ord("?"):
                self._output += [] if self._state == "Home" else [self._status()]
            else:
                self._input += chr(byte)
        while "\n" in self._input and self._has_room():
            line, _, self._input = self._input.partition("\n")
            self._output += self._run(line.strip())
        lines, self._output = self._output, []
        return "".join(f"{line}\r\n" for line in lines).encode()

    def _settle(self) -> None:
        if self._motor.waypoints() or self._state == "Alarm":
            return
        if self._state == "Home" and not self.has_switch:
            self._output += ["ALARM:9", "ok"]
            self._state = "Alarm"
            return
        if self._state == "Home":
            self._output.append("ok")
            self._zero = 0.0
        self._state = "Idle"

    def _reset(self) -> None:
        self._motor.follow()
        self._state = "Idle" if self._state == "Idle" else "Alarm"
        self._input, self._output = "", ["", "Grbl 1.1h ['$' for help]"]
        self._output += ["[MSG:'$H'|'$X' to unlock]"] * (self._state == "Alarm")

    def _has_room(self) -> bool:
        return self._state != "Home" and len(self._motor.waypoints()) < _PLANNER_BLOCKS

    def _status(self) -> str:
        position = self._motor.position() - self._zero
        axes = (position * (axis == self._axis) for axis in range(max(3, self._axis + 1)))
        return f"<{self._state}|MPos:{','.join(f'{value:.3f}' for value in axes)}|FS:0,0>"

    def _run(self, line: str) -> list[str]:
        if line == "$$":
            return [*(f"${number}={value:.3f}" for number, value in self.settings.items()), "ok"]
        if line == "$H":
            return self._home()
        axis = self._motor.motor.axis
        if jog := re.fullmatch(rf"\$J=G90 G21 (?:G53 )?{axis}(-?[\d.]+) F([\d.]+)", line):
            return [self._jog(float(jog[1]), float(jog[2]))]
        return ["error:3" if line else "ok"]

    def _home(self) -> list[str]:
        if not self.settings[22]:
            return ["error:5"]
        search = self._motor.position() + _SEARCH_IN_TRAVELS * self.settings[130 + self._axis]
        self._state = "Home"
        self._limit(self.settings[25])
        self._motor.follow(self._motor.motor.travel[1] if self.has_switch else search)
        return []

    def _jog(self, position: float, feed: float) -> str:
        if self._state not in ("Idle", "Jog"):
            return "error:8"
        if not -self.settings[130 + self._axis] <= position <= 0:
            return "error:15"
        course = self._motor.course
        ending = course.waypoints and course.seconds_left < self.RACE_SECONDS
        self._state = "Run" if ending else "Jog"
        self._limit(feed)
        course.waypoints.append(position)
        return "ok"

    def _limit(self, feed: float) -> None:
        self._motor.course.speed = min(feed, self.settings[110 + self._axis]) / 60
        self._motor.course.acceleration = self.settings[120 + self._axis]
