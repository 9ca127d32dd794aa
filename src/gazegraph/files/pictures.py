"""Picture files: which they are, and their pixels."""

import warnings
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.files.storage import atomic_write

PICTURE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
MAX_PIXELS = 52_000_000
"""Of a picture or a video's frame. A phone's largest photographs still pass."""
MAX_PICTURE_BYTES = 2**28


def is_picture(path: Path) -> bool:
    """Return whether the name is a picture's. Hidden files, such as macOS's ``._``, are not."""
    return path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")


def check_pixel_count(source: object, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large(source)


def read_picture(path: Path, flags: int = cv2.IMREAD_ANYCOLOR) -> Pixels:
    """Return the upright 8-bit grey or BGR pixels of a picture, unless OpenCV's `flags` differ.

    A picture of more than `MAX_PIXELS` is refused by its header, before it is decoded.
    """
    if not path.is_file():
        raise InputError(f"there is no image file {path}")
    if path.stat().st_size > MAX_PICTURE_BYTES:
        raise _too_large(path)
    with suppress(cv2.error, PIL.UnidentifiedImageError, OSError, SyntaxError):
        check_pixel_count(path, *_size(path))
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), flags)
        if pixels is not None:
            return np.asarray(pixels)
    raise InputError(f"{path} is damaged or not an image; save it as PNG or JPEG")


def write_picture(path: Path, pixels: Pixels, *, private: bool = False) -> None:
    """Write a picture, whole or not at all, in the format that its suffix names."""
    with atomic_write(path, private=private) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, pixels)[1].tobytes())


def _size(path: Path) -> tuple[int, int]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            with PIL.Image.open(path) as picture:
                return picture.size
        except PIL.Image.DecompressionBombError:
            raise _too_large(path) from None


def _too_large(source: object) -> InputError:
    return InputError(
        f"{source} is over the limit of {MAX_PIXELS // 10**6} megapixels; crop or shrink it"
    )
