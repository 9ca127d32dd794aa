"""Images and calibrations from ``sensor_msgs``, and the window asked of a camera."""

from dataclasses import dataclass, field

import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.messages.base import Header, Message


@dataclass(slots=True)
class Image(Message, ros_type="sensor_msgs/msg/Image"):
    """Undecoded pixels; `gazegraph.messages.images` converts them."""

    header: Header
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Pixels


@dataclass(slots=True)
class CompressedImage(Message, ros_type="sensor_msgs/msg/CompressedImage"):
    """A JPEG or PNG file's bytes."""

    header: Header
    format: str
    data: Pixels


@dataclass(frozen=True, slots=True)
class RegionOfInterest(Message, ros_type="sensor_msgs/msg/RegionOfInterest"):
    """A rectangle in unbinned pixels of the full image; all zero means all of it."""

    x_offset: int = 0
    y_offset: int = 0
    height: int = 0
    width: int = 0
    do_rectify: bool = False


@dataclass(slots=True)
class CameraInfo(Message, ros_type="sensor_msgs/msg/CameraInfo"):
    """The full image's calibration. A crop changes only `roi` and the binning."""

    header: Header
    height: int = 0
    width: int = 0
    distortion_model: str = "plumb_bob"
    d: Floats = field(default_factory=lambda: np.zeros(5))
    k: Floats = field(default_factory=lambda: np.zeros(9))
    r: Floats = field(default_factory=lambda: np.eye(3).ravel())
    p: Floats = field(default_factory=lambda: np.zeros(12))
    binning_x: int = 0
    binning_y: int = 0
    roi: RegionOfInterest = field(default_factory=RegionOfInterest)

    def image_matrix(self) -> Floats:
        """Return the 3x3 intrinsics in pixels of the image as sent: cropped, then binned."""
        origin, binning = self.placement()
        matrix = self.k.reshape(3, 3).copy()
        matrix[:2, 2] -= origin
        matrix[:2] /= binning[:, None]
        return matrix

    def to_full_image(self, pixels: Floats) -> Floats:
        """Turn (..., 2) pixels of the image as sent into pixels of the full image."""
        origin, binning = self.placement()
        return pixels * binning + origin

    def from_full_image(self, pixels: Floats) -> Floats:
        """The inverse of `to_full_image`."""
        origin, binning = self.placement()
        return (pixels - origin) / binning

    def placement(self) -> tuple[Floats, Floats]:
        """Return where the first pixel sent lies in the full image, and the size of each."""
        binning = np.maximum([self.binning_x, self.binning_y], 1.0)
        return np.add([self.roi.x_offset, self.roi.y_offset], (binning - 1) / 2), binning


@dataclass(slots=True)
class Window(Message):
    """The part of its sensor that a narrow camera should send."""

    header: Header
    roi: RegionOfInterest
