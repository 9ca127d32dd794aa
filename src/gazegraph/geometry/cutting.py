"""An eye's crop, with the camera info that places it."""

from dataclasses import replace
from math import ceil

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.geometry.projection import clipped
from gazegraph.messages.camera import CameraInfo

MIN_RADIUS_PX = 10
BLOCK = 8
"""Whole JPEG blocks waste no bytes, and keep a crop's size steady."""
_MAX_RADIUS_PX = 170
"""A larger limbus is binned: more pixels would only cost JPEG quality."""
_HALF_SIZE_IN_RADII = np.array([1.9, 1.45])


def cut_eye(
    pixels: Pixels,
    info: CameraInfo,
    centre: Floats,
    radius: float,
    corner: tuple[int, int] = (0, 0),
) -> tuple[CameraInfo, Pixels] | None:
    """Return the crop round a limbus in `pixels`, or None if that is not whole.

    `pixels` are those from `corner` on, of the image that goes with `info`.
    """
    available = np.array(pixels.shape[1::-1])
    if np.minimum(centre, available - centre).min() < radius:
        return None
    shrink = ceil(radius / _MAX_RADIUS_PX)
    wanted = np.ceil(2 * _HALF_SIZE_IN_RADII * radius / BLOCK) * BLOCK
    size = np.minimum(wanted, available) // shrink * shrink
    start = np.clip(np.round(centre - size / 2), 0, available - size)
    (x, y), (width, height) = start.astype(int), size.astype(int)
    pixels = pixels[y : y + height, x : x + width]
    if shrink > 1:
        small = width // shrink, height // shrink
        pixels = np.asarray(cv2.resize(pixels, small, interpolation=cv2.INTER_AREA))
    binning = np.maximum([info.binning_x, info.binning_y], 1)
    low = (start + corner) * binning + (info.roi.x_offset, info.roi.y_offset)
    roi = clipped(low, low + size * binning, (info.width, info.height))
    across, down = (binning * shrink).tolist()
    return replace(info, roi=roi, binning_x=across, binning_y=down), pixels
