"""The simulated person's build, and the geometry of one eye."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import nan, radians

import numpy as np

from gazegraph.arrays import Floats, triple
from gazegraph.geometry.vectors import minus, normalised, plus
from gazegraph.messages.base import Side
from gazegraph.sim.space import AHEAD, Frame, direction, hit_sphere, turn

REFRACTIVE_INDEX = 1.376
IRIS_BEHIND_APEX = 0.0036
PIVOT_BEHIND_APEX = 0.0131
_UPPER_LID, _LOWER_LID, _CORNERS_BELOW_PUPIL = -0.0047, 0.0054, 0.0004
_UPPER_LID_FOLLOWS, _LOWER_LID_FOLLOWS = 0.0095, 0.004
_LID_RADIUS, _LID_REACH = 0.0128, 0.0175
_ACROSS_LIDS = np.linspace(-1, 1, 25)
_LID_ARCH = 1 - np.abs(_ACROSS_LIDS) ** 2.2
_CORNERS_SINK = 0.003 * _ACROSS_LIDS**6
"""The corners lie lower and deeper than the lids' arch; gaze networks judge height by them."""
_PUPIL_APPEARS_BEHIND_APEX = 0.0031


@dataclass(frozen=True)
class Anatomy:
    """Metres and degrees. The limbus's sizes are semi-axes; kappa turns the gaze in and up."""

    eye_spacing: float = 0.063
    cornea_radius: float = 0.0078
    limbus_width: float = 0.0059
    limbus_height: float = 0.0056
    kappa_nasal_deg: float = 4.0
    kappa_up_deg: float = 1.0
    iris_colour: tuple[int, int, int] = (30, 44, 66)

    @classmethod
    def drawn(cls, seed: int) -> "Anatomy":
        """Return an adult from the population's ranges; seed 0 is a typical one."""
        if seed == 0:
            return cls()
        uniform = np.random.default_rng(seed).uniform
        height = uniform(0.0053, 0.0059)
        return cls(
            eye_spacing=uniform(0.060, 0.066),
            cornea_radius=uniform(0.0075, 0.0081),
            limbus_width=height * uniform(1.03, 1.08),
            limbus_height=height,
            kappa_nasal_deg=uniform(3, 6),
            kappa_up_deg=uniform(0, 2.5),
            iris_colour=[(30, 44, 66), (44, 72, 88), (98, 86, 70)][seed % 3],
        )

    def limbus_z(self, cosine_squared: Floats | float = 0.5) -> Floats:
        """Return the limbus's z in the eye's frame. Being oval on a sphere, it is not flat."""
        inverse = (
            cosine_squared / self.limbus_width**2 + (1 - cosine_squared) / self.limbus_height**2
        )
        return np.asarray(-np.sqrt(self.cornea_radius**2 - 1 / inverse))


