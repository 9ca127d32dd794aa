"""What each of several people is looking at, each other included."""

import re

from gazegraph.attention.observer import USUAL_PATIENCE, Observer, Patience, has_ray
from gazegraph.attention.outlines import Disc
from gazegraph.attention.scene import Scene
from gazegraph.messages.attention import Attention, Look
from gazegraph.messages.base import SECOND, Header, Point
from gazegraph.messages.gaze import Gaze

HEAD_RADIUS = 0.11
_HEAD_LIFETIME = SECOND // 2


def person_target(person: int) -> str:
    """Return the name of the target that a person's head is to the others."""
    return f"person {person}"


def looked_at_person(target: str) -> int | None:
    """Return the id in a name from `person_target`."""
    match = re.fullmatch(r"person (\d+)", target, re.ASCII)
    return int(match[1]) if match else None


class Heads:
    """Where everyone was last seen."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[int, Point]] = {}

    def note(self, gaze: Gaze, person: int) -> None:
        stamp = gaze.header.stamp
        self._seen = {
            other: seen
            for other, seen in self._seen.items()
            if abs(stamp - seen[0]) <= _HEAD_LIFETIME
        }
        if has_ray(gaze):
            self._seen[person] = stamp, gaze.origin

    def seen_by(self, gaze: Gaze, person: int) -> list[Disc]:
        """Return the others' outlines, as seen from the origin of `gaze`."""
        if not (self._seen and has_ray(gaze)):
            return []
        return [
            Disc.of_sphere(person_target(other), gaze.origin, place, HEAD_RADIUS)
            for other, (stamp, place) in self._seen.items()
            if other != person and abs(gaze.header.stamp - stamp) <= _HEAD_LIFETIME
        ]


class Audience:
    """Give it everyone's samples in order of time.

    >>> from gazegraph.attention.scene import CAMERA
    >>> from gazegraph.messages.attention import Targets
    >>> scene = Scene()
    >>> scene.change(Targets(Header(), [CAMERA]))
    >>> audience = Audience(scene)
    >>> for frame in range(10):
    ...     gaze = Gaze(Header(frame * SECOND // 30), 0, (0, 0, 1), (0, 0, -1), error95=0.1)
    ...     state, looks = audience.observe(gaze, person=1)
    >>> state.target, state.eye_contact, [look.dwell for look in audience.interrupt()]
    ('camera', True, [0.3])
    """

    def __init__(self, scene: Scene, patience: Patience = USUAL_PATIENCE) -> None:
        self._scene, self._patience = scene, patience
        self.heads = Heads()
        self._observers: dict[int, Observer] = {}

    def observe(self, gaze: Gaze, person: int) -> tuple[Attention, list[Look]]:
        """Return a person's state, and the looks that start or end: also of those who left."""
        looks = self.dismiss(gaze.header)
        if person not in self._observers:
            self._observers[person] = Observer(self._scene, self._patience)
        self.heads.note(gaze, person)
        state, own = self._observers[person].observe(gaze, person, self.heads.seen_by(gaze, person))
        return state, looks + own

    def dismiss(self, now: Header) -> list[Look]:
        """Forget those who have had no sample for too long, and end their looks."""
        oldest = now.stamp - self._patience.max_gap * SECOND
        gone = [person for person, one in self._observers.items() if one.latest.stamp < oldest]
        return [look for person in gone for look in self._observers.pop(person).interrupt(now)]

    def interrupt(self) -> list[Look]:
        """End every look, as at the end of a video."""
        observers, self._observers = self._observers.values(), {}
        return [look for one in observers for look in one.interrupt(one.latest)]
