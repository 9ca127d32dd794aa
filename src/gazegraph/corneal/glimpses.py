"""All that one frame shows of one person, without its pixels."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from gazegraph.arrays import Pixels
from gazegraph.corneal.accuracy import LIGHTS_FROM_PX
from gazegraph.corneal.limbus.tracking import EyeTracker
from gazegraph.corneal.shape.observation import Observation, observe
from gazegraph.faces.crops import eye_crops
from gazegraph.geometry.projection import is_assumed
from gazegraph.messages.attention import Transform
from gazegraph.messages.base import Header, Side, Status
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.limbus import EyeLimbus
from gazegraph.messages.people import People, Person


@dataclass(eq=False)
class Glimpse:
    """A face, close-ups of the eyes, or both."""

    header: Header
    who: int
    """Glimpses with the same number share what is learnt of a person."""
    person: Person | None = None
    limbi: list[EyeLimbus] = field(default_factory=list)
    in_video: bool = True
    lens_is_assumed: bool = False
    face_is_older: bool = False
    """`person` comes from an earlier frame, of another camera."""
    room_pose: Transform | None = field(default_factory=Transform)
    """The room in the header's frame; None while a camera that turns has lost track of it."""

    @property
    def stamp(self) -> int | None:
        """The time in a video. A still has none."""
        return self.header.stamp if self.in_video else None

    @property
    def face(self) -> Person | None:
        """The person, if their direction holds."""
        person = self.person
        if not person or person.status != Status.VALID:
            return None
        numbers = *person.direction, *person.head.position, person.head_yaw, person.head_pitch
        is_sound = all(map(math.isfinite, numbers)) and person.eye_spacing > 0
        return person if is_sound and person.head.position[2] > 0 else None

    def found(self, least_radius: float = 0) -> dict[Side, EyeLimbus]:
        """Return the valid limbi of at least so many pixels."""
        valid = (eye for eye in self.limbi if eye.status == Status.VALID)
        return {eye.view.side: eye for eye in valid if eye.ellipse.r_major >= least_radius}

    def observation(self, side: Side) -> Observation:
        """Return a found limbus as the eye model takes it."""
        if side not in self._observations:
            self._observations[side] = observe(self.found()[side])
        return self._observations[side]

    @cached_property
    def _observations(self) -> dict[Side, Observation]:
        return {}


class Glimpser:
    """Measures the eyes of the people in a video's frames, or in separate stills."""

    def __init__(self, in_video: bool) -> None:
        self._in_video = in_video
        self._trackers: dict[int, dict[Side, EyeTracker]] = {}

    def glimpses(self, pixels: Pixels, people: People) -> list[Glimpse]:
        """Return one for each person, in order."""
        present = {person.id for person in people.people}
        self._trackers = {who: eyes for who, eyes in self._trackers.items() if who in present}
        info = replace(people.camera_info, header=people.header)
        return [self.glimpse(pixels, info, person) for person in people.people]

    def glimpse(self, pixels: Pixels, info: CameraInfo, person: Person) -> Glimpse:
        glimpse = Glimpse(info.header, person.id, person, [], self._in_video, is_assumed(info))
        if glimpse.face and any(eye.iris_radius >= LIGHTS_FROM_PX for eye in person.eyes):
            trackers: dict[Side, EyeTracker] = defaultdict(EyeTracker)
            if self._in_video:
                trackers = self._trackers.setdefault(person.id, trackers)
            glimpse.limbi = [
                trackers[view.side].track(view, crop, info.header.stamp)
                for view, crop in eye_crops(pixels, info, person, person.limbus_radius)
            ]
        return glimpse
