"""The calibration YAML that ROS's ``camera_calibration`` writes."""

from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.errors import InputError
from gazegraph.files.storage import Document, read_yaml, refusing_damage
from gazegraph.messages.base import Header
from gazegraph.messages.camera import CameraInfo

_COEFFICIENTS = {"plumb_bob": 5, "rational_polynomial": 8}


def read_calibration(path: Path) -> CameraInfo:
    """Read a calibration. The size and ``camera_matrix`` are all that it must hold."""
    entries = _lowered(read_yaml(path))
    with refusing_damage(path):
        sizes = str(entries["image_width"]), str(entries["image_height"])
        if not all(size.isdecimal() for size in sizes):
            raise ValueError("image_width and image_height must be whole numbers")
        width, height = map(int, sizes)
        matrix = _numbers(entries, "camera_matrix", 9).reshape(3, 3)
        if min(width, height, matrix[0, 0], matrix[1, 1]) <= 0 or list(matrix[2]) != [0, 0, 1]:
            raise InputError(
                f"{path} needs a positive image size and a camera_matrix of the form "
                "[fx, 0, cx, 0, fy, cy, 0, 0, 1]; calibrate the camera again"
            )
        projection = np.column_stack([matrix, np.zeros(3)])
        info = CameraInfo(Header(), height, width, k=matrix.ravel(), p=projection.ravel())
        model = info.distortion_model = str(entries.get("distortion_model", "plumb_bob")).lower()
        if model not in _COEFFICIENTS:
            raise InputError(f"{path}: distortion_model must be {' or '.join(_COEFFICIENTS)}")
        if any(name.startswith("dist") for name in entries):  # a misspelt one must not pass
            info.d = _numbers(entries, "distortion_coefficients", _COEFFICIENTS[model])
        if "rectification_matrix" in entries:
            info.r = _numbers(entries, "rectification_matrix", 9)
        if "projection_matrix" in entries:
            info.p = _numbers(entries, "projection_matrix", 12)
    return info


def _lowered(document: Document) -> Document:
    return {str(key).lower(): value for key, value in document.items()}


def _numbers(entries: Document, name: str, count: int) -> Floats:
    entry = entries[name]
    numbers = np.array(_lowered(entry)["data"] if isinstance(entry, dict) else entry, float).ravel()
    if len(numbers) != count or not np.isfinite(numbers).all():
        raise ValueError(f"{name} must hold {count} numbers")
    return numbers
