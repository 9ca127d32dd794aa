"""Array types shared by all packages."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
"""An 8-bit image: (rows, columns) grey or (rows, columns, 3) in OpenCV's BGR order."""


def unit(vectors: Floats) -> Floats:
    """Scale vectors along the last axis to length one."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def angle_between(first: Floats, second: Floats) -> Floats:
    """Return the angle in radians between vectors along the last axis, exact near zero too."""
    a, b = unit(first), unit(second)
    return np.asarray(
        2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1))
    )
