"""A face's landmarks and pose, by MediaPipe's face mesh (Kartynnik and colleagues)."""

from dataclasses import dataclass
from math import asin, atan2, cos, hypot, pi, radians, sin

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels, unit
from gazegraph.faces.network import Network
from gazegraph.faces.pose import FacePose
from gazegraph.files import models
from gazegraph.geometry.patches import colour, levelled, patch, transformed

_SIZE = 192
_CROP_IN_FACES = 1.5
_CROP_IN_SPACINGS = 4.0
_EYE_CORNERS = np.array([[263, 362], [33, 133]])
_LEFT, _RIGHT = [263, 362, 454, 356, 300, 291], [33, 133, 234, 127, 70, 61]
_FOREHEAD, _JAW = [10, 151, 109, 338], [152, 175, 148, 377]
_NOSE_AND_MOUTH = [1, 61, 291]
_TOP_BRIDGE_CHIN = [10, 168, 152]
_BROW_WEIGHT = 4
_YAW_GAIN = 1.1
"""The mesh understates turns."""
_MOST_REFITS, _LEVEL_COSINE = 4, cos(radians(8))
_BARE_LOGIT, _UPRIGHT_LOGIT, _SURE_LOGIT = 10, 15, 20


@dataclass(frozen=True)
class FaceShape:
    """A fitted face. `frame` is where to look for it next: a centre, and a point on the edge."""

    pose: FacePose
    nose_and_mouth: Floats
    frame: Floats
    logit: float
    """Of the network's belief that this is a face."""
    maturity: float
    """About -0.3 for infants and 0.2 for adults, whose jaws are longer and foreheads lower."""

    @property
    def is_bare(self) -> bool:
        """Whether nothing seems to hide the face."""
        return self.logit > _BARE_LOGIT

    @property
    def is_sure(self) -> bool:
        return self.logit > _SURE_LOGIT

    @property
    def is_clear(self) -> bool:
        return self.is_bare and self.pose.shows_eyes

    def moved(self, matrix: Floats) -> "FaceShape":
        """Return the face under a 2x3 similarity."""
        points = transformed(matrix, self.nose_and_mouth), transformed(matrix, self.frame)
        return FaceShape(self.pose.moved(matrix), *points, self.logit, self.maturity)


class FaceMesh:
    """Serves one thread."""

    def __init__(self) -> None:
        self._network = Network(models.MESH.needed(), ("conv2d_21", "conv2d_31"))

    def find(self, pixels: Pixels, rough: FacePose) -> FaceShape:
        """Fit a face that a finder has seen."""
        side = _CROP_IN_SPACINGS * rough.spacing
        return self._framed(pixels, self._fit(pixels, rough.centre, side, rough.roll))

    def find_rolled(self, pixels: Pixels, rough: FacePose, upright: FaceShape) -> FaceShape | None:
        """Return a face on its side or upside down, which finders report as `upright`."""
        if upright.logit > _UPRIGHT_LOGIT:
            return None
        side, rolls = _CROP_IN_SPACINGS * rough.spacing, rough.roll + np.array([1, 2, 3]) * pi / 2
        tries = [self._fit(pixels, rough.centre, side, roll) for roll in rolls]
        best = max(tries, key=lambda shape: shape.logit)
        shape = self._framed(pixels, best) if best.logit > upright.logit else best
        return shape if shape.is_sure else None

    def follow(self, pixels: Pixels, last: FaceShape) -> FaceShape:
        """Fit a face near where it was."""
        centre, edge = last.frame
        x, y = edge - centre
        return self._fit(pixels, centre, 2 * hypot(x, y), atan2(y, x))

    def _framed(self, pixels: Pixels, shape: FaceShape) -> FaceShape:
        """Fit a face again until its crop is level. Each fit mends only a part of a roll."""
        for _ in range(_MOST_REFITS):
            roll, shape = shape.pose.roll, self.follow(pixels, shape)
            if cos(shape.pose.roll - roll) > _LEVEL_COSINE:
                break
        return shape

    def _fit(self, pixels: Pixels, centre: Floats, side: float, roll: float) -> FaceShape:
        small, to_image = patch(pixels, centre, (_SIZE, _SIZE), side / _SIZE, roll)
        rgb = cv2.cvtColor(levelled(colour(small)), cv2.COLOR_BGR2RGB)
        flat, (logit,) = self._network(rgb * np.float32(1 / 255))
        points = flat.reshape(-1, 3) - 0.5
        eyes = points[_EYE_CORNERS].mean(axis=1)
        across = eyes[0] - eyes[1]
        turn = atan2(across[1], across[0])
        pose = FacePose(
            eyes[:, :2], float(np.linalg.norm(across)), *_yaw_and_pitch(points, turn), logit < 0
        )
        low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        reach = _CROP_IN_FACES * (high - low).max() / 2
        frame = (low + high) / 2 + np.array([(0, 0), (reach * cos(turn), reach * sin(turn))])
        brow, jaw = np.linalg.norm(np.diff(points[_TOP_BRIDGE_CHIN], axis=0), axis=1).tolist()
        maturity = jaw / pose.spacing - _BROW_WEIGHT * brow / jaw
        shape = FaceShape(pose, points[_NOSE_AND_MOUTH, :2], frame, float(logit), maturity)
        return shape.moved(to_image)


def _yaw_and_pitch(points: Floats, roll: float) -> tuple[float, float]:
    across = (points[_LEFT] - points[_RIGHT]).sum(axis=0)
    down = (points[_JAW] - points[_FOREHEAD]).sum(axis=0)
    x, y, z = unit(np.cross(down, across)).tolist()
    right, up = x * cos(roll) + y * sin(roll), x * sin(roll) - y * cos(roll)
    return _YAW_GAIN * atan2(right, -z), asin(up)
