"""How far each cue errs on real people. ``fitting/gaze_errors.py`` writes ``accuracy.json``.

Pairs are across, then up and down. Errors are standard deviations in radians.
"""

import json
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.people import Method

FITTED_FILE = Path(__file__).with_suffix(".json")


class AppearanceErrors(NamedTuple):
    """Of one way to read a face."""

    bias: Floats
    """Of an uncalibrated person's mean."""
    scatter: Floats
    """About that mean, as (2, 3): at rest, for each radian of gaze, and of the head's turn."""
    usual: Floats
    """The mean over people of a calibration's (2, terms) coefficients."""
    personal: Floats
    """Their spread."""
    noise: Floats
    """What a perfect calibration leaves, as (2, 2): at rest, and for each radian of the turn."""


_FITTED = json.loads(FITTED_FILE.read_text())
APPEARANCE = {
    method: AppearanceErrors(**{k: np.array(v) for k, v in _FITTED[method.name.lower()].items()})
    for method in (Method.NETWORK, Method.LANDMARKS)
}
HEAD_ALONE = np.array(_FITTED["head"])
ROOM_APPEARANCE = np.array(_FITTED["room_appearance"])
"""The part of the appearance's bias that all people in one room share."""
LIGHTS_PERSONAL, LIGHTS_NOISE = np.array([_FITTED["lights_personal"], _FITTED["lights_noise"]])
SMALL_IRIS_SHAPE = float(_FITTED["small_iris_shape"])
ERROR95_IN_RMS = float(_FITTED["error95_in_rms"])
"""A round normal error has 1.73, and a flat one 1.96."""

LIGHTS_FROM_PX = 15
"""The iris's radius from which highlights are sought."""
SHAPE_FROM_PX, LARGEST_MEASURED_PX, LARGE_IRIS_PX = 25, 37, 55
"""Below the first the shape tells nothing. Real irises were measured up to the second. From the
third on, the shape has the error that it shows on renders."""
_SHARP_SPACING_PX = 60
_IRIS_IN_SPACINGS = 0.092
_MEANS: dict[str, float] = _FITTED["mean_errors"]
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
    calibrated. What has not been measured on people is not counted: the shape of large irises, and
    the gain from both lights and calibration.

    >>> round(math.degrees(expected_error(20, lights=True)))
    2
    """
    coarse, errors = coarseness(iris_radius_px / _IRIS_IN_SPACINGS), APPEARANCE[Method.NETWORK]
    # Of the error without calibration, only the scatter grows on a small face.
    added = _MEAN_IN_RMS * math.hypot(*errors.scatter[:, 0]) * math.sqrt(coarse**2 - 1)
    usual = _MEANS["calibrated"] * coarse if calibrated else math.hypot(_MEANS["raw"], added)
    return min(usual, _MEANS["lights"]) if lights and iris_radius_px >= LIGHTS_FROM_PX else usual
