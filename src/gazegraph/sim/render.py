"""Close-ups of the simulated person's eyes, as a narrow camera sees them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.sim.anatomy import Eye
from gazegraph.sim.eyeball import EyePainter
from gazegraph.sim.face import FACE_PLANE, draw_portrait
from gazegraph.sim.person import Moment, Person
from gazegraph.sim.room import Room
from gazegraph.sim.sensor import lowered, sensor_noise
from gazegraph.sim.space import Viewpoint

SHARP = 0.7
"""The blur of a lens in focus, as a Gaussian's sigma in pixels."""
_SKIN_STEP = 8
_TILE_MARGIN = 32
_BLUR_SLACK_PX = 0.25
_SLACK_PX = np.repeat([0.5, 1.5, 5.0], [2, 5, 6])[:, None]
"""How far each of `_marks` may stray before an eye is drawn again."""


class CloseUp:
    """What a narrow camera sees: in colour with `room` mirrored, or under infrared `lights`."""

    def __init__(
        self, person: Person, room: Room | None = None, lights: Sequence[Floats] = ()
    ) -> None:
        self.eyes = EyePainter(person.anatomy, room, lights)
        self._portrait = draw_portrait(2, person.anatomy.eye_spacing, person.features)
        conversion = cv2.COLOR_BGRA2BGR if room else cv2.COLOR_BGRA2GRAY
        self._skin = cv2.cvtColor(self._portrait.pixels, conversion)
        self._noise = sensor_noise()
        self._tiles: dict[int, _Tile] = {}

    def render(self, camera: Viewpoint, moment: Moment, stamp: int, blur: float = SHARP) -> Pixels:
        """Return the exact picture."""
        image = self._paint(camera, moment, moment.eyes, blur)
        return image + self._noise.take(image.shape, stamp)

    def film(self, camera: Viewpoint, moment: Moment, stamp: int, blur: float = SHARP) -> Pixels:
        """Return a frame of a video, in which an eye that has merely shifted is not drawn again.

        Each eye lies within half a pixel of its place, and its turn is right to 0.3 degrees.
        """
        width, height = camera.size
        image = np.empty((height, width, *self._skin.shape[2:]), np.uint8)
        noise = self._noise.take(image.shape, stamp)
        nose = int(np.clip(camera.project(moment.head.origin)[0], 0, width))
        left, right = moment.eyes
        for eye, start, end in ((right, 0, nose), (left, nose, width)):
            if start < end:
                half = self._half(camera.window(start, 0, end - start, height), moment, eye, blur)
                np.add(half, noise[:, start:end], out=image[:, start:end])
        return image

    def _half(self, camera: Viewpoint, moment: Moment, eye: Eye, blur: float) -> Pixels:
        marks, lights = camera.project(_marks(eye)), np.array(self.eyes.lights).tolist()
        tile = self._tiles.get(eye.side)
        same_light = tile and tile.lights == lights and abs(tile.blur - blur) < _BLUR_SLACK_PX
        if tile and same_light and (reused := tile.shifted(marks, camera.size)) is not None:
            return reused
        margin, (width, height) = _TILE_MARGIN, camera.size
        wider = camera.window(-margin, -margin, width + 2 * margin, height + 2 * margin)
        pixels = self._paint(wider, moment, [eye], blur)
        self._tiles[eye.side] = _Tile(pixels, marks + margin, blur, lights)
        return pixels[margin:-margin, margin:-margin]

    def _paint(self, camera: Viewpoint, moment: Moment, eyes: Sequence[Eye], blur: float) -> Pixels:
        # Skin has no fine detail, so it is placed in a small image that is then enlarged.
        width, height = camera.size
        offset = (1 / _SKIN_STEP - 1) / 2
        shrink = np.array([[1 / _SKIN_STEP, 0, offset], [0, 1 / _SKIN_STEP, offset], [0, 0, 1]])
        warp = camera.homography(moment.head.child(FACE_PLANE)) @ self._portrait.to_metres
        size = -(-width // _SKIN_STEP), -(-height // _SKIN_STEP)
        small = cv2.warpPerspective(self._skin, shrink @ warp, size)
        skin = np.asarray(cv2.resize(small, None, fx=_SKIN_STEP, fy=_SKIN_STEP), np.uint8)
        for eye in eyes:
            self.eyes.paint(skin, camera, eye, blur)
        return lowered(skin)[:height, :width]


def _marks(eye: Eye) -> Floats:
    """Return two points that give the eye's turn, five of its iris and six of its lids."""
    pupil = eye.apparent_pupil()
    rim = pupil + eye.pupil_radius * eye.frame.axes[:, 0]
    return np.concatenate([[eye.frame.origin, pupil, rim], eye.limbus(4), *eye.lids[:, 6:19:6]])


@dataclass(frozen=True, eq=False)
class _Tile:
    """One eye in its skin, with the pixels of its `_marks`."""

    pixels: Pixels
    marks: Floats
    blur: float
    lights: list[list[float]]

    def shifted(self, marks: Floats, size: tuple[int, int]) -> Pixels | None:
        """Return the part that shows the marks at those pixels, or None if there is none."""
        moves = self.marks - marks
        x, y = round(moves[1, 0]), round(moves[1, 1])
        part = self.pixels[y : y + size[1], x : x + size[0]]
        is_inside = min(x, y) >= 0 and part.shape[1::-1] == size
        return part if is_inside and (np.abs(moves - moves[1]) < _SLACK_PX).all() else None
