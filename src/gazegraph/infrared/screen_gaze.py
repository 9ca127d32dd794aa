"""From an eye's features to gaze on a screen: a point, a ray and how far to trust them."""

import math

import numpy as np

from gazegraph.arrays import angle_between
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.infrared.rival_glints import LIGHTS_WITH_A_SHAPE, RivalGlints
from gazegraph.mapping.files import UNITS, MappingFile
from gazegraph.mapping.polynomial import VectorMapping
from gazegraph.messages.base import Header, Point, Status
from gazegraph.messages.features import EyeFeatures
from gazegraph.messages.gaze import Gaze

_SIGMAS_IN_95 = 2.45
_OFF_SCREEN = 0.25
"""How far beyond the screen's edge a calibration target can believably lie."""
_ERROR_BEYOND_CALIBRATION = 0.15
"""Metres of error for each metre outside the calibrated area."""
_ENOUGH_OUTLINE = 0.75
_UNSEEN_ERROR95 = math.radians(0.4)
"""What one calibration cannot show, chiefly that the pupil's centre moves as it widens."""

_Reading = tuple[tuple[float, float], float]
"""A point on the screen, and the eye's distance over that at calibration."""


class ScreenGaze:
    """A stored mapping on a screen. Refuses one whose unit is unknown or does not fit."""

    def __init__(self, stored: MappingFile, screen: ScreenGeometry, source: object) -> None:
        if stored.unit is None:
            raise InputError(
                f"{source} does not say in which unit its targets were; fit it with --unit, or "
                f"set its 'unit:' to one of {', '.join(UNITS)} (screen is 0 to 1)"
            )
        self.stored, self._screen = stored, screen
        self._rivals = RivalGlints(stored.mapping.light_count)
        extent = screen.size_px if stored.unit == "px" else screen.size * 1000
        extent = np.ones(2) if stored.unit == "screen" else extent
        area = np.divide(stored.area, extent) if stored.area else np.array([[0, 0], [1, 1]])
        if (np.abs(area - 0.5) > 0.5 + _OFF_SCREEN).any() or (area[1] - area[0]).max() < 0.05:
            raise InputError(
                f"{source}: its targets do not fit this screen in the unit {stored.unit}, counted "
                "from the top left; check its unit and the screen file"
            )
        self._extent, self._area, self._size = extent.tolist(), area.tolist(), screen.size.tolist()
        # The error is alike in both directions in metres, though it need not be in the unit.
        sigma = stored.rms_error / math.hypot(*(extent / screen.size))
        self._error95 = _SIGMAS_IN_95 * sigma / screen.distance

    def gaze(self, features: EyeFeatures, row: list[float]) -> Gaze:
        """Return the gaze for valid features, whose pupil and glints are in `row`."""
        screen = self._screen
        header = Header(features.header.stamp, screen.frame_id)
        readings = [self._locate(row)]
        if self.stored.mapping.light_count < LIGHTS_WITH_A_SHAPE:
            readings = self._believable(readings[0], features, row)
        (x, y), distance = readings[0]
        if math.isnan(x):
            return Gaze(header, Status.LOST)
        origin = self._origin(features, distance)
        ray, error95 = screen.ray(x, y, origin), self._error(x, y, features.outline_seen)
        if len(readings) > 1:
            others = np.array([screen.ray(*point, origin) for point, _ in readings[1:]])
            error95 += float(angle_between(others, np.array(ray)).max())
        return Gaze(header, Status.VALID, origin, ray, error95, x, y)

    def _locate(self, row: list[float]) -> _Reading:
        mapping = self.stored.mapping
        if isinstance(mapping, VectorMapping):
            row = mapping.in_light_order(np.array([row]))[0].tolist()
        point, distance = mapping.locate(row)
        return (point.real / self._extent[0], point.imag / self._extent[1]), distance

    def _believable(
        self, best: _Reading, features: EyeFeatures, row: list[float]
    ) -> list[_Reading]:
        """Return the best reading, and then every other that is a look at or near the screen."""
        rows = self._rivals.rows(features.header.stamp, row, features.pupil.r_major)
        others = [self._locate(other) for other in rows]
        near = [r for r in others if all(abs(part - 0.5) < 0.5 + _OFF_SCREEN for part in r[0])]
        return [best, *near]

    def _origin(self, features: EyeFeatures, distance: float) -> Point:
        """A calibrated camera in the screen's frame can follow the eye from its usual place."""
        x, y, z = features.direction
        if features.header.frame_id != self._screen.frame_id or not math.isfinite(x + y + z):
            return self._screen.viewer
        reach = math.hypot(*self._screen.viewer) * distance
        return x * reach, y * reach, z * reach

    def _error(self, x: float, y: float, outline_seen: float) -> float:
        (left, top), (right, bottom) = self._area
        width, height = self._size
        outside = math.hypot(
            max(left - x, x - right, 0) * width, max(top - y, y - bottom, 0) * height
        )
        hidden = _ENOUGH_OUTLINE / outline_seen if 0 < outline_seen < _ENOUGH_OUTLINE else 1
        return math.hypot(
            self._error95 * hidden**3,
            _UNSEEN_ERROR95,
            2 * self.stored.mapping.head_error,
            _ERROR_BEYOND_CALIBRATION * outside / self._screen.distance,
        )
