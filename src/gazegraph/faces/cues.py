"""Where a face appears to look: by Intel's gaze network, or by the irises against the lids.

Angles are radians to the right and up from the line to the camera, with the eyes level.
``fitting/appearance.py`` fits the gains.
"""

from math import degrees

import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.faces.eyes import Eye
from gazegraph.faces.network import Network
from gazegraph.faces.pose import FacePose
from gazegraph.files import models
from gazegraph.geometry.patches import colour, levelled, patch

_SIZE = 60
VIEWS = (0.7, False), (0.7, True), (0.6, False), (0.8, True), (0.8, False), (0.6, True)
"""The crops' side in eye spacings, and whether they are mirrored. Their errors partly cancel."""

NETWORK_GAINS = np.array([[0.834, 0, -0.143, 0, 0], [0, 0.796, 0, 0, 0.025]])
LANDMARKS_GAINS = np.array([[8.78, 0, 0, 0, 0.642, 0, 0], [0, 1.808, 9.112, 8.518, 0, 1, -0.365]])


class GazeNetwork:
    """Serves one thread."""

    def __init__(self) -> None:
        self._network = Network(models.GAZE.needed(), ("gaze_vector",))

    def read(self, pixels: Pixels, face: FacePose, view: tuple[float, bool]) -> Floats:
        """Return the network's own angles for one of `VIEWS`."""
        span, mirrored = view
        size, step, flip = (_SIZE, _SIZE), span * face.spacing / _SIZE, -1 if mirrored else 1
        crops = [patch(pixels, eye, size, step, face.roll, mirrored)[0] for eye in face.eyes]
        # Its "left" eye is the one on the picture's left.
        both = levelled(colour(np.vstack(crops[::-flip]))).transpose(2, 0, 1)
        head = np.array([degrees(flip * face.yaw), degrees(-face.pitch), 0])
        ((x, y, z),) = self._network(both[:, :_SIZE], both[:, _SIZE:], head)
        return np.arctan2([flip * x, y], abs(z))


def network_terms(angles: Floats, face: FacePose) -> Floats:
    """Return what `NETWORK_GAINS` weigh."""
    return np.array([*angles, face.yaw, face.pitch, 1])


def landmark_terms(eyes: list[Eye], face: FacePose) -> Floats:
    """Return what `LANDMARKS_GAINS` weigh: the iris and the lids against the eyes' corners."""
    right = face.at(1, 0) - face.between_eyes
    axes = np.array([right, (right[1], -right[0])]) / face.spacing**2
    parts = [[eye.iris, *eye.middles()] - eye.centre for eye in eyes]
    iris, lower, upper = np.mean(parts, axis=0) @ axes.T
    return np.array([*iris, lower[1], upper[1], face.yaw, face.pitch, 1])
