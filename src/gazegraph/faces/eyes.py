"""The lids and the iris of one eye, by MediaPipe's iris network (Ablavatski and colleagues)."""

from dataclasses import dataclass
from math import hypot

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.faces.network import Network
from gazegraph.files import models
from gazegraph.geometry.patches import colour, levelled, patch, scale_of, transformed
from gazegraph.messages.base import Side

INNER_CORNER = 8
WIDTH_IN_SPACINGS = 0.43
CLOSED_BELOW = 0.18
_SIZE = 64
_CROP_IN_WIDTHS = 2.3
_ROUND_THE_EYE = [*range(9), *range(15, 8, -1)]
_LOWER_MIDDLE, _UPPER_MIDDLE = slice(3, 6), slice(11, 14)


@dataclass(frozen=True)
class Eye:
    """Pixels of the picture. The 16 `lids` run from the outer corner along the lower lid."""

    lids: Floats
    iris: Floats
    iris_radius: float
    openness: float
    """The gap between the lids over the width that the eye would have, seen from the front."""

    @property
    def is_open(self) -> bool:
        return self.openness > CLOSED_BELOW

    @property
    def centre(self) -> Floats:
        """Between the corners."""
        return np.asarray((self.lids[0] + self.lids[INNER_CORNER]) / 2)

    def middles(self) -> tuple[Floats, Floats]:
        """Return the middle of the lower lid, and of the upper."""
        return self.lids[_LOWER_MIDDLE].mean(axis=0), self.lids[_UPPER_MIDDLE].mean(axis=0)

    def moved(self, matrix: Floats) -> "Eye":
        """Return the eye under a 2x3 similarity."""
        lids, iris = transformed(matrix, self.lids), transformed(matrix, self.iris)
        return Eye(lids, iris, self.iris_radius * scale_of(matrix), self.openness)


class EyeLandmarks:
    """Serves one thread."""

    def __init__(self) -> None:
        outputs = "output_eyes_contours_and_brows", "output_iris"
        self._network = Network(models.IRIS.needed(), outputs)

    def find(self, pixels: Pixels, centre: Floats, width: float, roll: float, side: Side) -> Eye:
        """Return the eye that is about `width` pixels from corner to corner, round `centre`."""
        step = _CROP_IN_WIDTHS * width / _SIZE
        # The network knows only eyes whose outer corner is on the picture's left.
        small, to_image = patch(pixels, centre, (_SIZE, _SIZE), step, roll, side is Side.LEFT)
        rgb = cv2.cvtColor(levelled(colour(small)), cv2.COLOR_BGR2RGB)
        outline, iris = (
            transformed(to_image, points.reshape(-1, 3)[:, :2] - 0.5)
            for points in self._network(rgb * np.float32(1 / 255))
        )
        radius = np.linalg.norm(iris[1:] - iris[0], axis=1).mean()
        lids = outline[_ROUND_THE_EYE]
        gap = hypot(*(lids[_LOWER_MIDDLE] - lids[_UPPER_MIDDLE]).mean(axis=0))
        return Eye(lids, iris[0], float(radius), gap / width)
