"""What the user knows about a camera, its room and the person before it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gazegraph.arrays import Pixels
from gazegraph.attention.scene import CAMERA, Scene
from gazegraph.attention.targets_file import read_targets
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.lights.room import read_room
from gazegraph.corneal.profile import Profile, read_profile
from gazegraph.errors import InputError
from gazegraph.faces.head import find_age
from gazegraph.faces.reader import check_method
from gazegraph.geometry.projection import pinhole
from gazegraph.geometry.screen import read_screen
from gazegraph.messages.attention import Targets
from gazegraph.messages.base import SECOND, Header
from gazegraph.messages.camera import CameraInfo

Lens = CameraInfo | Sequence[float] | float | None
_VIEWS_DEG = 1, 170
_SHORTEST_FOCAL_PX = 50


@dataclass(frozen=True)
class TrackSettings:
    """The options of `track`, which describes them."""

    lens: Lens = None
    age: str = "adult"
    method: str = "auto"
    targets: Path | None = None
    profile: Path | None = None
    room: Path | None = None
    screen: Path | None = None

    def __post_init__(self) -> None:
        find_age(self.age)
        check_method(self.method)
        if isinstance(self.lens, int | float):
            if not _VIEWS_DEG[0] < self.lens < _VIEWS_DEG[1]:
                raise InputError("a field of view must be 1 to 170 degrees")
        elif self.lens is not None and not isinstance(self.lens, CameraInfo):
            check_lens(self.lens)

    def camera(self, pixels: Pixels, seconds: float, lens: Lens = None) -> CameraInfo:
        """Return the camera info of a picture, with a `lens` of its own or else the one set."""
        header, (height, width) = Header(round(seconds * SECOND)), pixels.shape[:2]
        lens = self.lens if lens is None else lens
        if isinstance(lens, CameraInfo):
            if (lens.width, lens.height) != (width, height):
                raise InputError(
                    f"the picture is {width}x{height}, and the camera was calibrated at "
                    f"{lens.width}x{lens.height}"
                )
            return replace(lens, header=header)
        if isinstance(lens, int | float):
            focal = width / 2 / math.tan(math.radians(lens) / 2)
            lens = focal, focal, (width - 1) / 2, (height - 1) / 2
        if lens is None:
            return pinhole(header, (width, height))
        fx, fy, cx, cy = lens
        return pinhole(header, (width, height), (fx, fy, cx, cy))

    def scene(self) -> Scene:
        """Return the camera, as the target of eye contact, and the targets set."""
        scene, targets = Scene(), read_targets(self.targets) if self.targets else []
        scene.screen = read_screen(self.screen) if self.screen else None
        has_eyes = any(target.eye_contact or target.name == CAMERA.name for target in targets)
        scene.change(Targets(Header(), targets if has_eyes else [CAMERA, *targets]))
        return scene

    def estimator(self) -> Estimator:
        return Estimator(read_room(self.room) if self.room else None)

    def subjects_profile(self) -> Profile | None:
        return read_profile(self.profile) if self.profile else None


def check_lens(lens: Sequence[float]) -> None:
    if len(lens) != 4 or not math.isfinite(sum(lens)) or min(lens[:2]) < _SHORTEST_FOCAL_PX:
        raise InputError("a lens is fx, fy, cx, cy, all four and in pixels")
