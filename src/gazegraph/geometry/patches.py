"""Small resampled pieces of an image, and the way back from them."""

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels

_WELL_LIT = 110
_MAX_GAIN = 8


def grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY))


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


def patch(
    pixels: Pixels,
    centre: Floats,
    size: tuple[int, int],
    step: float,
    roll: float = 0.0,
    mirrored: bool = False,
) -> tuple[Pixels, Floats]:
    """Return `size` (width, height) pixels round `centre`, and the matrix from them to the image.

    They lie `step` image pixels apart, in rows that are turned by `roll`.
    """
    cos, sin = step * np.cos(roll), step * np.sin(roll)
    across = -1 if mirrored else 1
    linear = np.array([[across * cos, -sin], [across * sin, cos]])
    to_image = np.column_stack([linear, centre - linear @ (np.array(size) - 1) / 2])
    # Averaging a few samples for each pixel curbs noise, at a cost that ignores the image's size.
    fine = 2 if step > 1.5 else 1
    sampling = to_image @ [
        [1 / fine, 0, (1 / fine - 1) / 2],
        [0, 1 / fine, (1 / fine - 1) / 2],
        [0, 0, 1],
    ]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine_size = size[0] * fine, size[1] * fine
    samples = cv2.warpAffine(pixels, sampling, fine_size, None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(samples, size, interpolation=cv2.INTER_AREA)), to_image
