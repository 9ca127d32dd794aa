"""The simulated people before their cameras, and the truth about their gaze."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import nan, radians, sin, tau

import numpy as np

from gazegraph.arrays import Floats, triple, unit
from gazegraph.geometry.screen import ScreenGeometry, read_screen
from gazegraph.geometry.vectors import from_axes
from gazegraph.messages.attention import Transform, TransformStamped
from gazegraph.messages.base import SECOND, Header, Side, Status
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.paths import share_directory
from gazegraph.rig.cameras import Camera, Rig
from gazegraph.sim.anatomy import Anatomy, Eye
from gazegraph.sim.face import FEATURES
from gazegraph.sim.person import HIDING_CLOSURE, USUAL_SWAY, Moment, Person, chance
from gazegraph.sim.render import CloseUp
from gazegraph.sim.room import DISTANCE, TARGETS, Room, lamps_at, sight_in_turn
from gazegraph.sim.settings import Simulation
from gazegraph.sim.space import AHEAD, Frame, Viewpoint, facing_person, rotation, turn

INFRARED_CAMERA = Camera("narrow_optical_frame", 640, 480, 8000)
LIGHTS = np.array([(-0.025, -0.04), (1.025, -0.04), (1.025, 1.04), (-0.025, 1.04)])
"""The infrared lights, in the screen's plane and from 0 to 1 across it."""
SIGHTS = {
    "camera": (0.0, 0.0, 0.0),
    "ball": (-0.3, 0.0, 0.0),
    "blocks": (0.3, 0.0, 0.0),
}
"""What the people at an ordinary camera look at, in its frame while it has not panned."""
ROOM_FRAME = "sim_room"
"""The cameras' frame while they have not panned."""
_SEATS = (-0.07, -0.05, 1.0), (0.42, -0.1, 1.45), (-0.62, -0.1, 1.65)
"""In the camera's frame, for a first person at 1 m."""
_PAN_PERIOD = 8 * SECOND
_NEAREST_STIMULUS = 0.1


