"""Where to send the focus motor, given the eyes' depth over time."""

from math import nan

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.geometry.motion import Motion
from gazegraph.rig.cameras import Motor, NarrowCamera

METHODS = "predictive", "paper"
COMMAND_SECONDS = 1 / 30
_LEAD_SECONDS = 0.6 * COMMAND_SECONDS
"""To the middle of the period for which a command holds, plus the motor's way there."""
_STALE_SECONDS = 0.25
_STILL_METRES, _STILL_SMOOTHING = 0.004, 0.15


def eye_depth(camera: NarrowCamera, eyes: Floats) -> float:
    """Return the mean depth of those of the eyes, in the camera's frame, that it sees, or both."""
    seen = camera.sees(eyes)
    return float(eyes[seen if seen.any() else slice(None), 2].mean())


def sweep_legs(motor: Motor, seconds: float) -> tuple[float, float, float]:
    """Return a sweep's seconds: to reach the low end of the travel, to go up, and to come back."""
    fastest = (motor.travel[1] - motor.travel[0]) / motor.speed
    each_way = max(seconds, 1.2 * fastest)
    return fastest, each_way, each_way


class FocusControl:
    """The paper focuses on the last depth measured; the default, on the depth soon to come."""

    def __init__(
        self, camera: NarrowCamera, motor: Motor, method: str, dead_band_px: float, rest: float
    ) -> None:
        self._lens, self._motor = camera.lens, motor
        self._predictive, self._dead_band_px = method == "predictive", dead_band_px
        self._motion = Motion()
        self._measured = self._average = rest
        self.distance = nan
        """What the last `command` aimed at, or NaN while no face is seen."""

    def observe(self, seconds: float, depth: float) -> None:
        if 2 * self._lens.focal_length < depth < np.inf:
            self._measured = depth
            self._average += _STILL_SMOOTHING * (depth - self._average)
            self._motion.update(seconds, np.array([depth]))

    def command(self, now: float, target: float) -> float | None:
        """Return the motor's next position, or None to leave it on its way to `target`."""
        distance, seen = self._measured, abs(now - self._motion.seconds) < _STALE_SECONDS
        if seen and self._predictive:
            distance = float(self._motion.at(now + _LEAD_SECONDS)[0])
            # Predicting a still head would only turn the depth's noise into the motor's.
            if abs(distance - self._average) < _STILL_METRES:
                distance = self._average
        self.distance = distance if seen else nan
        position = self._motor.within_travel(self._motor.position(self._lens.extension(distance)))
        error = self._motor.extension(position) - self._motor.extension(target)
        tolerance = self._lens.extension_tolerance(distance, self._dead_band_px)
        return position if abs(error) > tolerance else None
