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
_TILE_MARGIN = 24
_EYEBALL_SLACK_PX, _LID_SLACK_PX, _BLUR_SLACK_PX = 0.35, 2.5, 0.1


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
        return np.asarray(cv2.add(image, self._noise.take(image.shape, stamp), image), np.uint8)

    def film(self, camera: Viewpoint, moment: Moment, stamp: int, blur: float = SHARP) -> Pixels:
        """Return a frame of a video, in which an eye that has merely shifted is not drawn again.

        Each eye lies within half a pixel of its place, and keeps its shape to a third of one.
        """
        width, height = camera.size
        image = np.empty((height, width, *self._skin.shape[2:]), np.uint8)
        noise = self._noise.take(image.shape, stamp)
        nose = int(np.clip(camera.project(moment.head.origin)[0], 0, width))
        left, right = moment.eyes
        for eye, start, end in ((right, 0, nose), (left, nose, width)):
            if start < end:
                half = self._half(camera.window(start, 0, end - start, height), moment, eye, blur)
                cv2.add(half, noise[:, start:end], image[:, start:end])
        return image

    def _half(self, camera: Viewpoint, moment: Moment, eye: Eye, blur: float) -> Pixels:
        marks = self.eyes.marks(camera, eye), camera.project(eye.lids[:, ::6].reshape(-1, 3))
        tile = self._tiles.get(eye.side)
        if tile and (reused := tile.shifted(*marks, blur, camera.size)) is not None:
            return reused
        margin, (width, height) = _TILE_MARGIN, camera.size
        wider = camera.window(-margin, -margin, width + 2 * margin, height + 2 * margin)
        pixels = self._paint(wider, moment, [eye], blur)
        self._tiles[eye.side] = _Tile(pixels, marks[0] + margin, marks[1] + margin, blur)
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


@dataclass(frozen=True, eq=False)
class _Tile:
    """One eye in its skin, with the pixels of some points of the eyeball and of the lids."""

    pixels: Pixels
    eyeball: Floats
    lids: Floats
    blur: float

    def shifted(
        self, eyeball: Floats, lids: Floats, blur: float, size: tuple[int, int]
    ) -> Pixels | None:
        """Return the part that shows the points at those pixels, or None if there is none."""
        if eyeball.shape != self.eyeball.shape or abs(blur - self.blur) > _BLUR_SLACK_PX:
            return None
        moves = self.eyeball - eyeball
        shift = moves.mean(0)
        x, y = round(shift[0]), round(shift[1])
        part = self.pixels[y : y + size[1], x : x + size[0]]
        fits = (
            min(x, y) >= 0
            and part.shape[1::-1] == size
            and np.abs(moves - shift).max() < _EYEBALL_SLACK_PX
            and np.abs(self.lids - lids - shift).max() < _LID_SLACK_PX
        )
        return part if fits else None
