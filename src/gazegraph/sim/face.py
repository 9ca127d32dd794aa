"""A drawn face and shoulders, flat, for the simulated person and their partner."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats, Pixels

Colour = tuple[int, int, int]
SKIN = (132, 160, 205)
_LEFT, _TOP, _WIDTH, _HEIGHT = -190, -125, 380, 400  # mm about the point between the eyes
_SHIFT = 4


def shade(colour: Colour, factor: float) -> Colour:
    blue, green, red = (min(round(channel * factor), 255) for channel in colour)
    return blue, green, red


def fixed_point(pixels: Floats) -> tuple[list[NDArray[np.int32]], int]:
    """Return polygons, (count, n, 2), and their `shift`, for OpenCV's sub-pixel drawing."""
    return list(np.rint(pixels * 2**_SHIFT).astype(np.int32)), _SHIFT


@dataclass(frozen=True)
class Portrait:
    """A BGRA picture, and the map from its pixels to metres from the point between the eyes."""

    pixels: Pixels
    to_metres: Floats

    def resized(self, factor: float) -> "Portrait":
        pixels = cv2.resize(self.pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        offset = (1 / factor - 1) / 2
        enlarge = np.array([[1 / factor, 0, offset], [0, 1 / factor, offset], [0, 0, 1]])
        return Portrait(np.asarray(pixels, np.uint8), self.to_metres @ enlarge)

    def corners(self) -> Floats:
        """Return the corners as homogeneous pixels, (3, 4)."""
        height, width = self.pixels.shape[:2]
        return np.array([[0, width, width, 0], [0, 0, height, height], [1, 1, 1, 1]], float)


class _Canvas:
    """Soft ellipses, placed in millimetres."""

    def __init__(self, scale: float, background: Colour) -> None:
        self.scale = scale
        self.pixels = np.empty((round(_HEIGHT * scale), round(_WIDTH * scale), 4), np.uint8)
        self.pixels[:] = (*background, 0)

    def blob(
        self,
        centre: tuple[float, float],
        radii: tuple[float, float],
        colour: Colour,
        soft: float = 0.4,
        tilt: float = 0,
    ) -> None:
        """Paint an ellipse and its mirror image, with an edge blurred by `soft`."""
        height, width = self.pixels.shape[:2]
        for sign in (1, -1) if centre[0] else (1,):
            middle = (np.array([sign * centre[0], centre[1]]) - (_LEFT, _TOP)) * self.scale
            reach = ((np.full(2, max(radii)) if tilt else np.array(radii)) + 3 * soft) * self.scale
            x0, y0 = np.maximum(middle - reach, 0).astype(int)
            x1, y1 = np.minimum(middle + reach + 1, (width, height)).astype(int)
            patch = self.pixels[y0:y1, x0:x1]
            mask = np.zeros(patch.shape[:2], np.float32)
            size = [2 * radius * self.scale for radius in radii]
            box = (middle - (x0, y0)).tolist(), size, sign * tilt
            cv2.ellipse(mask, box, (1,), -1)
            cover = cv2.GaussianBlur(mask, (0, 0), soft * self.scale)
            paint = cv2.repeat(np.array([[(*colour, 255)]], np.uint8), y1 - y0, x1 - x0)
            patch[:] = cv2.blendLinear(paint, patch, cover, 1 - cover)


def draw_portrait(
    scale: float,
    eye_spacing: float = 0.063,
    skin: Colour = SKIN,
    shirt: Colour = (120, 84, 52),
    *,
    eyes: bool = False,
) -> Portrait:
    """Draw at `scale` pixels a millimetre. Without `eyes` the sockets are left to be filled."""
    hair, eye = (28, 36, 52), eye_spacing * 500
    canvas = _Canvas(scale, hair)
    blob = canvas.blob
    blob((0, 270), (180, 120), shirt)
    blob((0, 125), (48, 58), shade(skin, 0.8))
    blob((0, 112), (36, 16), shade(skin, 0.62), 4)
    blob((0, -35), (84, 84), hair)
    blob((74, 14), (10, 27), shade(skin, 0.84), tilt=10)
    blob((0, 14), (71, 98), shade(skin, 0.86))
    blob((0, 10), (60, 86), skin, 4)
    blob((30, -84), (52, 22), hair, 1, tilt=28)
    blob((0, -42), (34, 13), shade(skin, 1.07), 5)
    blob((41, 30), (15, 13), (140, 162, 220), 5)
    blob((eye - 1, -3), (20, 12), shade(skin, 0.76), 3.5)
    blob((eye, -5.0), (14.5, 6), shade(skin, 0.6), 0.5)  # the lid's crease
    blob((eye, -3.2), (15, 6.6), shade(skin, 0.8), 0.7)
    blob((eye + 1, -20), (21, 3.6), shade(hair, 1.4), 1, tilt=3)
    blob((10, 24), (4, 17), shade(skin, 0.84), 3, tilt=-12)
    blob((0, 42), (19, 7), shade(skin, 0.72), 2)
    blob((0, 18), (5, 22), shade(skin, 1.1), 2.5)
    blob((0, 35), (10, 7), shade(skin, 1.05), 2)
    blob((9, 42), (4.5, 2.4), shade(skin, 0.3), 0.8, tilt=-15)
    blob((0, 84), (16, 4), shade(skin, 0.8), 3)
    blob((0, 71), (22, 7.5), (106, 112, 186), 1)
    blob((8, 65.5), (17, 4), (92, 96, 164), 1, tilt=8)
    blob((0, 68), (26, 1.2), (44, 46, 88), 0.7)
    if eyes:
        blob((eye, -0.7), (14, 5.8), hair)
        blob((eye, 0.4), (13, 4.8), (205, 210, 215))
        blob((eye, 0), (5.8, 5.4), (26, 34, 48))
    size = 0.001 / scale
    to_metres = np.array([[size, 0, _LEFT / 1000], [0, size, _TOP / 1000], [0, 0, 1]])
    return Portrait(canvas.pixels, to_metres)
