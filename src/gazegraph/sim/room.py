"""What the simulated person sees: a partner, a robot, toys and a window on a dome, and lamps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.sim.face import Colour, Features, Portrait, draw_portrait, fixed_point
from gazegraph.sim.person import chance
from gazegraph.sim.settings import Simulation
from gazegraph.sim.space import AHEAD, Frame, direction, hit_sphere, turn

TARGETS = {
    "partner_face": direction(0, 5),
    "robot_eyes": direction(21, 1),
    "ball": direction(-22, -6),
    "blocks": direction(9, -9),
}
"""Unit vectors from the resting eyes."""
DISTANCE = 0.6
_PARTNER = Features(skin=(165, 195, 240), shirt=(70, 120, 70), nose_tip=42, mouth=68, brow=-20)
_SIZE = 1024
_SCALE = 330.0  # pixels of the picture for the tangent of half the angle from ahead
_PAINTED_BRIGHTNESS = 0.4
"""A cornea returns 2.5 % of the light, so the scene is lit five times as well as the eye."""


@dataclass(frozen=True)
class Lamp:
    """A small bright light, by its angles from the resting eyes (to their left, and up)."""

    azimuth_deg: float
    elevation_deg: float
    distance: float = 2.0

    @cached_property
    def position(self) -> Floats:
        return self.distance * direction(self.azimuth_deg, self.elevation_deg)


def lamps_at(degrees: Sequence[float]) -> list[Lamp]:
    """Return a lamp for each azimuth and elevation in a flat list."""
    return list(map(Lamp, degrees[::2], degrees[1::2]))


USUAL_LAMPS = lamps_at(Simulation.lamps_deg)


def sight_in_turn(places: Sequence[Floats], seed: int, look: int) -> Floats:
    """Return a look's target. Each one has its turn before any comes again."""
    cycle, turn_in_cycle = divmod(look, len(places))
    return places[_order(seed, cycle, len(places))[turn_in_cycle]]


@lru_cache(maxsize=16)
def _order(seed: int, cycle: int, count: int) -> list[int]:
    return list(chance(seed, cycle).permutation(count))


class Room:
    """A dome of radius `distance` round the resting eyes, so each eye has its own parallax.

    Assign to `lamps` at any time, to move them or switch them off.
    """

    def __init__(
        self,
        distance: float = DISTANCE,
        partner: Portrait | None = None,
        lamps: Sequence[Lamp] = (),
    ) -> None:
        self.distance, self.lamps = distance, lamps
        self._partner = partner

    def locate(self, origins: Floats, rays: Floats) -> Floats:
        """Return the pixels of `picture`, (2, n), that unit rays, (3, n), end on."""
        return _to_picture(hit_sphere(origins, rays, self.distance, far=True))

    @cached_property
    def picture(self) -> Pixels:
        """The dome in stereographic projection, as dim as a cornea mirrors it."""
        picture = np.full((_SIZE, _SIZE, 3), (74, 80, 82), np.uint8)
        _panel(picture, (-58, -30), (8, 36), (40, 40, 40))  # the window
        for left in (-57, -43.3):
            for bottom in (9, 22.7):
                _panel(picture, (left, left + 12.3), (bottom, bottom + 12.3), (255, 240, 220))
        _panel(picture, (38, 54), (-13, 30), (50, 66, 58))  # the door
        self._paint_partner(picture)
        _panel(picture, (-85, 85), (-70, -13), (52, 74, 100))  # the table
        _panel(picture, (16, 26), (-14, -5), (150, 150, 150))  # the robot
        _panel(picture, (15, 27), (-4, 6), (225, 225, 220))
        _panel(picture, (15.8, 26.2), (-3.2, 5.2), (30, 26, 22))
        for azimuth in (18.6, 23.4):
            _disc(picture, direction(azimuth, 1), 1.5, (255, 230, 60))
        _disc(picture, TARGETS["ball"], 4.2, (40, 40, 255))
        _panel(picture, (5, 9), (-13, -9), (60, 210, 60))
        _panel(picture, (9, 13), (-13, -9), (255, 130, 40))
        _panel(picture, (7, 11), (-9, -5), (40, 225, 245))
        # A pixel of the narrow camera covers about two of these.
        smooth = cv2.GaussianBlur(picture, (0, 0), 0.7)
        return np.asarray(cv2.convertScaleAbs(smooth, alpha=_PAINTED_BRIGHTNESS), np.uint8)

    def _paint_partner(self, picture: Pixels) -> None:
        partner = self._partner or draw_portrait(0.8, features=_PARTNER, whole=True)
        pixels_per_metre = _SCALE / 2 / self.distance
        partner = partner.resized(min(1.5 * pixels_per_metre * partner.to_metres[0, 0], 1))
        card = Frame(self.distance * TARGETS["partner_face"], turn(AHEAD, TARGETS["partner_face"]))
        half = _SIZE // 5
        middle = picture[
            _SIZE // 2 - half : _SIZE // 2 + half, _SIZE // 2 - half : _SIZE // 2 + half
        ]
        y, x = (np.mgrid[-half:half, -half:half] + 0.5) / _SCALE
        rays = np.dstack([2 * x, 2 * y, x**2 + y**2 - 1]) @ card.axes
        # They face the person, and look at the middle of their face a little below the eyes.
        metres = rays / rays[..., 2:] * (self.distance, -self.distance, 1) + (0, 0.015, 0)
        where = (metres @ np.linalg.inv(partner.to_metres).T)[..., :2].astype(np.float32)
        seen = cv2.remap(partner.pixels, where, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
        cover = seen[..., 3:] / 255
        middle[:] = cover * seen[..., :3] + (1 - cover) * middle


def _to_picture(points: Floats) -> Floats:
    length = np.sqrt((points**2).sum(0))
    return np.asarray(
        points[:2] * (_SCALE / np.maximum(length - points[2], 1e-3)) + _SIZE / 2 - 0.5
    )


def _fill(picture: Pixels, outline: Floats, colour: Colour) -> None:
    polygons, shift = fixed_point(_to_picture(outline.T).T[None])
    cv2.fillPoly(picture, polygons, colour, cv2.LINE_AA, shift)


def _panel(
    picture: Pixels, azimuths: tuple[float, float], elevations: tuple[float, float], colour: Colour
) -> None:
    bottom = [direction(azimuth, elevations[0]) for azimuth in np.linspace(*azimuths, 16)]
    top = [direction(azimuth, elevations[1]) for azimuth in np.linspace(*azimuths, 16)]
    _fill(picture, np.array(bottom + top[::-1]), colour)


def _disc(picture: Pixels, middle: Floats, radius_deg: float, colour: Colour) -> None:
    angles = np.linspace(0, 2 * np.pi, 32)
    rim = [direction(radius_deg * np.cos(angle), radius_deg * np.sin(angle)) for angle in angles]
    _fill(picture, np.array(rim) @ turn(AHEAD, middle).T, colour)
