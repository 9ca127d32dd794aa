"""The settings of a Grbl board that driving a lens depends on."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

from gazegraph.errors import DeviceError
from gazegraph.rig.cameras import Motor

_IDLE_DELAY, _INCHES, _HOMING, _LOCATE_RATE, _SEEK_RATE, _PULL_OFF = 1, 13, 22, 24, 25, 27
_TOP_RATE, _ACCELERATION, _TRAVEL = 110, 120, 130
_ALWAYS_POWERED = 255
_SEARCH_IN_TRAVELS, _LOCATE_IN_PULL_OFFS = 1.5, 5
_SPARE_TRAVEL = 1.5
_SPARE_SECONDS = 5.0


@dataclass(frozen=True)
class GrblSettings:
    """Millimetres and seconds. Grbl has given up homing by itself within `homing_seconds`."""

    speed: float
    acceleration: float
    homing_seconds: float
    advice: str

    @classmethod
    def checked(cls, values: Mapping[int, float], motor: Motor) -> "GrblSettings":
        """Read the answer to ``$$``, and raise `DeviceError` if it is unsafe for `motor`."""
        axis = "XYZA".index(motor.axis)
        rates = _TOP_RATE + axis, _ACCELERATION + axis, _TRAVEL + axis, _SEEK_RATE, _LOCATE_RATE
        if lacking := [f"${number}" for number in rates if not values.get(number, 0) > 0]:
            raise DeviceError(f"Grbl has no usable {', '.join(lacking)}; set them, or the axis")
        top_rate, acceleration, travel, seek_rate, locate_rate = (values[n] for n in rates)
        if not values.get(_HOMING):
            raise DeviceError("homing is off; set $22=1")
        if values.get(_INCHES):
            raise DeviceError("it reports inches; set $13=0")
        needed = max(map(abs, motor.travel))
        if not needed <= travel <= _SPARE_TRAVEL * needed:
            raise DeviceError(
                f"${_TRAVEL + axis} is {travel:g} mm, and the rig file's travel ends at "
                f"{needed:g}. If the switch fails, homing drives the ring further than that "
                f"setting; set ${_TRAVEL + axis}={ceil(needed)}"
            )
        pull_off = values.get(_PULL_OFF, 0)
        minutes = (_SEARCH_IN_TRAVELS * travel + 2 * pull_off) / min(seek_rate, top_rate)
        minutes += _LOCATE_IN_PULL_OFFS * pull_off / locate_rate
        ramps = 2 * seek_rate / 60 / acceleration
        powered = values.get(_IDLE_DELAY) == _ALWAYS_POWERED
        advice = "" if powered else "its motor is unpowered at rest, and may slip; set $1=255"
        speed = min(motor.speed, top_rate / 60)
        return cls(speed, acceleration, 60 * minutes + ramps + _SPARE_SECONDS, advice)
