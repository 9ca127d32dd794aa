"""The driver against the simulated board, on a clock that the tests own."""

import math
import time

import pytest
import serial

from gazegraph.devices.lens_grbl import Grbl
from gazegraph.devices.lens_serial import HomingError
from gazegraph.errors import DeviceError
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.lens_boards import SimulatedMotor
from gazegraph.sim.lens_grbl import GrblBoard

MOTOR = load_rig().narrow[0].motor("grbl")


class Wire:
    def __init__(self):
        self.now, self.unread, self.heard = 0.0, b"", b""
        self.motor = SimulatedMotor(MOTOR, -5, lambda: self.now)
        self.board = GrblBoard(self.motor)

    def write(self, data):
        answer = self.board.exchange(data)
        self.unread, self.heard = self.unread + answer, self.heard + answer

    @property
    def in_waiting(self):
        self.write(b"")
        return len(self.unread)

    def read(self, size):
        taken, self.unread = self.unread[:size], self.unread[size:]
        return taken

    def homed(self):
        lens = Grbl("port", MOTOR)
        for _ in lens.home():
            self.now += 0.02
        return lens


@pytest.fixture
def wire(monkeypatch):
    wire = Wire()
    monkeypatch.setattr(time, "monotonic", lambda: wire.now)
    monkeypatch.setattr(serial, "Serial", lambda *_, **__: wire)
    return wire


def follow(wire, seconds):
    """Return the worst error of the published position, and how far it ends from the goal."""
    lens, worst = wire.homed(), 0
    for step in range(30 * seconds):
        worst = max(worst, abs(lens.read().position - wire.motor.position()))
        goal = -8 + (math.sin(step / 15) + 4 * (step // 60 % 2)) * (step < 30 * (seconds - 3))
        if goal != lens.target:
            lens.move(goal)
        wire.now += 0.02 + step % 7 / 250
    return worst, abs(wire.motor.position() - goal)


def test_a_jog_refused_as_the_last_one_ends_is_sent_again(wire):
    lens = wire.homed()
    lens.move(-2)
    while wire.motor.position() > -1.995:
        wire.now += 0.001
    lens.move(-3)
    lens.move(-4)
    assert (b"error:8" in wire.heard, lens.target) == (True, -3)
    wire.now += 1
    lens.move(-4)
    wire.now += 1
    assert lens.read() == (-4, False)


def test_the_position_is_right_at_the_makers_acceleration_and_top_rate(wire):
    wire.board.settings |= {110: 500, 120: 10}
    worst, left = follow(wire, 12)
    assert worst < 0.2
    assert left < 0.001


@pytest.mark.parametrize(
    ("settings", "advice"),
    [({130: 200}, r"\$130=19"), ({130: 10}, r"\$130=19"), ({22: 0}, r"\$22=1"), ({13: 1}, "inch")],
)
def test_unsafe_settings_are_refused_before_the_motor_moves(wire, settings, advice):
    wire.board.settings |= settings
    with pytest.raises(DeviceError, match=advice):
        wire.homed()
    assert wire.motor.position() == -5


def test_slow_homing_without_a_switch_is_waited_for_and_so_not_tried_again(wire):
    wire.board.settings[25], wire.board.has_switch = 10, False
    with pytest.raises(HomingError, match="no limit switch"):
        wire.homed()


def test_a_motor_that_sleeps_is_pointed_out(wire):
    wire.board.settings[1] = 25
    assert "$1=255" in wire.homed().advice
