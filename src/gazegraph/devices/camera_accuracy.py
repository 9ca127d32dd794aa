"""What accuracy to expect from a camera at a distance."""

from math import degrees, nan, radians, tan
from typing import NamedTuple

from gazegraph.corneal.accuracy import expected_error
from gazegraph.errors import InputError
from gazegraph.faces.finder import LEAST_SPACING_PX
from gazegraph.faces.head import AGES

DISTANCES = 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 2.5


class Expected(NamedTuple):
    """Mean errors on adults: from the face, with a known lamp, and calibrated besides."""

    distance_m: float
    eyes_apart_px: float
    iris_radius_px: float
    face_deg: float = nan
    lights_deg: float = nan
    calibrated_deg: float = nan


def accuracy_of(focal_length_px: float, distance: float) -> Expected:
    """Return what to expect at `distance` metres; the errors are NaN if the eyes are too small."""
    scale, adult = focal_length_px / distance, AGES["adult"]
    apart, iris = scale * adult.eye_spacing, scale * adult.limbus_radius
    if apart < LEAST_SPACING_PX:
        return Expected(distance, apart, iris)
    ways = (False, False), (False, True), (True, True)
    errors = (degrees(expected_error(iris, calibrated, lights)) for calibrated, lights in ways)
    return Expected(distance, apart, iris, *errors)


def accuracy_by_distance(width_px: int, view_deg: float = 60.0) -> list[Expected]:
    """Return what an ordinary camera gives from 0.3 to 2.5 m. `view_deg` is across its width.

    >>> near, *_, far = accuracy_by_distance(1920)
    >>> near.lights_deg < near.face_deg < far.face_deg
    True
    """
    if not (width_px >= 16 and 5 <= view_deg <= 150):
        raise InputError("give a width in pixels, and an angle of view of 5 to 150 degrees")
    focal_length_px = width_px / 2 / tan(radians(view_deg) / 2)
    return [accuracy_of(focal_length_px, distance) for distance in DISTANCES]
