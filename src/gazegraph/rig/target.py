"""The printed target: a grid of ArUco markers that wide and narrow cameras can both read."""

from typing import Any

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.errors import InputError
from gazegraph.geometry.patches import grey

COLUMNS, ROWS = 6, 7
CELL_MM = 4
_MARKER_CELLS, _PITCH_CELLS = 6, 8
WIDTH_MM = ((COLUMNS - 1) * _PITCH_CELLS + _MARKER_CELLS) * CELL_MM
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * _MARKER_CELLS
_LARGEST_CELL_PX = 12


def _dictionary() -> Any:
    if not hasattr(cv2, "aruco"):
        raise InputError(f"OpenCV {cv2.__version__} was built without ArUco; install 4.7 or later")
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)


def _origin(marker: int) -> tuple[int, int]:
    return marker % COLUMNS * _PITCH_CELLS, marker // COLUMNS * _PITCH_CELLS


def cells() -> Pixels:
    """Return the target with one pixel for each cell of `CELL_MM`."""
    gap = _PITCH_CELLS - _MARKER_CELLS
    grid = np.full((ROWS * _PITCH_CELLS - gap, COLUMNS * _PITCH_CELLS - gap), 255, np.uint8)
    dictionary = _dictionary()
    draw = getattr(dictionary, "generateImageMarker", None) or dictionary.drawMarker
    for marker in range(ROWS * COLUMNS):
        x, y = _origin(marker)
        grid[y : y + _MARKER_CELLS, x : x + _MARKER_CELLS] = draw(marker, _MARKER_CELLS)
    return grid


def svg() -> str:
    """Return the target at true size, on a page that fits both A4 and Letter."""
    black = "".join(f"M{x} {y}h1v1h-1z" for y, x in np.argwhere(cells() == 0))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="200mm" height="248mm" viewBox="0 0 50 62">'
        f'<rect width="50" height="62" fill="white"/><path transform="translate(2 2)" d="{black}"/>'
        '<text x="2" y="60" font-size="0.9" font-family="sans-serif">gazegraph: print at 100 % '
        f"and glue to a flat board. The markers span {WIDTH_MM} mm from left to right.</text>"
        "</svg>\n"
    )


def find_corners(pixels: Pixels, cell_px: float) -> tuple[Floats, Floats]:
    """Return the markers' corners: (n, 3) on the target, in metres, and (n, 2) in the image.

    `cell_px` is the rough size of a cell; a close view is shrunk, which also undoes its blur.
    """
    shrink = max(int(cell_px // _LARGEST_CELL_PX), 1)
    height, width = (size // shrink for size in pixels.shape[:2])
    whole = grey(pixels)[: height * shrink, : width * shrink]
    small = cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
    dictionary = _dictionary()
    if hasattr(cv2.aruco, "ArucoDetector"):  # from OpenCV 4.7
        found, ids, _ = cv2.aruco.ArucoDetector(dictionary).detectMarkers(small)
    else:
        found, ids, _ = cv2.aruco.detectMarkers(small, dictionary)  # type: ignore[attr-defined]
    markers = {
        int(i): corners for i, corners in zip(np.ravel(ids if found else []), found, strict=True)
    }
    markers = {marker: corners for marker, corners in markers.items() if marker < ROWS * COLUMNS}
    if not markers:
        return np.empty((0, 3)), np.empty((0, 2))
    corners = np.concatenate(list(markers.values())).reshape(-1, 2)
    half = int(np.clip(0.6 * np.linalg.norm(corners[1] - corners[0]) / _MARKER_CELLS, 2, 8))
    criteria = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01
    refined = cv2.cornerSubPix(small, corners, (half, half), (-1, -1), criteria).astype(float)
    flat = np.concatenate([_origin(marker) + _CORNERS for marker in markers]) * CELL_MM / 1000
    return np.column_stack([flat, np.zeros(len(flat))]), (refined + 0.5) * shrink - 0.5
