"""From a tracker's two eyes to one `Gaze`."""

import math

from gazegraph.devices.tobii import Eye
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import UNKNOWN, Header, Side, Status
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.recordings.binocular import EyeCombiner

_FURTHEST_SCREENS, _FURTHEST_EYE, _WIDEST_PUPIL = 5.0, 10.0, 0.015


class Binocular:
    """Averages the eyes' points and places, as the readers of gaze files do."""

    def __init__(self, screen: ScreenGeometry, error95: float, eye: str = "both") -> None:
        self.screen, self._error95, self._eye = screen, error95, eye
        self._combiner = EyeCombiner()

    def gaze(self, stamp: int, left: Eye | None, right: Eye | None) -> Gaze:
        header = Header(stamp, self.screen.frame_id)
        eyes = [self._eye_gaze(Side.LEFT, left), self._eye_gaze(Side.RIGHT, right)]
        left_seen = eyes[0].status is Status.VALID and self._eye != "right"
        right_seen = eyes[1].status is Status.VALID and self._eye != "left"
        first, second = ((eye.screen_x, eye.screen_y, *eye.origin) for eye in eyes)
        mean = self._combiner.add(first if left_seen else None, second if right_seen else None)
        if not mean:
            return Gaze(header, Status.LOST, eyes=[EyeGaze(side, Status.LOST) for side in Side])
        x, y, ox, oy, oz = mean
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
