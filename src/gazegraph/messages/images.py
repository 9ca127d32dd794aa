"""ROS images to and from arrays. A test holds this equal to ``cv_bridge``."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.messages.base import Header
from gazegraph.messages.camera import CompressedImage, Image, RegionOfInterest

# OpenCV names a Bayer pattern by its second row, ROS by its first.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2BGR,
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
_PLAIN = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    **{f"bayer_{pattern}": (1, code) for pattern, code in _BAYER.items()},
}
ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    **{f"{name}{bits}": (f"u{bits // 8}", *_PLAIN[name]) for name in _PLAIN for bits in (8, 16)},
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, cv2.COLOR_YUV2BGR_YUY2)),
    "8UC1": ("u1", 1, None),
    "8UC3": ("u1", 3, None),
    "16UC1": ("u2", 1, None),
    "32FC1": ("f4", 1, None),
}
"""Element type, channels and the conversion to BGR, by ROS encoding."""
_METRES_PER_UNIT = {"16UC1": 0.001, "mono16": 0.001, "32FC1": 1.0}
_DEMOSAIC_MARGIN = 2


def _view(image: Image) -> NDArray[Any]:
    """Return the stored elements without copying, honouring stride and byte order."""
    if image.encoding not in ENCODINGS:
        raise InputError(
            f"unknown image encoding {image.encoding!r}; set the camera driver to one of "
            + ", ".join(ENCODINGS)
        )
    element, channels, _ = ENCODINGS[image.encoding]
    dtype = np.dtype((">" if image.is_bigendian else "<") + element)
    pixel = channels * dtype.itemsize
    if not 0 < image.width * pixel <= image.step or not 0 < image.height * image.step <= len(
        image.data
    ):
        raise InputError(
            f"a {image.width}x{image.height} {image.encoding} image has step {image.step} and "
            f"{len(image.data)} bytes, which do not fit; check the camera driver"
        )
    shape, strides = (image.height, image.width, channels), (image.step, pixel, dtype.itemsize)
    view: NDArray[Any] = np.ndarray(shape, dtype, image.data, strides=strides)
    return view[..., 0] if channels == 1 else view


def to_pixels(image: Image, roi: RegionOfInterest | None = None) -> Pixels:
    """Return 8-bit grey or BGR pixels. Only `roi`, in this image's pixels, is converted."""
    view = _view(image)
    element, _, conversion = ENCODINGS[image.encoding]
    if element == "f4":
        raise InputError(f"{image.encoding} is a depth encoding; give the camera's picture topic")
    x, y = (roi.x_offset, roi.y_offset) if roi else (0, 0)
    width, height = (roi.width, roi.height) if roi else (image.width, image.height)
    # Bayer and YUV cells start on even pixels, and demosaicing needs neighbours.
    left, top = (max(edge - _DEMOSAIC_MARGIN, 0) & ~1 for edge in (x, y))
    right, bottom = ((edge + _DEMOSAIC_MARGIN + 1) & ~1 for edge in (x + width, y + height))
    part = np.require(view[top:bottom, left:right], element, "A")
    if conversion is not None:
        part = cv2.cvtColor(part, conversion)
    if element == "u2":
        part = cv2.convertScaleAbs(part, alpha=255 / 65535)
    return part[y - top : y - top + height, x - left : x - left + width]


def to_depth(image: Image, roi: RegionOfInterest | None = None) -> NDArray[np.float32]:
    """Return depth along z in metres, with NaN in the holes."""
    if image.encoding not in _METRES_PER_UNIT:
        raise InputError(f"depth must be 16UC1 or 32FC1, not {image.encoding!r}; check its topic")
    view = _view(image)
    if roi:
        view = view[roi.y_offset :, roi.x_offset :][: roi.height, : roi.width]
    depth = view.astype(np.float32) * np.float32(_METRES_PER_UNIT[image.encoding])
    depth[~(np.isfinite(depth) & (depth > 0))] = np.nan
    return depth


def from_array(header: Header, array: NDArray[Any]) -> Image:
    """Wrap grey or BGR pixels, or depth as uint16 millimetres or float32 metres."""
    encoding = {"uint16": "16UC1", "float32": "32FC1"}.get(array.dtype.name)
    encoding = encoding or ("mono8" if array.ndim == 2 else "bgr8")
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    height, width = array.shape[:2]
    return Image(header, height, width, encoding, 0, len(data) // height, data)


def compress(header: Header, pixels: Pixels, quality: int = 95) -> CompressedImage:
    """Return a JPEG image."""
    _, data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return CompressedImage(header, "jpeg", data.ravel())


def decompress(image: CompressedImage) -> Pixels:
    """Return the 8-bit grey or BGR pixels of a JPEG or PNG image."""
    pixels = cv2.imdecode(image.data, cv2.IMREAD_ANYCOLOR) if len(image.data) else None
    if pixels is None:
        raise InputError(f"a compressed image in format {image.format!r} is damaged")
    return np.asarray(pixels, np.uint8)
