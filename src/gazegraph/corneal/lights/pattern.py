"""Lights that shine together, and where they lie against each other."""

import math
from statistics import harmonic_mean

import numpy as np

from gazegraph.arrays import Floats, unit
from gazegraph.corneal.lights.matching import SAME_SPOT, Light
from gazegraph.corneal.lights.offset import Offset
from gazegraph.corneal.lights.spots import Spots

MOST_LIGHTS = 10
STEADY_SIGHTINGS = 6
_STEADY_SHARE, _GONE_SHARE = 0.5, 0.2
_SHARE_MEMORY, _PLACE_MEMORY = 20, 60
"""In sightings."""
_USUAL_DISTANCE = 2.0
_BESIDE_CAMERA = math.cos(math.radians(30))
"""A light this near the camera in direction may as well stand beside it, as a screen does."""
_NEARNESS_SPREAD = 0.6
"""Of one over a light's distance, as a share of the guess."""
_TURN_PER_LIGHT_ANGLE = 0.73
"""A light that moves by an angle fakes this share of it as a turn of the eye."""


class Pattern:
    """Its lights may all be off in one way; `offset` learns by how much."""

    def __init__(self, lights: list[Light], seat: Floats | None, offset: Offset) -> None:
        self.lights, self.offset = lights, offset
        self.seat = seat
        """From where the lights were first seen."""
        self.use_share = 0.0
        """Of the latest frames that it explained best."""
        self._last_eye: Spots | None = None

    @property
    def steady(self) -> list[Light]:
        return [light for light in self.lights if light.is_steady]

    def parallax(self, seat: Floats, learnt_at: Floats | None) -> float:
        """Return the variance that unknown distances add, for an eye that has moved."""
        guessed = [light.position for light in self.steady if not light.is_measured]
        if not guessed or learnt_at is None:
            return 0.0
        moved, ways = seat - learnt_at, np.array(guessed) - seat
        squares = (ways**2).sum(axis=1)
        turns = (moved @ moved - (ways @ moved) ** 2 / squares) / squares
        return float(turns.mean() / 2 * (_NEARNESS_SPREAD * _TURN_PER_LIGHT_ANGLE) ** 2)

    def learn(self, spots: Spots, tilt: Floats) -> None:
        """Take in the highlights of an eye whose tilt is known: refine, add and drop lights."""
        self._last_eye, unclaimed = spots, np.ones(len(spots.places), bool)
        directions = spots.directions_of(spots.places + tilt)
        if self.seat is None:
            self.seat = spots.seat
        places = spots.places_of(np.reshape([light.position for light in self.lights], (-1, 3)))
        for light, place in zip(self.lights, places - tilt, strict=True):
            apart = np.where(unclaimed, np.hypot(*(spots.places - place).T), np.inf)
            if apart.min() < SAME_SPOT:
                nearest = apart.argmin()
                unclaimed[nearest] = False
                _note_sighting(light, spots.seat, directions[nearest], spots.strengths[nearest])
            elif math.hypot(*place) < spots.reach or not light.is_steady:
                light.seen_share -= light.seen_share * _share_rate(light)
        self.lights = [light for light in self.lights if light.seen_share > _GONE_SHARE]
        for index in np.flatnonzero(unclaimed)[: MOST_LIGHTS - len(self.lights)]:
            is_beside = directions[index] @ spots.towards_camera() > _BESIDE_CAMERA
            distance = harmonic_mean(
                [spots.distance if is_beside else _USUAL_DISTANCE, _USUAL_DISTANCE]
            )
            position = spots.seat + distance * directions[index]
            self.lights.append(Light(position, float(spots.strengths[index]), sightings=1))

    def corrected(self) -> tuple[Floats, Floats]:
        """Return the steady lights' positions with the offset taken out, and what was taken."""
        positions, eye = np.array([light.position for light in self.steady]), self._last_eye
        if eye is None:
            return positions, np.zeros(2)
        offset = self.offset.estimate().lights
        distances = np.linalg.norm(positions - eye.seat, axis=1, keepdims=True)
        return eye.seat + distances * eye.directions_of(eye.places_of(positions) - offset), offset


def _share_rate(light: Light) -> float:
    return 1 / min(light.sightings + 2, _SHARE_MEMORY)


def _note_sighting(light: Light, seat: Floats, direction: Floats, strength: float) -> None:
    light.seen_share += (1 - light.seen_share) * _share_rate(light)
    light.sightings += 1
    rate = 1 / min(light.sightings, _PLACE_MEMORY)
    if not light.is_measured:
        way = light.position - seat
        distance = math.hypot(*way.tolist())
        light.position = seat + distance * unit((1 - rate) * way / distance + rate * direction)
    known = strength if math.isnan(light.strength) else light.strength
    light.strength = float(known + rate * (strength - known))
    light.is_steady |= light.sightings >= STEADY_SIGHTINGS and light.seen_share > _STEADY_SHARE
