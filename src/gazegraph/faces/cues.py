"""Where a face appears to look: by Intel's gaze network, or by the irises against the lids.

Angles are radians to the right and up from the line to the camera, with the eyes level.
``fitting/appearance.py`` fits the gains.
"""

from typing import NamedTuple

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.faces.eyes import Eye
from gazegraph.faces.network import Network
from gazegraph.faces.pose import FacePose
from gazegraph.files import models
from gazegraph.geometry.patches import colour, levelled, patch

_SIZE = 60
_SHARPENING_PX = 1.2
_LEVEL_HEAD = np.zeros(3)
"""The network jumps with small changes of this input, so the head's yaw is weighed outside it."""


class View(NamedTuple):
    """A way to crop both eyes: the side, and the shift outwards and down, in eye spacings."""

    span: float
    outwards: float
    down: float
    mirrored: bool


VIEWS = [
    View(span, outwards, down, mirrored)
    for span, outwards, down in ((0.7, 0, 0), (0.58, 0.04, 0.04), (0.8, 0.05, -0.03))
    for mirrored in (False, True)
]
"""The network's errors on these partly cancel."""

NETWORK_GAINS = np.array([[0.863, 0, 0.391], [0, 0.824, 0]])
LANDMARKS_GAINS = np.array([[8.78, 0, 0, 0, 0.642, 0, 0], [0, 1.808, 9.112, 8.518, 0, 1, -0.365]])


class GazeNetwork:
    """Serves one thread."""

    def __init__(self) -> None:
        self._network = Network(models.GAZE.needed(), ("gaze_vector",))

    def read(self, pixels: Pixels, face: FacePose, view: View) -> Floats:
        """Return the network's own angles."""
        size, step, flip = (_SIZE, _SIZE), view.span * face.spacing / _SIZE, (1, -1)[view.mirrored]
        down = face.at(0, view.down) - face.between_eyes
        centres = face.eyes + view.outwards * (face.eyes - face.eyes[::-1]) + down
        crops = [patch(pixels, eye, size, step, face.roll, view.mirrored)[0] for eye in centres]
        # Its "left" eye is the one on the picture's left.
        both = levelled(colour(np.vstack([_sharpened(crop) for crop in crops[::-flip]])))
        planes = both.transpose(2, 0, 1)
        ((x, y, z),) = self._network(planes[:, :_SIZE], planes[:, _SIZE:], _LEVEL_HEAD)
        return np.asarray(np.arctan2([flip * x, y], abs(z)))


def _sharpened(crop: Pixels) -> Pixels:
    return np.asarray(
        cv2.addWeighted(crop, 2, cv2.GaussianBlur(crop, (0, 0), _SHARPENING_PX), -1, 0)
    )


def network_terms(angles: Floats, face: FacePose) -> Floats:
    """Return what `NETWORK_GAINS` weigh."""
    return np.array([*angles, face.yaw])


def landmark_terms(eyes: list[Eye], face: FacePose) -> Floats:
    """Return what `LANDMARKS_GAINS` weigh: the iris and the lids against the eyes' corners."""
    right = face.at(1, 0) - face.between_eyes
    axes = np.array([right, (right[1], -right[0])]) / face.spacing**2
    parts = [[eye.iris, *eye.middles()] - eye.centre for eye in eyes]
    iris, lower, upper = np.mean(parts, axis=0) @ axes.T
    return np.array([*iris, lower[1], upper[1], face.yaw, face.pitch, 1])
