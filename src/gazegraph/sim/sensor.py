"""What a simulated camera's lens and sensor add to a picture."""

from math import prod

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.sim.person import chance

_BANK = 300_007
_SLACK = 2**16
_ROW_STRIDE = 331
_NOISE_MEAN = 6


class NoiseBank:
    """Random values made once, and read from another place in each frame."""

    def __init__(self, values: Pixels) -> None:
        self._values = values

    def take(self, shape: tuple[int, ...], stamp: int) -> Pixels:
        """Rows overlap in the bank, so that a large frame's noise still fits the CPU's cache."""
        start = hash((stamp, len(shape))) % _SLACK
        strides = _ROW_STRIDE, *(prod(shape[axis + 1 :]) for axis in range(1, len(shape)))
        needed = _SLACK + shape[0] * _ROW_STRIDE + prod(shape[1:])
        if len(self._values) < needed:
            self._values = np.resize(self._values, needed)
        return np.ndarray(shape, np.uint8, self._values, start, strides)


def sensor_noise() -> NoiseBank:
    """Return noise of 1.7 grey levels, to add to a picture that was `lowered` to make room."""
    return NoiseBank(chance(0).binomial(2 * _NOISE_MEAN, 0.5, _BANK).astype(np.uint8))


def lowered(image: Pixels) -> Pixels:
    """Take the noise's mean out of `image`, in place, and leave room for the noise at the top."""
    cv2.subtract(image, (_NOISE_MEAN,) * 4, image)  # type: ignore[call-overload]
    cv2.threshold(image, 255 - 2 * _NOISE_MEAN, 0, cv2.THRESH_TRUNC, image)
    return image


def depth_noise(mean_mm: int) -> NoiseBank:
    """Return errors of 2 mm about `mean_mm`, with 0 for 3 % of holes."""
    errors = chance(1).normal(mean_mm, 2, _BANK).clip(1, 2 * mean_mm - 1).round()
    errors[chance(2).random(_BANK) < 0.03] = 0
    return NoiseBank(errors.astype(np.uint8))
