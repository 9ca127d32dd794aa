"""Simulated people before an ordinary camera, as measured: exact mirror geometry, plus errors."""

from dataclasses import dataclass, field, replace

import numpy as np

from gazegraph.arrays import triple, unit
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.reflection import reflection_point
from gazegraph.geometry.projection import pinhole, project
from gazegraph.messages.base import SECOND, Header, Pose, Side, Status
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.limbus import Ellipse, EyeLimbus, Limbus
from gazegraph.messages.people import Method, People, Person

FRAME = SECOND // 30
INFO = pinhole(Header(), (1920, 1080), (2200, 2200, 960, 540))
LAMP, WINDOW = (0.5, -0.4, -1.0), (-0.9, -0.2, -0.9)
LOOKS = (0, 0), (-15, -10), (15, 10), (15, -10), (-15, 10), (8, 3), (-6, -7), (3, 9), (-11, 2)
_LIMBUS, _CORNEA, _LEVER = 0.0058, 0.0078, 0.0054


def towards(right_deg, up_deg):
    right, up = np.radians([right_deg, up_deg])
    return np.array([np.sin(right) * np.cos(up), -np.sin(up), -np.cos(right) * np.cos(up)])


@dataclass
class Sitter:
    """Their appearance is off by `bias` degrees right and up, by a gain, and by head turns."""

    id: int = 1
    seat: tuple = (0.0, 0.0, 0.7)
    bias: tuple = (2.0, -4.0)
    kappa: tuple = (5.5, 2.0)
    lights: tuple = (LAMP, WINDOW)
    glare: bool = False
    yaw_deg: float = 0.0
    left_turned_deg: float = 0.0
    camera: np.ndarray = field(default_factory=lambda: np.eye(3))
    """Turns the room's points into the camera's frame."""

    def __post_init__(self):
        self._random = np.random.default_rng(self.id)

    def target(self, look):
        return self.camera @ (self.seat + 0.8 * towards(*look))

    def truth(self, look):
        return self.camera @ towards(*look)

    def glimpse(self, look, frame=None):
        """Return a still, or a frame of a video."""
        header, seat = Header(SECOND + FRAME * (frame or 0), "camera"), self.camera @ self.seat
        read = (
            0.88 * np.array(look) + self.bias + (0.05 * self.yaw_deg + self.left_turned_deg / 2, 0)
        )
        direction = self.truth(read + self._random.normal(0, 0.7, 2))
        person = Person(self.id, Status.VALID, head=Pose(triple(seat)), eye_spacing=190.0)
        person.head_yaw, person.head_pitch = np.radians(self.yaw_deg), 0.0
        person.method, person.direction = Method.NETWORK, triple(direction)
        limbi = [self._limbus(side, look) for side in Side]
        return Glimpse(header, self.id, person, limbi, in_video=frame is not None)

    def messages(self, look, frame, *others):
        """Return what `face_tracker` and `limbus_tracker` would send with this one as subject."""
        seen = self.glimpse(look, frame)
        people = [seen.person, *(other.glimpse(look, frame).person for other in others)]
        return (
            People(seen.header, Status.VALID, INFO, self.id, people),
            Limbus(seen.header, Status.VALID, seen.limbi, self.id),
        )

    def _limbus(self, side, look):
        look = look[0] + self.left_turned_deg * (side == Side.LEFT), look[1]
        nasal = 1 if side == Side.RIGHT else -1
        middle = self.seat - np.array([nasal * 0.0315, 0, 0])
        visual = unit(self.seat + 0.8 * towards(*look) - middle)
        right, up = np.degrees([np.arctan2(visual[0], -visual[2]), -np.arcsin(visual[1])])
        optical = towards(right - nasal * self.kappa[0], up - self.kappa[1])
        cornea, optical = self.camera @ (middle + _LEVER * optical), self.camera @ optical
        centre = cornea + _LEVER * optical
        ways = [self.camera @ light - cornea for light in self.lights]
        points = [reflection_point(unit(w), cornea, _CORNEA, np.linalg.norm(w)) for w in ways]
        if self.glare:
            points.append(self.camera @ (middle + np.array([0.001, -0.001, -0.012])))
        found, *spots = project(INFO, np.array([centre, *points]))
        found, radius = found + self._random.normal(0, 0.15, 2), INFO.k[0] * _LIMBUS / centre[2]
        highlights = [(*(spot - found) / radius, 0.6) for spot in spots]
        view = EyeCamera(side, INFO, Pose(), centre[2], 0.04, _LIMBUS)
        limbus = EyeLimbus(view, Status.VALID, Ellipse(*found, radius, radius, 0.0))
        return replace(limbus, highlights=np.array(highlights, np.float32).ravel())
