"""How far each cue errs on real people. ``fitting/gaze_errors.py`` fits these figures again.

Pairs are standard deviations across, then up and down, in radians.
"""

import math
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.people import Method


class AppearanceErrors(NamedTuple):
    """Of one way to read a face."""

    personal: Floats
    """(2, 4): between people, of the offset, and of its change with the gaze along that axis, the
    gaze along the other axis, and the head's turn along that axis."""
    noise: Floats
    """Between one person's looks, with the head facing the camera."""
    noise_per_turn: Floats
    """What each radian of the head's turn adds."""


def _errors(
    offset: list[float], slopes: list[list[float]], *noises: list[float]
) -> AppearanceErrors:
    personal = np.column_stack([np.radians(offset), slopes])
    return AppearanceErrors(personal, np.radians(noises[0]), np.array(noises[1]))


APPEARANCE = {
    Method.NETWORK: _errors(
        [2.3, 3.2], [[0.1, 0.04, 0.08], [0.15, 0.04, 0.08]], [1.1, 1.4], [0.09, 0.08]
    ),
    Method.LANDMARKS: _errors(
        [2.5, 4.0], [[0.15, 0.05, 0.1], [0.3, 0.05, 0.1]], [2.0, 3.5], [0.12, 0.1]
    ),
}
HEAD_ALONE = np.radians([17.0, 9.0])
ROOM_APPEARANCE = np.radians([1.0, 2.0])
"""The part of the appearance's offset that all people in one room share."""
LIGHTS_PERSONAL = np.radians([0.8, 1.6])
LIGHTS_NOISE = np.radians([0.8, 1.3])
SMALL_IRIS_SHAPE = math.radians(10)
ERROR95_IN_RMS = 1.85
"""A round normal error has 1.73, and a flat one 1.96."""

LIGHTS_FROM_PX = 13
"""The iris's radius from which highlights are sought."""
SHAPE_FROM_PX, LARGEST_MEASURED_PX, LARGE_IRIS_PX = 25, 37, 55
"""Below the first the shape tells nothing. Real irises were measured up to the second. From the
third on, the shape has the error that it shows on renders."""
_SHARP_SPACING_PX = 60
_IRIS_IN_SPACINGS = 0.092
_MEAN_IN_RMS = math.sqrt(math.pi) / 2


def coarseness(eye_spacing_px: float) -> float:
    """Return how many times the appearance's noise grows on a face this small."""
    return max(_SHARP_SPACING_PX / eye_spacing_px, 1.0)


def shape_doubt(iris_radius_px: float) -> float:
    """Return what real outlines add to the shape's error, along each axis."""
    sizes = LARGEST_MEASURED_PX, LARGE_IRIS_PX
    return float(np.interp(iris_radius_px, sizes, (SMALL_IRIS_SHAPE, 0)))


def error95_of(variances: Floats) -> float:
    return ERROR95_IN_RMS * math.sqrt(variances.sum())


def expected_error(iris_radius_px: float, calibrated: bool = False, lights: bool = False) -> float:
    """Return the mean error in radians to expect on real people who face the camera.

    `calibrated` is by five looks. `lights` means a steady lamp, in a room where someone has
    calibrated. The shape of large irises is not counted, as it has not been measured on people.

    >>> round(math.degrees(expected_error(20, lights=True)))
    2
    """
    errors = APPEARANCE[Method.NETWORK]
    left_by_looks = 1 + 2 / 5
    noise = (errors.noise * coarseness(iris_radius_px / _IRIS_IN_SPACINGS)) ** 2
    bias = errors.personal[:, 0] ** 2 + ROOM_APPEARANCE**2
    variance = noise * left_by_looks if calibrated else noise + bias
    if lights and iris_radius_px >= LIGHTS_FROM_PX:
        mirrored = LIGHTS_NOISE**2 * (left_by_looks if calibrated else 1)
        variance = 1 / (1 / variance + 1 / (mirrored + (0 if calibrated else LIGHTS_PERSONAL**2)))
    return _MEAN_IN_RMS * math.sqrt(variance.sum())
