"""The simulated person before a corneal or an infrared rig, and the truth about their gaze."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import nan

import numpy as np

from gazegraph.arrays import Floats, triple, unit
from gazegraph.geometry.screen import ScreenGeometry, read_screen
from gazegraph.messages.base import Header, Side, Status
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.paths import share_directory
from gazegraph.rig.cameras import Camera, Rig
from gazegraph.sim.anatomy import Anatomy, Eye
from gazegraph.sim.person import HIDING_CLOSURE, USUAL_SWAY, Moment, Person, chance
from gazegraph.sim.render import CloseUp
from gazegraph.sim.room import Room, named_sight
from gazegraph.sim.space import AHEAD, Frame, Viewpoint, facing_person

INFRARED_CAMERA = Camera("narrow_optical_frame", 640, 480, 8000)
LIGHTS = np.array([(-0.025, -0.04), (1.025, -0.04), (1.025, 1.04), (-0.025, 1.04)])
"""The infrared lights, in the screen's plane and from 0 to 1 across it."""
_NEAREST_STIMULUS = 0.1


@dataclass(frozen=True, eq=False)
class Scene:
    """`frame` is the gaze's frame in the room, and `sides` are the eyes that the rig tracks."""

    person: Person
    frame: Frame
    frame_id: str
    screen: ScreenGeometry
    sides: tuple[Side, ...]
    close_up: Callable[[], CloseUp]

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
        person = Person(seed, partial(named_sight, seed), sway)
        close_up = partial(CloseUp, person.anatomy, room or Room())
        return cls(person, frame, rig.wide.frame_id, _screen("corneal"), tuple(Side), close_up)

    @classmethod
    def infrared(cls, seed: int = 0, sway: tuple[float, float] = USUAL_SWAY) -> "Scene":
        """The right eye lies on the camera's axis, and looks about the screen."""
        screen = _screen("infrared")
        frame = facing_person((Anatomy.drawn(seed).eye_spacing / 2, 0, screen.viewer[2]))

        def sight(look: int) -> Floats:
            return frame.to_parent(screen.positions(chance(seed, look).uniform(0.1, 0.9, 2)))

        person = Person(seed, sight, sway)
        lights = list(frame.to_parent(screen.positions(LIGHTS)))
        close_up = partial(CloseUp, person.anatomy, lights=lights)
        return cls(person, frame, screen.frame_id, screen, (Side.RIGHT,), close_up)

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
