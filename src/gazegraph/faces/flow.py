"""A face from one frame to the next, by optical flow."""

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.faces.detector import Detection
from gazegraph.geometry.patches import grey, patch, transformed

_SPACING = 28
_SIZE = 112, 112
_GRID = np.mgrid[-4:5:2, -4:5:2].reshape(2, -1).T * _SPACING / 6 + (np.array(_SIZE) - 1) / 2
_POINTS = _GRID.astype(np.float32).reshape(-1, 1, 2).copy()
_WINDOW, _LEVELS = (13, 13), 3
_MIN_AGREEING = 0.4
_MAX_GROWTH = 1.2


class FaceFlow:
    """Holds the face's picture in one frame, to find it in a later one."""

    def __init__(self, pixels: Pixels, face: Detection) -> None:
        self.face = face
        self._sampling = face.centre, _SIZE, face.spacing / _SPACING, face.roll
        small, self._to_image = patch(pixels, *self._sampling)
        self._before = grey(small)

    def follow(self, pixels: Pixels) -> Detection | None:
        """Return the face in `pixels`, or None if its parts do not move as one."""
        after = grey(patch(pixels, *self._sampling)[0])
        # A camera's automatic exposure must not look like motion.
        after = np.asarray(cv2.convertScaleAbs(after, alpha=_level(self._before) / _level(after)))
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self._before, after, _POINTS, _POINTS.copy(), winSize=_WINDOW, maxLevel=_LEVELS
        )
        good, needed = found.ravel() == 1, _MIN_AGREEING * len(_POINTS)
        if good.sum() < needed:
            return None
        motion, agreeing = cv2.estimateAffinePartial2D(
            _POINTS[good], moved[good], ransacReprojThreshold=1.0
        )
        if motion is None or agreeing.sum() < needed:
            return None
        if not 1 / _MAX_GROWTH < np.hypot(*motion[0, :2]) < _MAX_GROWTH:
            return None
        eyes = transformed(np.asarray(cv2.invertAffineTransform(self._to_image)), self.face.eyes)
        return Detection(transformed(self._to_image, transformed(np.asarray(motion), eyes)))


def _level(pixels: Pixels) -> float:
    return cv2.mean(pixels[_SPACING:-_SPACING, _SPACING:-_SPACING])[0] + 1
