"""The other ways to read a frame's glints, where the lights are too few to make a shape."""

from itertools import combinations

from gazegraph.messages.base import SECOND

LIGHTS_WITH_A_SHAPE = 3
_MOST_GLINTS = 6
"""The detector lists the likeliest first."""
_NEXT_FRAME, _LONGEST_DOUBT = SECOND // 8, SECOND
_JITTER = 0.1
"""In pupil radii."""


class RivalGlints:
    """Give it one eye's rows of pupil and glints in order."""

    def __init__(self, lights: int) -> None:
        self._lights = lights
        self._trusted: list[complex] = []
        self._trusted_at = self._last_at = 0

    def rows(self, stamp: int, row: list[float], pupil_radius: float) -> list[list[float]]:
        """Return rows that may be the true one, each with one glint for each light."""
        pupil, *glints = map(complex, row[::2], row[1::2])
        choices = [list(chosen) for chosen in combinations(glints[:_MOST_GLINTS], self._lights)]
        is_recent = 0 < stamp - self._last_at <= _NEXT_FRAME
        self._last_at = stamp
        if is_recent and stamp - self._trusted_at <= _LONGEST_DOUBT and self._trusted:
            before, *were = self._trusted
            # Glints move with the head as the pupil does, and less than it when the eye turns.
            reach = abs(pupil - before) + _JITTER * pupil_radius
            if any(min(abs(glint - was) for glint in glints) > reach for was in were):
                return _as_rows(pupil, [*choices, [was + pupil - before for was in were]])
        if len(choices) == 1:
            self._trusted, self._trusted_at = [pupil, *glints], stamp
            return []
        return _as_rows(pupil, choices)


def _as_rows(pupil: complex, choices: list[list[complex]]) -> list[list[float]]:
    return [[part for p in (pupil, *glints) for part in (p.real, p.imag)] for glints in choices]
