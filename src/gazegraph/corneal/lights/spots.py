"""Where a light shows against the iris.

A light shows where the cornea's normal halves the angle between it and the camera, whichever way
the eye is turned. The limbus lies in front of the cornea's centre, so it moves against the spot by
that lever times the sine of the eye's turn. Places are counted in levers, which makes them angles.
"""

import math
from functools import lru_cache

import numpy as np

from gazegraph.arrays import Floats, unit
from gazegraph.corneal.anatomy import MILLIMETRE, Traits, population, towards_nose
from gazegraph.corneal.highlights import OUTERMOST
from gazegraph.corneal.sightline import aimed_along, rotation_matrix
from gazegraph.geometry.projection import rays
from gazegraph.messages.attention import Transform
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.limbus import EyeLimbus

_HALF_EYE_SPACING = 0.03
_TO_CAMERA = np.array([0.0, 0.0, -1.0])


@lru_cache
def usual_eye(limbus_radius: float) -> tuple[float, float, float, float]:
    """Return the lever and the cornea's radius in metres, and kappa nasal and up in radians."""
    traits = Traits(*population(limbus_radius).mean)
    radius = float(traits.cornea_radius_mm)
    lever = radius - float(traits.cap()[0])
    kappa = math.radians(traits.kappa_nasal_deg), math.radians(traits.kappa_up_deg)
    return lever * MILLIMETRE, radius * MILLIMETRE, *kappa


def usual_kappa(view: EyeCamera) -> Floats:
    """Return the angles from an average eye's optical axis to its visual axis."""
    *_, nasal, up = usual_eye(view.limbus_radius)
    turned = complex(towards_nose(view.side) * nasal, -up) * np.exp(1j * view.head_roll)
    return np.array([turned.real, turned.imag])


def limbus_from_camera(limbus: EyeLimbus) -> Floats:
    """Return the way from its camera to a limbus's centre, in the message's frame."""
    view, centre = limbus.view, np.array([[limbus.ellipse.cx, limbus.ellipse.cy]])
    point = rays(view.camera_info, centre)[0] * view.depth
    return np.asarray(rotation_matrix(view.camera_pose.orientation) @ point)


class Spots:
    """One eye's highlights, as a camera that aims at the eye sees them."""

    def __init__(self, limbus: EyeLimbus, room_pose: Transform) -> None:
        view, highlights = limbus.view, limbus.highlights.reshape(-1, 3).astype(float)
        lever, radius, *_ = usual_eye(view.limbus_radius)
        way, from_room = limbus_from_camera(limbus), rotation_matrix(room_pose.rotation)
        to_frame = aimed_along(*way.tolist())
        from_picture = (rotation_matrix(view.camera_pose.orientation).T @ to_frame)[:2, :2]
        self.side, self.kappa = view.side, usual_kappa(view)
        self.places = highlights[:, :2] @ from_picture * (view.limbus_radius / lever)
        self.strengths = highlights[:, 2]
        self.reach = OUTERMOST * view.limbus_radius / lever
        """No highlight is sought farther from the limbus's centre."""
        self.seat = (way + view.camera_pose.position - room_pose.translation) @ from_room
        """Where the eye is in the room."""
        self.distance = math.hypot(*way.tolist())
        self.convergence = towards_nose(view.side) * _HALF_EYE_SPACING / self.distance
        """The eye's turn across when both look at the camera."""
        self._to_room, self._radius = from_room.T @ to_frame, radius / lever

    def tilt_for(self, angles: Floats) -> Floats:
        """Return the sines of the optical axis of an eye that looks this way."""
        across, down = (angles - self.kappa).tolist()
        return np.array([math.sin(across) * math.cos(down), math.sin(down)])

    def places_of(self, lights: Floats) -> Floats:
        """Return where (n, 3) points of the room show, counted from the cornea's centre."""
        normals = unit(unit(lights - self.seat) @ self._to_room + _TO_CAMERA)
        return np.asarray(self._radius * normals[:, :2])

    def directions_of(self, places: Floats) -> Floats:
        """Undo `places_of`, but for the distance."""
        flat = places / self._radius
        facing = np.sqrt(np.maximum(1 - (flat**2).sum(axis=1, keepdims=True), 0))
        normals = unit(np.hstack([flat, -facing]))
        return np.asarray((2 * facing * normals - _TO_CAMERA) @ self._to_room.T)

    def towards_camera(self) -> Floats:
        return np.asarray(self._to_room @ _TO_CAMERA)
