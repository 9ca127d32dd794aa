"""A drawn face and shoulders, for the simulated people."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats, Pixels
from gazegraph.sim.space import Frame

Colour = tuple[int, int, int]
FACE_PLANE = Frame(np.array([0, 0, -0.0055]))
"""Where a portrait lies in the head: level with the lids."""
_LEFT, _TOP, _WIDTH, _HEIGHT = -190, -125, 380, 400  # mm about the point between the eyes
_SHIFT = 4
_RELIEF_STEPS = 6


@dataclass(frozen=True)
class Features:
    """What tells one drawn person from another. Lengths are millimetres, from the eyes down."""

    skin: Colour = (132, 160, 205)
    hair: Colour = (28, 36, 52)
    shirt: Colour = (120, 84, 52)
    lips: Colour = (106, 112, 186)
    long_hair: bool = False
    beard: bool = False
    half_width: float = 71
    nose_tip: float = 36
    nose_width: float = 1.0
    mouth: float = 61
    mouth_width: float = 1.0
    brow: float = -22
    brow_thickness: float = 3.6
    brow_tilt_deg: float = 3


FEATURES = (
    Features(),
    Features(
        skin=(168, 188, 228), hair=(70, 128, 172), shirt=(70, 60, 150), lips=(104, 96, 204),
        long_hair=True, half_width=66, nose_tip=33, nose_width=0.78, mouth=57, mouth_width=0.85,
        brow=-24, brow_thickness=1.9, brow_tilt_deg=-5,
    ),
    Features(
        skin=(74, 98, 140), hair=(18, 18, 22), shirt=(60, 130, 90), lips=(70, 76, 122), beard=True,
        half_width=76, nose_tip=36, nose_width=1.3, mouth=64, mouth_width=1.15, brow=-21,
        brow_thickness=4.6, brow_tilt_deg=-4,
    ),
)  # fmt: skip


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

    def in_relief(self, viewer: Floats) -> "Portrait":
        """Return the flat picture that looks, from `viewer`, as a round head with a nose would."""
        grid = np.indices(self.pixels.shape[:2], np.float32)
        rows, columns = grid[0], grid[1]
        per_mm = np.float32(0.001 / self.to_metres[0, 0])
        slope = (viewer[:2] / -viewer[2] * per_mm).astype(np.float32)
        behind = _depth_of_face(columns / per_mm + _LEFT, rows / per_mm + _TOP)
        x, y = columns, rows
        for _ in range(_RELIEF_STEPS):
            depth = cv2.remap(behind, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            x, y = (x + columns - slope[0] * depth) / 2, (y + rows - slope[1] * depth) / 2
        pixels = cv2.remap(self.pixels, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        left, top, width, height = cv2.boundingRect(cv2.extractChannel(pixels, 3))
        cut = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
        pixels = pixels[top : top + height, left : left + width]
        return Portrait(np.array(pixels, np.uint8), self.to_metres @ cut)

    def corners(self) -> Floats:
        """Return the corners as homogeneous pixels, (3, 4)."""
        height, width = self.pixels.shape[:2]
        return np.array([[0, width, width, 0], [0, 0, height, height], [1, 1, 1, 1]], float)


def _depth_of_face(x: NDArray[np.float32], y: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return how many millimetres a point lies behind the eyes; negative on the nose."""
    round_head = 110 * np.tanh((x / 82) ** 4 + ((y - 20) / 125) ** 4) - 3
    nose = 32 * np.exp(-((x / 13) ** 2) - ((y - 30) / np.where(y < 30, 26, 12)) ** 2)
    mouth = 15 * np.exp(-((x / 35) ** 2) - ((y - 62) / 28) ** 2)
    brows = 8 * np.exp(-((x / 55) ** 2) - ((y + 26) / 15) ** 2)
    return np.asarray(round_head - nose - mouth - brows, np.float32)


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
    features: Features = FEATURES[0],
    *,
    whole: bool = False,
) -> Portrait:
    """Draw at `scale` pixels a millimetre. Unless `whole`, eyes and shirt are left to be added."""
    f, skin, hair, eye = features, features.skin, features.hair, eye_spacing * 500
    wide, nose, nostril, mouth, lips = (
        f.half_width,
        f.nose_tip,
        f.nose_width,
        f.mouth,
        f.mouth_width,
    )
    canvas = _Canvas(scale, hair)
    blob = canvas.blob
    if f.long_hair:
        blob((52, 50), (42, 125), shade(hair, 0.8))
    if whole:
        blob((0, 270), (180, 120), f.shirt)
    blob((0, 125), (wide - 23, 58), shade(skin, 0.8))
    blob((0, mouth + 44), (36, 16), shade(skin, 0.62), 4)
    blob((0, -35), (wide + 13, 84), hair)
    if not f.long_hair:
        blob((wide + 3, 14), (10, 27), shade(skin, 0.84), tilt=10)
    blob((0, mouth / 2 - 20), (wide, 64 + mouth / 2), shade(skin, 0.86))
    blob((0, mouth / 2 - 24), (wide - 11, 52 + mouth / 2), skin, 4)
    blob((30, -84), (52, 22), hair, 1, tilt=40 if f.long_hair else 28)
    blob((0, -42), (34, 13), shade(skin, 1.07), 5)
    blob((41, 30), (15, 13), (*shade(skin, 1.03)[:2], shade(skin, 1.075)[2]), 5)
    if f.beard:
        blob((0, mouth + 14), (46, 33), shade(hair, 1.6), 2.5)
    blob((eye - 1, -3), (20, 12), shade(skin, 0.76), 3.5)
    blob((eye, -5.0), (14.5, 6), shade(skin, 0.6), 0.5)  # the lid's crease
    blob((eye, -3.2), (15, 6.6), shade(skin, 0.8), 0.7)
    blob(
        (eye + 1, f.brow),
        (21, f.brow_thickness),
        shade(hair, 0.9 if f.long_hair else 1.4),
        1,
        tilt=f.brow_tilt_deg,
    )
    blob((10 * nostril, nose - 18), (4, 17), shade(skin, 0.84), 3, tilt=-12)
    blob((0, nose), (19 * nostril, 7), shade(skin, 0.72), 2)
    blob((0, nose - 24), (5, 22), shade(skin, 1.1), 2.5)
    blob((0, nose - 7), (10 * nostril, 7), shade(skin, 1.05), 2)
    blob((9 * nostril, nose), (4.5 * nostril, 2.4), shade(skin, 0.3), 0.8, tilt=-15)
    if not f.beard:
        blob((0, mouth + 16), (16, 4), shade(skin, 0.8), 3)
    blob((0, mouth + 3), (22 * lips, 7.5), f.lips, 1)
    blob((8 * lips, mouth - 2.5), (17 * lips, 4), shade(f.lips, 0.87), 1, tilt=8)
    blob((0, mouth), (26 * lips, 1.2), shade(f.lips, 0.43), 0.7)
    if whole:
        blob((eye, -0.7), (14, 5.8), hair)
        blob((eye, 0.4), (13, 4.8), (205, 210, 215))
        blob((eye, 0), (5.8, 5.4), (26, 34, 48))
    size = 0.001 / scale
    to_metres = np.array([[size, 0, _LEFT / 1000], [0, size, _TOP / 1000], [0, 0, 1]])
    return Portrait(canvas.pixels, to_metres)
