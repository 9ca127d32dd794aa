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


def composed(second: Floats, first: Floats) -> Floats:
    """Return the 2x3 matrix that does what two do in turn."""
    both = second[:, :2] @ first
    both[:, 2] += second[:, 2]
    return both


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


def sampled(pixels: Pixels, to_image: Floats, size: tuple[int, int], blank: bool = False) -> Pixels:
    """Return the pixels of a `placement`. Beyond the image its edge repeats, unless `blank`."""
    border = cv2.BORDER_CONSTANT if blank else cv2.BORDER_REPLICATE
    if hypot(to_image[0, 0], to_image[0, 1]) <= _COARSE_STEP:
        return np.asarray(cv2.warpAffine(pixels, to_image, size, None, _WARP, border))
    # Averaging four samples for each pixel curbs noise, at a cost that ignores the image's size.
    fine = composed(to_image, _HALF_STEPS)
    samples = cv2.warpAffine(pixels, fine, (2 * size[0], 2 * size[1]), None, _WARP, border)
    return np.asarray(cv2.resize(samples, size, interpolation=cv2.INTER_AREA))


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
