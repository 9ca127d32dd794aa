"""Pupil and glints through a video, with the reason for each frame that has none."""

import math

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.geometry.ellipse import moved
from gazegraph.infrared.glints import find_glints
from gazegraph.infrared.pupil import SMALLEST_PUPIL_PX, find_pupil
from gazegraph.messages.base import SECOND, UNKNOWN, Header, Status, Vector
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.features import EyeFeatures
from gazegraph.messages.limbus import Ellipse

_LONGEST_BLINK = 0.6 * SECOND
_SAME_SIZE_WITHIN, _SIZE_CHANGE = 0.1 * SECOND, 1.2
_CLEARLY_MORE = 0.1
_LIGHT_CHANGE = 1.6


class FeatureTracker:
    """Give it a camera's grey frames in order."""

    def __init__(self, smallest_pupil_px: float = SMALLEST_PUPIL_PX) -> None:
        self._smallest = smallest_pupil_px
        self._last = EyeFeatures(Header(), Status.LOST)
        self._last_level = math.nan

    def track(self, header: Header, grey: Pixels, info: CameraInfo) -> EyeFeatures:
        """Return the frame's features in pixels of the full image that `info` describes."""
        binning = max(info.binning_x, 1)
        dx, dy = info.to_full_image(np.zeros(2)).tolist()
        elapsed = header.stamp - self._last.header.stamp
        level = cv2.mean(grey[::4])[0]
        smallest = max(self._smallest / binning, SMALLEST_PUPIL_PX / 2)
        is_recent = self._last.status == Status.VALID and 0 < elapsed < _SAME_SIZE_WITHIN
        previous = moved(self._last.pupil, -dx / binning, -dy / binning, 1 / binning)
        if pupil := find_pupil(grey, smallest, previous if is_recent else None):
            outline = moved(pupil.outline, dx, dy, binning)
            # A pupil takes its time to widen. After a sudden change, the outline of which less
            # was seen is a lid's edge.
            change = abs(math.log(outline.r_major / self._last.pupil.r_major))
            sudden = 0 <= elapsed < _SAME_SIZE_WITHIN and change > math.log(_SIZE_CHANGE)
            if not sudden or pupil.seen > self._last.outline_seen + _CLEARLY_MORE:
                glints = info.to_full_image(find_glints(grey, pupil.outline)).ravel()
                features = outline, glints, pupil.seen, _ray(outline, info)
                self._last = EyeFeatures(header, Status.VALID, *features, info.width, info.height)
                self._last_level = level
                return self._last
        status = self._why_not(elapsed, level, info)
        return EyeFeatures(header, status, image_width=info.width, image_height=info.height)

    def _why_not(self, elapsed: int, level: float, info: CameraInfo) -> Status:
        """A blink is a short loss of a pupil that was well inside an image that stays lit."""
        lit = self._last_level / _LIGHT_CHANGE < level < self._last_level * _LIGHT_CHANGE
        if not lit or not 0 <= elapsed <= _LONGEST_BLINK:
            return Status.LOST
        pupil = self._last.pupil
        margin = min(pupil.cx, pupil.cy, info.width - pupil.cx, info.height - pupil.cy)
        return Status.BLINK if margin > pupil.r_major else Status.OUT_OF_VIEW


def _ray(pupil: Ellipse, info: CameraInfo) -> Vector:
    if not (info.k[0] > 0 and info.k[4] > 0):
        return UNKNOWN
    # The eye is near the axis of a long lens, where any other model of distortion is nil too.
    known = np.array(info.d) if len(info.d) in (5, 8) else np.zeros(5)
    pixel = np.array([[[pupil.cx, pupil.cy]]])
    x, y = cv2.undistortPoints(pixel, info.k.reshape(3, 3), known).ravel().tolist()
    length = math.hypot(x, y, 1)
    return x / length, y / length, 1 / length
