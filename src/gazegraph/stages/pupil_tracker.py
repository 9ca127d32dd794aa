"""The ``pupil_tracker`` node."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.geometry.patches import grey
from gazegraph.geometry.projection import sent_size
from gazegraph.graph import topics
from gazegraph.graph.camera_input import CameraInput
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.stage import Stage
from gazegraph.infrared.pupil import SMALLEST_PUPIL_PX
from gazegraph.infrared.tracking import FeatureTracker
from gazegraph.messages.base import Side, Status
from gazegraph.messages.camera import CameraInfo, Image, RegionOfInterest
from gazegraph.messages.face import EyeCamera, EyeCrop, EyeImage
from gazegraph.messages.features import EyeFeatures
from gazegraph.messages.images import compress, to_pixels

_PICTURE_SIZE = np.array([320, 240])
_PICTURE_QUALITY = 80
_PUPIL_RADII_ACROSS = 6


@dataclass(frozen=True)
class PupilTrackerParameters(Parameters):
    eye: str = parameter("right", "The eye that the camera sees", choices=("left", "right"))
    smallest_pupil_px: float = parameter(
        SMALLEST_PUPIL_PX,
        "The narrowest pupil to look for, in pixels; raise it to search large images faster",
        minimum=8,
        maximum=400,
    )


class PupilTracker(Stage[PupilTrackerParameters]):
    """Finds the dark pupil and the glints in each infrared frame."""

    parameters_type = PupilTrackerParameters

    def __init__(self, parameters: PupilTrackerParameters) -> None:
        super().__init__(parameters)
        self._tracker = FeatureTracker(parameters.smallest_pupil_px)
        self._camera = CameraInput(self._on_frame)
        self._has_info = False
        self._features = self.advertise(topics.EYE_FEATURES)
        self._pictures = self.advertise(topics.EYE_IMAGE)
        self.subscribe(topics.NARROW_IMAGE, self._camera.on_image, required=True)
        self.subscribe(topics.NARROW_INFO, self._camera.on_info)

    def _on_frame(self, image: Image, info: CameraInfo | None) -> None:
        header = image.header
        self.health.values[f"{topics.NARROW_IMAGE.name} missed"] = self._camera.dropped
        try:
            pixels, info = grey(to_pixels(image)), self._describe(image, info)
        except InputError as error:
            self.health.report("frame", f"{topics.NARROW_IMAGE.name}: {error}")
            self._features.publish(EyeFeatures(header, Status.LOST))
            self._pictures.publish(EyeImage(header, Status.LOST))
            return
        self.health.clear("frame")
        features = self._tracker.track(header, pixels, info)
        self._features.publish(features)
        if self._pictures.is_watched():
            crop = self._picture(pixels, info, features)
            self._pictures.publish(EyeImage(header, Status.VALID, [crop]))

    def _describe(self, image: Image, info: CameraInfo | None) -> CameraInfo:
        """An uncalibrated driver may send an empty camera info, or none at all."""
        if info is None and self._has_info:
            raise InputError("a frame came without its camera_info")
        self._has_info = info is not None and info.width > 0
        if info is None or not info.width:
            return CameraInfo(image.header, image.height, image.width)
        if max(info.binning_x, 1) != max(info.binning_y, 1):
            raise InputError("the binning must be the same across and down; set it in the driver")
        if abs(sent_size(info)[0] - image.width) > 1:
            raise InputError("its size is not that in camera_info; calibrate at this resolution")
        return info

    def _picture(self, pixels: Pixels, info: CameraInfo, features: EyeFeatures) -> EyeCrop:
        """Show the eye, or all of the frame if there is none, which helps to aim the camera."""
        binning, offset = max(info.binning_x, 1), np.array([info.roi.x_offset, info.roi.y_offset])
        whole, pupil = np.array(pixels.shape[::-1]), features.pupil
        if features.status == Status.VALID:
            factor = math.ceil(_PUPIL_RADII_ACROSS * pupil.r_major / binning / _PICTURE_SIZE[0])
            centre = (np.array([pupil.cx, pupil.cy]) - offset) / binning
        else:
            factor, centre = math.ceil((whole / _PICTURE_SIZE).max()), whole / 2
        size = np.maximum(np.minimum(_PICTURE_SIZE, whole // factor), 1)
        span = np.minimum(size * factor, whole)
        x, y = corner = np.clip(centre - span / 2, 0, whole - span).astype(int)
        part = pixels[y : y + span[1], x : x + span[0]]
        small = np.asarray(cv2.resize(part, size.tolist(), interpolation=cv2.INTER_AREA), np.uint8)
        roi = RegionOfInterest(
            *(offset + corner * binning).tolist(), *(span * binning)[::-1].tolist()
        )
        shown = replace(info, roi=roi, binning_x=binning * factor, binning_y=binning * factor)
        view = EyeCamera(Side[self.parameters.eye.upper()], shown)
        return EyeCrop(view, compress(features.header, small, _PICTURE_QUALITY))
