"""Array types shared by all packages."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
"""An 8-bit image: (rows, columns) grey or (rows, columns, 3) in OpenCV's BGR order."""

_CHUNK_ROWS = 2**15


def unit(vectors: Floats) -> Floats:
    """Scale vectors along the last axis to length one."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def angle_between(first: Floats, second: Floats) -> Floats:
    """Return the angle in radians between vectors along the last axis, exact near zero too."""
    a, b = unit(first), unit(second)
    return np.asarray(
        2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1))
    )


def triple(vector: Floats) -> tuple[float, float, float]:
    """Return a vector as messages hold it."""
    x, y, z = vector.tolist()
    return x, y, z


def in_chunks(convert: Callable[[Floats], Floats], values: Floats) -> Floats:
    """Convert rows to rows of the same shape, keeping a long recording's temporaries small."""
    result = np.empty_like(values)
    for start in range(0, len(values), _CHUNK_ROWS):
        result[start : start + _CHUNK_ROWS] = convert(values[start : start + _CHUNK_ROWS])
    return result
