"""From a tracker's two eyes to one `Gaze`."""

import math

from gazegraph.devices.tobii import Eye
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import UNKNOWN, Header, Side, Status
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.recordings.gaze_samples import EYE_MEMORY_SAMPLES

_FURTHEST_SCREENS, _FURTHEST_EYE, _WIDEST_PUPIL = 5.0, 10.0, 0.015


class Binocular:
    """Averages the eyes. While one is lost, their recent disagreement stands in for it.

    Taking the other eye alone would make a step, which looks like a saccade or a head movement.
    """

    def __init__(self, screen: ScreenGeometry, error95: float, eye: str = "both") -> None:
        self.screen, self._error95, self._eye = screen, error95, eye
        self._half_gap = [0.0] * 5
        self._pairs = 0

    def gaze(self, stamp: int, left: Eye | None, right: Eye | None) -> Gaze:
        header = Header(stamp, self.screen.frame_id)
        eyes = [self._eye_gaze(Side.LEFT, left), self._eye_gaze(Side.RIGHT, right)]
        left_seen = eyes[0].status is Status.VALID and self._eye != "right"
        right_seen = eyes[1].status is Status.VALID and self._eye != "left"
        first, second = ((eye.screen_x, eye.screen_y, *eye.origin) for eye in eyes)
        if left_seen and right_seen:
            self._pairs += 1
            weight = 1 / min(self._pairs, EYE_MEMORY_SAMPLES)
            rows = list(zip(first, second, self._half_gap, strict=True))
            self._half_gap = [gap + weight * ((b - a) / 2 - gap) for a, b, gap in rows]
            x, y, ox, oy, oz = [(a + b) / 2 for a, b, _ in rows]
        elif left_seen or right_seen:
            seen, sign = (first, 1) if left_seen else (second, -1)
            x, y, ox, oy, oz = [a + sign * gap for a, gap in zip(seen, self._half_gap, strict=True)]
        else:
            return Gaze(header, Status.LOST, eyes=[EyeGaze(side, Status.LOST) for side in Side])
        origin = ox, oy, oz
        direction = self.screen.ray(x, y, origin)
        return Gaze(header, Status.VALID, origin, direction, self._error95, x, y, eyes=eyes)

    def _eye_gaze(self, side: Side, eye: Eye | None) -> EyeGaze:
        # Tobii does not promise that what it flags as valid is finite.
        if eye is None or not math.hypot(eye.x - 0.5, eye.y - 0.5) < _FURTHEST_SCREENS:
            return EyeGaze(side, Status.LOST)
        x, y, origin, pupil = eye
        if not 0 < math.hypot(*origin) < _FURTHEST_EYE:
            origin = self.screen.viewer
        direction = self.screen.ray(x, y, origin)
        size = pupil if 0 < pupil < _WIDEST_PUPIL else math.nan
        return EyeGaze(side, Status.VALID, origin, direction, UNKNOWN, x, y, pupil_diameter=size)
