"""Small resampled pieces of an image, and the way back from them."""

from math import cos, hypot, sin

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels

_WELL_LIT = 110
_MAX_GAIN = 8
_COARSE_STEP = 1.5
_HALF_STEPS = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25]])
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def grey(pixels: Pixels) -> Pixels:
    """Return the green channel, in which the white of the eye stands out most from skin."""
    return pixels if pixels.ndim == 2 else np.asarray(cv2.extractChannel(pixels, 1), np.uint8)


def colour(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 3 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR))


def levelled(pixels: Pixels) -> Pixels:
    """Brighten a dim piece of a picture, for networks that learned on well lit ones."""
    gain = _WELL_LIT / max(*cv2.mean(pixels), _WELL_LIT / _MAX_GAIN)
    return pixels if gain <= 1 else np.asarray(cv2.convertScaleAbs(pixels, alpha=gain))


def edge_directions(pixels: Pixels, faint: float) -> tuple[Floats, Floats]:
    """Return the x and y of gradients that reach length one at edges well above `faint`.

    They come from ratios of brightness, so dark skin and dim rooms give what bright ones do.
    """
    level = np.log(pixels + np.float32(16))
    across, down = (cv2.Sobel(level, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    strength = np.sqrt(across * across + down * down + faint**2)
    return across / strength, down / strength


def transformed(matrix: Floats, points: Floats) -> Floats:
    """Apply a 2x3 matrix to (..., 2) points."""
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])


def scale_of(matrix: Floats) -> float:
    """Return by how much a 2x3 similarity enlarges."""
    return hypot(matrix.item(0), matrix.item(1))


def composed(second: Floats, first: Floats) -> Floats:
    """Return the 2x3 matrix that does what two do in turn."""
    top, bottom = first.tolist()
    return np.asarray(second.dot([top, bottom, (0, 0, 1)]))


def placement(
    centre: Floats, size: tuple[int, int], step: float, roll: float = 0.0, mirrored: bool = False
) -> Floats:
    """Return the 2x3 matrix from `size` (width, height) pixels round `centre` to the image.

    They lie `step` image pixels apart, in rows that are turned by `roll`.
    """
    along, across, flip = step * cos(roll), step * sin(roll), -1 if mirrored else 1
    x, y = flip * (size[0] - 1) / 2, (size[1] - 1) / 2
    return np.array(
        [
            [flip * along, -across, centre[0] - along * x + across * y],
            [flip * across, along, centre[1] - across * x - along * y],
        ]
    )


def sampled(pixels: Pixels, to_image: Floats, size: tuple[int, int]) -> Pixels:
    """Return the pixels of a `placement`. Beyond the image its edge repeats."""
    if scale_of(to_image) <= _COARSE_STEP:
        return np.asarray(cv2.warpAffine(pixels, to_image, size, None, _WARP, cv2.BORDER_REPLICATE))
    # Averaging four samples for each pixel curbs noise, at a cost that ignores the image's size.
    fine = composed(to_image, _HALF_STEPS)
    samples = cv2.warpAffine(
        pixels, fine, (2 * size[0], 2 * size[1]), None, _WARP, cv2.BORDER_REPLICATE
    )
    return np.asarray(cv2.resize(samples, size, interpolation=cv2.INTER_AREA))


def shrunk(
    pixels: Pixels, centre: Floats, size: tuple[int, int], step: float
) -> tuple[Pixels, Floats]:
    """Return an upright `patch` that is black beyond the image. For large ones it is quicker."""
    low = np.maximum(centre - step * np.array(size) / 2, 0).astype(int)
    (left, top), (right, bottom) = low, (low + step * np.array(size) + 0.5).astype(int)
    part, small = (
        pixels[top:bottom, left:right],
        np.zeros((*size[::-1], *pixels.shape[2:]), np.uint8),
    )
    width, height = np.minimum(np.round(np.divide(part.shape[1::-1], step)), size).astype(int)
    if width and height:
        fine = cv2.resize(part, (2 * width, 2 * height)) if step > _COARSE_STEP else part
        small[:height, :width] = cv2.resize(fine, (width, height))
    x, y = low + (step - 1) / 2
    return small, np.array([[step, 0, x], [0, step, y]])


def patch(
    pixels: Pixels,
    centre: Floats,
    size: tuple[int, int],
    step: float,
    roll: float = 0.0,
    mirrored: bool = False,
) -> tuple[Pixels, Floats]:
    """Return the pixels of a `placement`, and its matrix."""
    to_image = placement(centre, size, step, roll, mirrored)
    return sampled(pixels, to_image, size), to_image
