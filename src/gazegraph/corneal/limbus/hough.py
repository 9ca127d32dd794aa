"""Ellipses of a known size that many edges vote for, as in step 2 of Chong et al."""

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.corneal.eye_model import Complex
from gazegraph.geometry.edges import shrink
from gazegraph.geometry.ellipse import CENTRE

_RADIUS = 40
"""Pixels. Pictures are scaled to it, so that one set of sizes serves any camera."""
_LONG_RADII = range(_RADIUS - 6, _RADIUS + 7, 2)
_DIRECTIONS_AT_TILT = {0: 1, 22: 4, 34: 6, 44: 8}
"""How many angles phi are tried at each angle tau, in degrees."""
_BEST_AT_TILT = 3
"""Flat ellipses gather votes from any two arcs, so each tilt has candidates of its own."""
_BIN = 2
_GLINT_WIDTH = 5
_EDGE_SHARE, _LEAST_GRADIENT = 0.15, 8


def hough_ellipses(grey: Pixels, radius: float) -> Floats:
    """Return (tilts, candidates, 5) coefficients."""
    small, scale = shrink(grey, radius / _RADIUS)
    edges, best = _edges(small), []
    for tau, count in _DIRECTIONS_AT_TILT.items():
        tilts = np.tan(np.radians(tau / 2)) * np.exp(1j * np.pi * np.arange(count) / count)
        found = [_vote(*edges, small.shape, major, tilt) for major in _LONG_RADII for tilt in tilts]
        best.append([coefficients for _, coefficients in sorted(found)[-_BEST_AT_TILT:]])
    ellipses = scale * np.array(best)
    ellipses[..., CENTRE] += (scale - 1) / 2
    return np.asarray(ellipses)


def _vote(
    edges: Complex, normals: Complex, shape: tuple[int, ...], major: float, tilt: complex
) -> tuple[float, list[float]]:
    """Let each edge vote for the centre that lies against its gradient; return the winner."""
    rows, columns = (max(side // _BIN, 1) for side in shape)
    mean = major / (1 + abs(tilt) ** 2)
    stretch = -mean * tilt**2
    around = mean * normals + stretch * normals.conj()
    centres = (edges - (mean * around + stretch * around.conj()) / np.abs(around)) / _BIN
    x, y = centres.real.astype(int), centres.imag.astype(int)
    inside = (x >= 0) & (y >= 0) & (x < columns) & (y < rows)
    votes = np.bincount((y * columns + x)[inside], minlength=rows * columns)
    smooth = cv2.GaussianBlur(votes.reshape(rows, -1).astype(np.float32), (3, 3), 0)
    _, most, _, place = cv2.minMaxLoc(smooth)
    return most, [*(np.add(place, 0.5) * _BIN), mean, stretch.real, stretch.imag]


def _edges(grey: Pixels) -> tuple[Complex, Complex]:
    """Return Canny's edge pixels and their unit gradients, both as x + iy."""
    levels = cv2.medianBlur(grey, _GLINT_WIDTH)
    dx, dy = (cv2.Sobel(levels, cv2.CV_16S, *order) for order in ((1, 0), (0, 1)))
    strong = float(np.quantile(np.hypot(dx, dy), 1 - _EDGE_SHARE)) + _LEAST_GRADIENT
    y, x = np.nonzero(cv2.Canny(dx, dy, strong / 2, strong, L2gradient=True))
    gradient = dx[y, x] + 1j * dy[y, x]
    return x + 1j * y, np.asarray(gradient / np.abs(gradient), complex)
