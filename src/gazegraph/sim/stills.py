"""Single pictures of an eye or of people, with their truth: for tests and benchmarks."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats, Pixels
from gazegraph.messages.base import SECOND, Side, Vector
from gazegraph.messages.camera import CameraInfo, RegionOfInterest
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.rig.cameras import Camera
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.anatomy import Eye
from gazegraph.sim.render import SHARP, CloseUp
from gazegraph.sim.room import DISTANCE, TARGETS, USUAL_LAMPS, Room
from gazegraph.sim.scene import INFRARED_CAMERA, Scene
from gazegraph.sim.space import Viewpoint
from gazegraph.sim.wide_view import WideView

_WIDTH, _HEIGHT = 448, 320


@dataclass(frozen=True)
class EyeStill:
    """In the narrow camera's frame. `depth` is the limbus's, and `limbus` is in the crop's pixels.

    The reflection in `truth` is in pixels of the full image, as in every message.
    """

    pixels: Pixels
    camera_info: CameraInfo
    depth: float
    truth: EyeGaze
    target: Floats
    limbus: Floats


@dataclass(frozen=True)
class InfraredStill:
    """`pupil` is the centre of the pupil's outline. A glint that cannot be seen is NaN."""

    pixels: Pixels
    pupil: Floats
    glints: Floats
    truth: Gaze


@dataclass(frozen=True)
class PeopleStill:
    """An ordinary camera's picture, its depth in millimetres, and each person's true gaze."""

    pixels: Pixels
    depth: NDArray[np.uint16] | None
    camera_info: CameraInfo
    truths: list[Gaze]


def people_still(
    seconds: float = 0.0,
    people: int = 1,
    seed: int = 0,
    distance: float = 0.6,
    pan_deg: float = 0.0,
) -> PeopleStill:
    """Render a moment of up to three people, who blink and look at the camera and round it.

    >>> still = people_still(seconds=2, people=2)
    >>> still.pixels.shape, len(still.truths)
    ((480, 640, 3), 2)
    """
    scene, picture, camera = _ordinary(people, seed, distance)
    stamp = round(seconds * SECOND)
    scene = replace(scene, pan_deg=pan_deg).at(stamp)
    view, moments = scene.viewpoint(camera), [person.at(stamp) for person in scene.people]
    truths = [scene.truth(moment, stamp, view) for moment in moments]
    return PeopleStill(
        *picture.render(view, moments, stamp, USUAL_LAMPS), camera.camera_info(stamp), truths
    )


def eye_still(
    target: str | Vector | Floats = "partner_face",
    side: Side = Side.RIGHT,
    seed: int = 0,
    seconds: float = 0.0,
    below_deg: float = 20.0,
    beside_deg: float = 0.0,
    closure: float = 0.0,
    blur: float = SHARP,
    room: Room | None = None,
    distance: float = 0.5,
) -> EyeStill:
    """Render a look at a named target or a point. `seconds` picks the head's sway and the noise."""
    scene, close_up, view, info = _corneal(seed, below_deg, beside_deg, room, distance)
    if isinstance(target, str):
        point = (room.distance if room else DISTANCE) * TARGETS[target]
    else:
        point = view.frame.to_parent(np.array(target))
    stamp = round(seconds * SECOND)
    moment = scene.person.posed(stamp, point, closure)
    eye = moment.eyes[side]
    middle = eye.limbus().mean(0)
    x, y = np.maximum(view.project(middle) - (_WIDTH / 2, _HEIGHT / 2), 0).astype(int).tolist()
    crop = view.window(x, y, _WIDTH, _HEIGHT)
    return EyeStill(
        close_up.render(crop, moment, stamp, blur),
        replace(info, roi=RegionOfInterest(x, y, _HEIGHT, _WIDTH)),
        view.depth(middle),
        scene.eye_truth(eye, point, view),
        view.frame.from_parent(point),
        crop.project(eye.limbus()),
    )


def infrared_still(
    screen_x: float, screen_y: float, seed: int = 0, seconds: float = 0.0, closure: float = 0.0
) -> InfraredStill:
    """Render a look at a point of the screen."""
    scene, close_up = _infrared(seed)
    view, stamp = scene.viewpoint(INFRARED_CAMERA), round(seconds * SECOND)
    moment = scene.person.posed(stamp, scene.on_screen(screen_x, screen_y), closure)
    eye = moment.eyes[Side.RIGHT]
    return InfraredStill(
        close_up.render(view, moment, stamp),
        _pupil_centre(view, eye),
        close_up.eyes.glints(view, eye),
        scene.truth(moment, stamp, view),
    )


def _pupil_centre(view: Viewpoint, eye: Eye) -> Floats:
    """Find the pixels whose refracted rays end on the pupil's rim, and fit an ellipse to them."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    rim = eye.pupil_radius * np.array([np.cos(angles), np.sin(angles)])
    origin = eye.frame.from_parent(view.frame.origin)[:, None]
    aims = np.vstack([rim, np.full(len(angles), eye.iris_z)])
    for _ in range(12):
        rays = (aims - origin) / np.linalg.norm(aims - origin, axis=0)
        aims[:2] += rim - eye.enter(origin, rays)[1][:2]
    outline = view.project(eye.frame.to_parent(aims.T))
    return np.array(cv2.fitEllipse(outline.astype(np.float32))[0])


@lru_cache(maxsize=8)
def _corneal(
    seed: int, below_deg: float, beside_deg: float, room: Room | None, distance: float
) -> tuple[Scene, CloseUp, Viewpoint, CameraInfo]:
    rig = replace(load_rig(), subject_distance=distance)
    scene = Scene.corneal(rig, seed, below_deg=below_deg, beside_deg=beside_deg, room=room)
    view = scene.viewpoint(rig.narrow[0])
    return replace(scene, frame=view.frame), scene.close_up(), view, rig.narrow[0].camera_info()


@lru_cache(maxsize=8)
def _ordinary(people: int, seed: int, distance: float) -> tuple[Scene, WideView, Camera]:
    rig = load_rig()
    scene = Scene.ordinary(rig, seed, people=people, distance=distance)
    return scene, WideView(scene.people, scene.viewpoint(rig.wide)), rig.wide


@lru_cache(maxsize=8)
def _infrared(seed: int) -> tuple[Scene, CloseUp]:
    scene = Scene.infrared(seed)
    return scene, scene.close_up()