@dataclass(frozen=True, eq=False)
class Scene:
    """`frame` is the gaze's frame in the room, and `sides` are the eyes that the rig tracks."""

    person: Person
    frame: Frame
    frame_id: str
    screen: ScreenGeometry
    sides: tuple[Side, ...]
    room: Room = field(default_factory=Room)
    infrared_lights: Sequence[Floats] = ()
    others: Sequence[Person] = ()
    pan_deg: float = 0.0

    @classmethod
    def named(cls, name: str, rig: Rig, given: Simulation) -> "Scene":
        """Return the scene of a source: ``sim``, ``sim_people`` or ``sim_infrared``."""
        sway = given.sway, given.sway_depth
        if name == "sim_infrared":
            return cls.infrared(given.seed, sway)
        if name == "sim_people":
            scene = cls.ordinary(rig, given.seed, sway, given.people, given.distance)
        else:
            scene = cls.corneal(rig, given.seed, sway)
        return replace(scene, room=Room(lamps=lamps_at(given.lamps_deg)), pan_deg=given.pan_deg)

    @classmethod
    def ordinary(
        cls,
        rig: Rig,
        seed: int = 0,
        sway: tuple[float, float] = USUAL_SWAY,
        people: int = 1,
        distance: float = Simulation.distance,
    ) -> "Scene":
        """People face a level camera, and look at it and at the toys beside it."""
        frame = Frame(-distance * np.array(_SEATS[0]))
        sights = list(frame.to_parent(np.array(list(SIGHTS.values()))))
        seated = []
        for own_seed, place in enumerate(
            frame.to_parent(distance * np.array(_SEATS[:people])), seed
        ):
            seat = Frame(place, turn(AHEAD, unit(frame.origin - place)))
            looks, features = (
                partial(sight_in_turn, sights, own_seed),
                FEATURES[own_seed % len(FEATURES)],
            )
            seated.append(Person(own_seed, looks, sway, seat, features))
        return cls(
            seated[0], frame, rig.wide.frame_id, _screen("camera"), tuple(Side), others=seated[1:]
        )

    @classmethod
    def corneal(
        cls,
        rig: Rig,
        seed: int = 0,
        sway: tuple[float, float] = USUAL_SWAY,
        below_deg: float = 20.0,
        beside_deg: float = 0.0,
        room: Room | None = None,
    ) -> "Scene":
        """The person sits on the first narrow camera's axis, and looks round the room."""
        eyes = rig.narrow[0].to_wide(np.array([0, 0, rig.subject_distance]))
        frame = facing_person(triple(eyes), below_deg, beside_deg)
        sights = [DISTANCE * sight for sight in TARGETS.values()]
        person = Person(seed, partial(sight_in_turn, sights, seed), sway)
        return cls(
            person, frame, rig.wide.frame_id, _screen("corneal"), tuple(Side), room or Room()
        )

    @classmethod
    def infrared(cls, seed: int = 0, sway: tuple[float, float] = USUAL_SWAY) -> "Scene":
        """The right eye lies on the camera's axis, and looks about the screen."""
        screen = _screen("infrared")
        frame = facing_person((Anatomy.drawn(seed).eye_spacing / 2, 0, screen.viewer[2]))

        def sight(look: int) -> Floats:
            return frame.to_parent(screen.positions(chance(seed, look).uniform(0.1, 0.9, 2)))

        person = Person(seed, sight, sway)
        lights = list(frame.to_parent(screen.positions(LIGHTS)))
        return cls(person, frame, screen.frame_id, screen, (Side.RIGHT,), infrared_lights=lights)

    @property
    def people(self) -> list[Person]:
        return [self.person, *self.others]

    def close_up(self) -> CloseUp:
        return CloseUp(
            self.person, None if self.infrared_lights else self.room, self.infrared_lights
        )

    def at(self, stamp: int) -> "Scene":
        """Return the scene with its cameras panned as they then are."""
        if not self.pan_deg:
            return self
        return replace(self, frame=self.frame.child(Frame(axes=self._panned(stamp))), pan_deg=0.0)

    def room_pose(self, stamp: int) -> TransformStamped:
        """Return what a robot's TF would say of `ROOM_FRAME`."""
        pose = Transform(rotation=from_axes(*map(triple, self._panned(stamp))))
        return TransformStamped(Header(stamp, self.frame_id), ROOM_FRAME, pose)

    def _panned(self, stamp: int) -> Floats:
        angle = radians(self.pan_deg) * sin(tau * (stamp % _PAN_PERIOD) / _PAN_PERIOD)
        return rotation(np.array([0, angle, 0]))

    def viewpoint(self, camera: Camera) -> Viewpoint:
        frame = self.frame.child(Frame(np.array(camera.position), camera.axes))
        return Viewpoint(frame, camera.camera_info().image_matrix(), (camera.width, camera.height))

    def on_screen(self, x: float, y: float) -> Floats:
        """Return a point of the screen in the room."""
        return self.frame.to_parent(self.screen.positions(np.array([x, y])))

    def notice(self, marker: Marker) -> None:
        """Let the person look at a stimulus for as long as it is on, if it is before them."""
        if marker.kind not in (MarkerKind.STIMULUS_ON, MarkerKind.STIMULUS_OFF):
            return
        places = []
        if marker.header.frame_id == self.frame_id:
            places.append(self.frame.to_parent(np.array(marker.position)))
        if marker.screen_x or marker.screen_y:
            places.append(self.on_screen(marker.screen_x, marker.screen_y))
        visible = (p for p in places if np.isfinite(p).all() and p @ AHEAD > _NEAREST_STIMULUS)
        point = next(visible, None) if marker.kind == MarkerKind.STIMULUS_ON else None
        self.person.show(marker.header.stamp, point)

    def truth(self, moment: Moment, stamp: int, camera: Viewpoint) -> Gaze:
        """Return the true gaze, with reflections in pixels of `camera`."""
        header = Header(stamp, self.frame_id)
        if moment.closure >= HIDING_CLOSURE:
            return Gaze(header, Status.BLINK)
        eyes = [self.eye_truth(moment.eyes[side], moment.target, camera) for side in self.sides]
        middle = np.mean([eye.origin for eye in eyes], axis=0)
        origin, ray = triple(middle), triple(unit(self.frame.from_parent(moment.target) - middle))
        point = self.screen.hit(ray, origin) if len(eyes) == 1 else (nan, nan)
        reflection = eyes[0].reflection_u, eyes[0].reflection_v
        return Gaze(header, Status.VALID, origin, ray, 0.0, *point, *reflection, eyes)

    def eye_truth(self, eye: Eye, target: Floats, camera: Viewpoint) -> EyeGaze:
        u, v = camera.project(eye.mirror_point(target, camera.frame.origin)).tolist()
        return EyeGaze(
            eye.side,
            Status.VALID,
            triple(self.frame.from_parent(eye.frame.origin)),
            triple(eye.visual_axis @ self.frame.axes),
            triple(eye.optical_axis @ self.frame.axes),
            reflection_u=u,
            reflection_v=v,
            pupil_diameter=2 * float(eye.pupil_radius),
        )


def _screen(rig: str) -> ScreenGeometry:
    return read_screen(share_directory() / "config" / "sim" / f"{rig}_screen.yaml")
