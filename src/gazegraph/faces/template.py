"""A piece of one frame, found again in later ones by inverse compositional alignment."""

from math import sqrt

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.geometry.patches import composed, grey, placement, sampled

_MAX_STEPS = 6
_SETTLED_PX = 0.15
_BLUR = 5, 5
_WHOLE_SIZE, _CUT = 32, 0.8


class Piece:
    """Pixels to compare with later ones, whatever the camera's exposure does.

    A change is 0 for the very same picture, and about 1.4 for an unrelated one.
    """

    def __init__(
        self, pixels: Pixels, centre: Floats, size: tuple[int, int], step: float, roll: float
    ) -> None:
        self._size, self._to_image = size, placement(centre, size, step, roll)
        self._first = self._sample(pixels, self._to_image)

    def change(self, pixels: Pixels, motion: Floats) -> float:
        """Return the change since the first frame, given the 2x3 motion since the last call."""
        self._to_image = composed(motion, self._to_image)
        return _size_of(self._sample(pixels, self._to_image) - self._first)

    def _sample(self, pixels: Pixels, to_image: Floats) -> Floats:
        small = grey(sampled(pixels, to_image, self._size)).astype(np.float32)
        smooth = cv2.GaussianBlur(small, _BLUR, 0)
        mean, spread = cv2.meanStdDev(smooth)
        return np.asarray((smooth - mean.item()) / (spread.item() + 1))


class Template(Piece):
    """A piece that finds its own shift, turn and change of size."""

    def __init__(
        self, pixels: Pixels, centre: Floats, size: tuple[int, int], step: float, roll: float
    ) -> None:
        super().__init__(pixels, centre, size, step, roll)
        across, down = (cv2.Sobel(self._first, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
        x, y = (np.arange(length, dtype=np.float32) for length in size)
        y = y[:, None]
        slopes = np.array([across * x + down * y, down * x - across * y, across, down])
        self._slopes = slopes.reshape(len(slopes), -1)
        normal = cv2.invert(np.asarray(self._slopes @ self._slopes.T, float), flags=cv2.DECOMP_SVD)
        self._solver = normal[1].astype(np.float32) @ self._slopes

    def find(self, pixels: Pixels, expected: Floats) -> tuple[Floats, float]:
        """Return the motion since the last call, sought from `expected`, and the change left."""
        last, found = self._to_image, composed(expected, self._to_image)
        for _ in range(_MAX_STEPS):
            difference = (self._sample(pixels, found) - self._first).ravel()
            step = self._solver @ difference
            grow, turn, x, y = step.tolist()
            nudge = np.array([[1 + grow, -turn, x], [turn, 1 + grow, y]])
            found = composed(found, _inverse(nudge))
            if max(abs(x), abs(y), (abs(grow) + abs(turn)) * self._size[0]) < _SETTLED_PX:
                difference -= step @ self._slopes
                break
        self._to_image = found
        return composed(found, _inverse(last)), _size_of(difference)


def is_cut(before: Pixels, after: Pixels) -> bool:
    """Return whether two frames show different scenes."""
    sides = np.array(before.shape[1::-1])
    step = sides.max() / _WHOLE_SIZE
    width, height = np.ceil(sides / step).astype(int).tolist()
    return Piece(before, sides / 2, (width, height), step, 0).change(after, np.eye(2, 3)) > _CUT


def _size_of(difference: Floats) -> float:
    return float(cv2.norm(difference)) / sqrt(difference.size)


def _inverse(matrix: Floats) -> Floats:
    return np.asarray(cv2.invertAffineTransform(matrix))
