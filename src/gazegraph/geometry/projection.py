"""Between a calibrated camera's pixels, as it sends them, and points in its frame."""

from dataclasses import replace
from math import hypot, radians, tan

import cv2
import numpy as np

from gazegraph.arrays import Floats
from gazegraph.errors import InputError
from gazegraph.messages.base import Header
from gazegraph.messages.camera import CameraInfo, Image, RegionOfInterest

_MODELS = "plumb_bob", "rational_polynomial"
_ASSUMED = "assumed"
_NO_MOTION = np.zeros(3)
USUAL_DIAGONAL_VIEW = radians(70)
"""Of webcams and telephones."""


def pinhole(
    header: Header, size: tuple[int, int], lens: tuple[float, float, float, float] | None = None
) -> CameraInfo:
    """Return the camera info for a width and height, and fx, fy, cx, cy or else a usual lens."""
    width, height = size
    focal = hypot(width, height) / 2 / tan(USUAL_DIAGONAL_VIEW / 2)
    fx, fy, cx, cy = lens or (focal, focal, (width - 1) / 2, (height - 1) / 2)
    info = CameraInfo(header, height, width, k=np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1.0]))
    return info if lens else replace(info, distortion_model=_ASSUMED)


def is_assumed(info: CameraInfo) -> bool:
    """Return whether the lens is `pinhole`'s usual one, and not a measured one."""
    return info.distortion_model == _ASSUMED


def sent_size(info: CameraInfo) -> tuple[int, int]:
    """Return the width and height of the image that goes with `info`."""
    width, height = info.roi.width or info.width, info.roi.height or info.height
    return width // max(info.binning_x, 1), height // max(info.binning_y, 1)


def check_intrinsics(info: CameraInfo) -> None:
    """Refuse the camera info of a camera that was never calibrated."""
    if not (np.isfinite([*info.k, *info.d]).all() and info.k[0] > 0 and info.k[4] > 0):
        raise InputError("the camera is uncalibrated; give its driver a calibration file")


def check_calibration(image: Image, info: CameraInfo) -> None:
    """Refuse camera info that would place the image's pixels wrongly."""
    check_intrinsics(info)
    if info.d.any() and (info.distortion_model not in _MODELS or len(info.d) not in (4, 5, 8)):
        raise InputError(
            f"distortion model {info.distortion_model!r} with {len(info.d)} values is not "
            f"supported; calibrate the camera as {' or '.join(_MODELS)}"
        )
    if sent_size(info) != (image.width, image.height):
        raise InputError(
            "the image's size differs from its camera info's; calibrate the camera at the "
            "resolution that it runs at"
        )


def rays(info: CameraInfo, pixels: Floats) -> Floats:
    """Return the (n, 3) points at depth one that show at (n, 2) pixels."""
    distortion, points = info.d if info.d.any() else None, np.ones((len(pixels), 3))
    points[:, :2] = cv2.undistortPoints(pixels[:, None], info.image_matrix(), distortion)[:, 0]
    return points


def project(info: CameraInfo, points: Floats) -> Floats:
    """Return the (n, 2) pixels of (n, 3) points in front of the camera."""
    matrix = info.image_matrix()
    ideal = points[:, :2] / points[:, 2:] * matrix.diagonal()[:2] + matrix[:2, 2]
    if not info.d.any():
        return np.asarray(ideal)
    bent = cv2.projectPoints(points, _NO_MOTION, _NO_MOTION, matrix, info.d)[0].reshape(-1, 2)
    # Far outside the image a distortion polynomial may fold back into it.
    near = (
        np.abs(points[:, :2] / points[:, 2:]).max(axis=1) < max(info.width, info.height) / info.k[0]
    )
    return np.where(near[:, None], bent, ideal)


def clipped(low: Floats, high: Floats, size: tuple[int, int]) -> RegionOfInterest:
    """Return the part of the rectangle between two corners that lies in an image of `size`."""
    corners = zip([*low.tolist(), *high.tolist()], size * 2, strict=True)
    left, top, right, bottom = (int(min(max(edge, 0), most)) for edge, most in corners)
    return RegionOfInterest(left, top, bottom - top, right - left)
