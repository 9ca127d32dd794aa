"""What the lights in use make of a calibration's looks, whose true angles are known."""

import math
from collections.abc import Sequence

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.cues import Cue
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.lights.comparison import Comparison
from gazegraph.corneal.lights.reading import Reading, read
from gazegraph.corneal.lights.room import Room
from gazegraph.corneal.lights.spots import Spots, limbus_from_camera
from gazegraph.corneal.sightline import Sightline
from gazegraph.messages.base import Side
from gazegraph.messages.cues import FollowedEye

_FIXATION = np.full(2, math.radians(0.3) ** 2)
_TRIMMED_SHARE = 0.25
_TELLS_EYES_APART = math.radians(3) ** 2
"""How well others must have shown the lights, to say which of two eyes is the turned one."""


class KnownLooks:
    """One person's glimpses, each with its highlights and its target in metres."""

    def __init__(
        self, who: int, room: Room, looks: Sequence[tuple[Glimpse, list[Spots], Floats]]
    ) -> None:
        self._readings: list[Reading] = []
        if not room.patterns:
            return
        pattern = room.patterns[0]
        self._known = pattern.offset.estimate(who)
        for glimpse, eyes, target in looks:
            if eyes:
                truth = Cue(_angles_to(target, glimpse), _FIXATION, _FIXATION, {})
                expected = Comparison(who, pattern).expect(truth, eyes)
                if reading := read(pattern.steady, eyes, truth, expected):
                    self._readings.append(reading)

    def offset(self) -> Floats | None:
        """Return how the lights miss the looks: across, down, and in how many of them."""
        if not self._readings or self._eyes_point_apart():
            return None
        shifts = np.sort([reading.shift for reading in self._readings], axis=0)
        cut = int(_TRIMMED_SHARE * len(shifts))
        return np.append(shifts[cut : len(shifts) - cut].mean(axis=0), len(shifts))

    def fixating(self) -> Side | None:
        """Return the eye that met the targets, if the other is known to have been turned away."""
        if not self._eyes_point_apart() or self._known.lights_variance[0] > _TELLS_EYES_APART:
            return None
        misses: dict[Side, list[float]] = {side: [] for side in Side}
        for reading in self._readings:
            for eye, found in reading.matches:
                misses[eye.side].append(math.dist(found.shift, self._known.lights))
        return min(Side, key=lambda side: float(np.median(misses[side])))

    def _eyes_point_apart(self) -> bool:
        apart = [one.agreement.followed == FollowedEye.UNDECIDED for one in self._readings]
        return 2 * sum(apart) > len(apart)


def _angles_to(target: Floats, glimpse: Glimpse) -> Floats:
    limbi = glimpse.found().values()
    origin = np.mean([limbus_from_camera(e) + e.view.camera_pose.position for e in limbi], axis=0)
    return Sightline(origin).angles(target - origin)