@dataclass(frozen=True, eq=False)
class Eye:
    """An eye at one moment, in the room.

    `frame` has its origin at the cornea's centre of curvature, and its z axis points into the
    eye, against the optical axis. `socket` has the head's axes and the eye's pivot as origin.
    """

    anatomy: Anatomy
    side: Side
    socket: Frame
    frame: Frame
    visual_axis: Floats
    pupil_radius: float
    closure: float

    @classmethod
    def aimed(
        cls,
        anatomy: Anatomy,
        side: Side,
        head: Frame,
        target: Floats,
        pupil_radius: float,
        closure: float,
    ) -> "Eye":
        """Turn the eye by Listing's law until its visual axis meets `target`."""
        outward = 1 if side == Side.LEFT else -1
        arm = PIVOT_BEHIND_APEX - anatomy.cornea_radius
        socket = head.child(Frame(np.array([outward * anatomy.eye_spacing / 2, 0, arm])))
        kappa = direction(-outward * anatomy.kappa_nasal_deg, anatomy.kappa_up_deg)
        primary, goal = turn(kappa, AHEAD), socket.from_parent(target)
        centre = np.zeros(3)
        for _ in range(3):  # the cornea's centre moves as the eye turns
            axes = turn(AHEAD, np.array(normalised(triple(goal - centre)))) @ primary
            centre = -arm * axes[:, 2]
        frame = socket.child(Frame(centre, axes))
        return cls(anatomy, side, socket, frame, frame.axes @ kappa, pupil_radius, closure)

    @property
    def optical_axis(self) -> Floats:
        return -self.frame.axes[:, 2]

    @property
    def iris_z(self) -> float:
        return IRIS_BEHIND_APEX - self.anatomy.cornea_radius

    def limbus(self, count: int = 64) -> Floats:
        """Return points round the limbus, (count, 3)."""
        return self.frame.to_parent(_limbus(self.anatomy, count))

    def apparent_pupil(self) -> Floats:
        """Return roughly where the cornea's refraction makes the pupil's centre seem to lie."""
        behind_apex = _PUPIL_APPEARS_BEHIND_APEX - self.anatomy.cornea_radius
        return np.asarray(self.frame.origin + behind_apex * self.frame.axes[:, 2])

    @cached_property
    def lids(self) -> Floats:
        """The margins of the upper and the lower lid, (2, n, 3), which follow the gaze."""
        drop = float(self.visual_axis @ self.socket.axes[:, 1])
        lower = _LOWER_LID + _LOWER_LID_FOLLOWS * drop
        upper = _UPPER_LID + _UPPER_LID_FOLLOWS * drop
        x, y, z = points = np.empty((3, 2, len(_ACROSS_LIDS)))
        x[:] = 0.0135 * _ACROSS_LIDS
        y[0], y[1] = upper + (lower - upper) * self.closure, lower
        y[:] = y * _LID_ARCH + _CORNERS_BELOW_PUPIL * (1 - _LID_ARCH) + _CORNERS_SINK
        z[:] = -_LID_RADIUS * np.sqrt(1 - (x**2 + y**2) / _LID_REACH**2) + _CORNERS_SINK / 2
        return self.socket.to_parent(points.transpose(1, 2, 0))

    def mirror_point(self, source: Floats, observer: Floats) -> Floats:
        """Return the point of the cornea's sphere at which `observer` sees `source`."""
        point = centre = triple(self.frame.origin)
        ends = triple(source), triple(observer)
        for _ in range(3):
            to_source, to_observer = (normalised(minus(end, point)) for end in ends)
            normal = plus(to_source, to_observer)
            point = plus(centre, normalised(normal), self.anatomy.cornea_radius)
        return np.array(point)

    def mirrored(self, sources: Sequence[Floats], observer: Floats) -> Floats:
        """Return the `mirror_point` of each source, (n, 3); NaN where it is beyond the limbus."""
        points = np.array([self.mirror_point(one, observer) for one in sources]).reshape(-1, 3)
        x, y, _ = self.frame.from_parent(points).T
        points[np.hypot(x / self.anatomy.limbus_width, y / self.anatomy.limbus_height) >= 1] = nan
        return points

    def enter(self, origin: Floats, rays: Floats) -> tuple[Floats, Floats]:
        """Follow rays, (3, n), in the eye's frame; return points on the cornea and on the iris."""
        radius = self.anatomy.cornea_radius
        surface = hit_sphere(origin, rays, radius)
        normals = surface / np.sqrt((surface**2).sum(0))
        cosine = -(rays * normals).sum(0)
        inside = np.sqrt(REFRACTIVE_INDEX**2 - 1 + cosine**2)
        bent = rays + (cosine - inside) * normals
        steep = np.maximum(bent[2], 0.3)  # rays far beyond the limbus may never reach the iris
        return surface, surface + bent * ((self.iris_z - surface[2]) / steep)


@cache
def _limbus(anatomy: Anatomy, count: int) -> Floats:
    angles = np.linspace(0, radians(360), count, endpoint=False)
    x, y = anatomy.limbus_width * np.cos(angles), anatomy.limbus_height * np.sin(angles)
    return np.column_stack([x, y, -np.sqrt(anatomy.cornea_radius**2 - x**2 - y**2)])
