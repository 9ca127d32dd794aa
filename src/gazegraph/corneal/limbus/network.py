"""A small convolutional network that tells where an iris is, and where the lids cross it.

``fitting/iris_network`` trains it. It sees pictures scaled to an iris of about `RADIUS` pixels,
and answers once for each cell of a grid.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.geometry.edges import Levels

WEIGHTS = Path(__file__).with_name("network.npz")
RADIUS = CELL = 8
"""Pixels. Cell (0, 0) is centred on pixel (0, 0)."""
STRIDES = (2, 1, 2, 1, 2, 1, 1, 1)
WINDOW = (6 * CELL + 1, 4 * CELL + 1)
"""The width and height that hold one eye, with a cell in their middle."""

# A cell's answer. Lengths are in iris radii, and sizes are logarithms.
LOG_ODDS = 0
OFFSET = slice(1, 3)
"""From the cell to the iris's centre, in cells."""
SIZE = 3
"""Of the iris's mean radius against `RADIUS`."""
STRETCH = slice(4, 6)
ERROR = 6
"""The size of the error to expect in the above. Only training uses it."""
LIDS = slice(7, 13)
"""How far below the centre the upper lid is, then the lower, at each of `LID_STATIONS`."""
PUPIL = slice(13, 16)
"""Its offset from the iris's centre, and its radius."""
OUTPUTS = PUPIL.stop
LID_STATIONS = np.array([-1.0, 0.0, 1.0])

_NEIGHBOURHOOD = (3 * RADIUS + 1, 2 * RADIUS + 1)
_LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 8)
_FAINT_CONTRAST = 0.04


def local_contrast(pixels: Pixels) -> Levels:
    """Return three channels from which the light's strength and colour nearby are taken out."""
    colour = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
    levels = np.asarray(cv2.LUT(colour, _LOG_LEVELS), np.float32)
    levels -= cv2.blur(levels, _NEIGHBOURHOOD)
    spread = cv2.blur(np.abs(levels[..., 1]), _NEIGHBOURHOOD) + _FAINT_CONTRAST
    return np.asarray(levels / spread[..., None], np.float32)


def answers(pixels: Pixels) -> Levels:
    """Return (rows, columns, `OUTPUTS`) for a grey or BGR picture."""
    values = local_contrast(pixels)
    *hidden, last = _layers()
    for layer in hidden:
        values = _convolve(values, *layer)
        np.maximum(values, 0, out=values)
    return _convolve(values, *last)


def mirrored(answer: Levels) -> Levels:
    """Return a cell's answer as it would be with left and right exchanged."""
    result = answer.copy()
    result[[OFFSET.start, STRETCH.stop - 1, PUPIL.start]] *= -1
    result[LIDS] = answer[LIDS].reshape(2, -1)[:, ::-1].ravel()
    return result


def _convolve(values: Levels, kernel: Levels, bias: Levels, stride: int) -> Levels:
    """Apply a (side, side, in, out) kernel to zero-padded values, as one product of matrices."""
    (height, width, depth), side = values.shape, len(kernel)
    rows, columns, pad = (height - 1) // stride + 1, (width - 1) // stride + 1, side // 2
    if pad:
        padded = np.zeros((height + 2 * pad, width + 2 * pad, depth), np.float32)
        padded[pad:-pad, pad:-pad] = values
        down, across, deep = padded.strides
        steps = stride * down, stride * across, down, deep
        values = np.ndarray((rows, columns, side, side * depth), np.float32, padded, 0, steps)
    result = values.reshape(rows * columns, -1) @ kernel.reshape(-1, len(bias))
    result += bias
    return np.asarray(result.reshape(rows, columns, -1))


@cache
def _layers() -> list[tuple[Levels, Levels, int]]:
    with np.load(WEIGHTS) as stored:
        return [
            (stored[f"kernel{n}"].astype(np.float32, order="C"), stored[f"bias{n}"], stride)
            for n, stride in enumerate(STRIDES)
        ]
