"""Images as ``image_transport`` compresses them."""

import struct
from dataclasses import replace

import numpy as np

from gazegraph.errors import InputError
from gazegraph.graph.topics import Topic
from gazegraph.messages.camera import CompressedImage, Image

SUFFIXES = ("/compressed", "/compressedDepth")
_DEPTH_HEADER = struct.Struct("<i2f")


def compressed_topic(topic: Topic[Image]) -> Topic[CompressedImage]:
    """Return the topic that carries `topic`'s images compressed."""
    return Topic(topic.name + SUFFIXES[0], CompressedImage, topic.delivery)


def expand(image: CompressedImage) -> Image:
    """Return the picture or depth image that was compressed."""
    # Most readers of bags never meet an image, and are spared OpenCV.
    import cv2

    from gazegraph.messages.images import from_array

    is_depth = "compressedDepth" in image.format
    data = image.data[_DEPTH_HEADER.size :] if is_depth else image.data
    array = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH) if len(data) else None
    if array is None:
        raise InputError(f"an image in format {image.format!r} is neither whole JPEG nor PNG")
    encoding = image.format.partition(";")[0]
    if is_depth and encoding == "32FC1":
        _, scale, offset = _DEPTH_HEADER.unpack_from(image.data.data)
        array = (scale / np.where(array > 0, array - offset, np.nan)).astype(np.float32)
    elif array.ndim == 3 and array.dtype == np.uint16:
        array = cv2.convertScaleAbs(array, alpha=255 / 65535)
    expanded = from_array(image.header, array)
    mosaic = encoding.startswith("bayer") and array.ndim == 2
    return replace(expanded, encoding=encoding) if mosaic else expanded
