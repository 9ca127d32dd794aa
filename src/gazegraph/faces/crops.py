"""A person's eyes, cut from the picture in which they were found, for the limbus and the lights."""

import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.geometry.cutting import MIN_RADIUS_PX, cut_eye
from gazegraph.messages.base import Status
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.people import Person


def eye_crops(
    pixels: Pixels, info: CameraInfo, person: Person, limbus_radius: float | None = None
) -> list[tuple[EyeCamera, Pixels]]:
    """Return the open eyes whose limbus is whole and large enough, each centred on its iris."""
    crops, limbus_radius = [], limbus_radius or person.limbus_radius
    for eye in person.eyes:
        radius = info.image_matrix()[0, 0] * limbus_radius / eye.centre[2]
        if eye.status is not Status.VALID or radius < MIN_RADIUS_PX:
            continue
        if cut := cut_eye(pixels, info, np.array([eye.iris_u, eye.iris_v]), radius):
            view = EyeCamera(
                eye.side,
                cut[0],
                depth=eye.centre[2],
                depth_sigma=person.depth_sigma,
                limbus_radius=limbus_radius,
                head_roll=person.head_roll,
            )
            crops.append((view, cut[1]))
    return crops
