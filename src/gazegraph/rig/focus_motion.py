"""How a motor of limited speed and acceleration runs through a queue of moves."""

from math import copysign, inf, sqrt

_STEP_SECONDS = 0.004


class Course:
    """Moves in one direction blend; the motor stops before it turns back."""

    def __init__(self, position: float, speed: float, acceleration: float = inf) -> None:
        self.position, self.speed, self.acceleration = position, speed, acceleration
        self.waypoints: list[float] = []
        self._pace = 0.0

    @property
    def stopping_point(self) -> float:
        """Where it would rest if it braked now."""
        if not self.waypoints:
            return self.position
        braking = self._pace**2 / (2 * self.acceleration)
        return self.position + copysign(braking, self.waypoints[0] - self.position)

    @property
    def seconds_left(self) -> float:
        """A lower bound."""
        left = sum(
            abs(b - a)
            for a, b in zip([self.position, *self.waypoints], self.waypoints, strict=False)
        )
        return max(left / self.speed, sqrt(2 * left / self.acceleration))

    def brake(self) -> None:
        self.waypoints = [self.stopping_point] if self.waypoints else []

    def halt(self) -> None:
        self.waypoints, self._pace = [], 0.0

    def correct(self, position: float) -> None:
        """Take a measured position, which may lie past some waypoints."""
        while (
            len(self.waypoints) > 1
            and (self.waypoints[0] - self.position) * (self.waypoints[0] - position) <= 0
        ):
            del self.waypoints[0]
        self.position = position

    def advance(self, seconds: float) -> None:
        while seconds > 0 and self.waypoints:
            step = min(seconds, _STEP_SECONDS)
            seconds -= step
            heading = copysign(1, self.waypoints[0] - self.position)
            run = self._run_length(heading)
            left = abs(self.waypoints[run - 1] - self.position)
            braked = sqrt(2 * self.acceleration * left) if left else 0.0
            self._pace = min(self._pace + self.acceleration * step, self.speed, braked)
            if self._pace * step >= left:
                self.position, self._pace = self.waypoints[run - 1], 0.0
                del self.waypoints[:run]
                continue
            self.position += heading * self._pace * step
            while heading * (self.waypoints[0] - self.position) < 0:
                del self.waypoints[0]

    def _run_length(self, heading: float) -> int:
        points, run = self.waypoints, 1
        while run < len(points) and heading * (points[run] - points[run - 1]) >= 0:
            run += 1
        return run
