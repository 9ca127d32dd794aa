"""SacCalib's warp: saccades projected onto lines, and a rigid deformation of a grid to follow.

Huang and Bulling (2019), sections 3.1 and 3.2, after Schaefer, McPhail and Warren (2006).
"""

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.saccades.warps import GridWarp

PROJECTIONS = {"bottom": 0.0, "middle": 0.5, "peak": 1.0}
CELL_PX = 25
_BOX = 5
_NEAREST_PX = 0.5
"""The weight 1 / distance has no value on a vertex, so this is added in quadrature."""
_POINTS_AT_ONCE, _WEIGHTS_IN_CACHE = 2**10, 2**16


def straighten(path: Floats, projection: str = "middle") -> Floats:
    """Return (n, 2) pixels projected on their chord, moved by a share of the widest swerve.

    >>> straighten(np.array([[0.0, 0], [50, 8], [100, 0]])).tolist()
    [[0.0, 4.0], [50.0, 4.0], [100.0, 4.0]]
    """
    chord = path[-1] - path[0]
    aside = np.array([-chord[1], chord[0]]) / np.hypot(*chord)
    heights = (path - path[0]) @ aside
    line = PROJECTIONS[projection] * heights[np.abs(heights).argmax()]
    return np.asarray(path + np.outer(line - heights, aside))


class RigidGrid:
    """The vertices over a screen of `size_px`.

    A vertex's deformation needs only seven weighted sums over the pairs of points, so a saccade is
    taken in or left out by adding or subtracting its own.
    """

    def __init__(self, size_px: Floats) -> None:
        self._size = size_px
        # Coordinates count from the centre, to spare float32's digits.
        self._x, self._y = (np.arange(0, side + CELL_PX, CELL_PX) - side / 2 for side in size_px)

    def sums(self, sources: Floats, targets: Floats) -> Floats:
        """Return the (7, rows, columns) sums for (n, 2) pixels that should move to `targets`."""
        import cv2  # only this method's users should pay for loading it

        (x, y), (dx, dy) = (sources - self._size / 2).T, (targets - sources).T
        # BLAS is faster with an eighth column than with seven.
        terms = np.zeros((len(x), 8), np.float32)
        terms.T[:7] = np.ones(len(x)), x, y, dx, dy, x * (x + dx) + y * (y + dy), x * dy - y * dx
        total = np.zeros((len(self._y), len(self._x), 8))
        for start in range(0, len(x), _POINTS_AT_ONCE):
            part = slice(start, start + _POINTS_AT_ONCE)
            across = np.square(self._x[:, None] - x[part]).astype(np.float32)
            down = (np.square(self._y[:, None, None] - y[part]) + _NEAREST_PX**2).astype(np.float32)
            rows = max(_WEIGHTS_IN_CACHE // across.size, 1)
            for row in range(0, len(down), rows):
                weights = (across + down[row : row + rows]).reshape(-1, across.shape[1])
                cv2.pow(weights, -0.5, weights)
                total[row : row + rows] += (weights @ terms[part]).reshape(-1, len(self._x), 8)
        return total.transpose(2, 0, 1)[:7]

    def shifts(self, sums: Floats) -> Floats:
        """Return the (rows, columns, 2) pixels by which the vertices move, before smoothing."""
        x, y, dx, dy, dot, cross = sums[1:] / sums[0]
        cosine, sine = dot - x * (x + dx) - y * (y + dy), cross - x * dy + y * dx
        norm = np.sqrt(cosine * cosine + sine * sine)
        cosine, sine = cosine / norm - 1, sine / norm
        x, y = self._x - x, self._y[:, None] - y
        return np.stack([dx + cosine * x - sine * y, dy + sine * x + cosine * y], -1)

    def warp(self, sums: Floats) -> GridWarp:
        """Return the deformation after the box filter, which repeats the shifts at the borders."""
        shifts = np.pad(self.shifts(sums), [(_BOX // 2,) * 2] * 2 + [(0, 0)], "edge")
        rows, columns = len(self._y), len(self._x)
        shifts = np.sum([shifts[lag : lag + rows] for lag in range(_BOX)], 0)
        shifts = np.sum([shifts[:, lag : lag + columns] for lag in range(_BOX)], 0)
        across, down = (CELL_PX / self._size).tolist()
        return GridWarp(shifts / _BOX**2 / self._size, (across, down))

    def straightening_sums(self, paths: list[Floats], projection: str = "middle") -> Floats:
        """Return the `sums` that straighten saccades, each given as (n, 2) pixels."""
        lines = [straighten(path, projection) for path in paths]
        return self.sums(np.concatenate(paths), np.concatenate(lines))
