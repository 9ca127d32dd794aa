"""The targets in force at each moment, placed in the gaze's frame."""

import dataclasses
from collections import deque
from collections.abc import Sequence

from gazegraph.attention.frames import Frames
from gazegraph.attention.outlines import Disc, Outline, Rectangle
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.geometry.vectors import angle, is_finite, minus, plus, rotate, to_parent
from gazegraph.messages.attention import Shape, Target, Targets
from gazegraph.messages.base import SECOND, Header, Point, Status
from gazegraph.messages.cornea import CorneaFaces

MAX_TARGETS = 256
MAX_NAME_LENGTH = 200
HISTORY = 5 * SECOND
REFLECTED_FACE = "face"
CAMERA = Target("camera", radius=0.05, eye_contact=True)
"""The lens itself, and the robot's eyes if they are beside it."""
_FARTHEST = 1e6
_KEPT_VERSIONS = 600
# Faces are found after the gaze of their frame. Using them only once they are sure to have come
# makes a bag's result equal the live one.
_FACE_DELAY = SECOND // 5
_FACE_LIFETIME = SECOND
_THINNEST_SIDE = 1e-4
_SAME_DISTANCE = 0.3


def check_target(target: Target) -> None:
    """Refuse a target that cannot be placed."""
    t, problem = target, ""
    sizes = t.radius, t.width, t.height, t.angular_radius, t.lifetime
    numbers = *t.pose.position, *t.pose.orientation, *t.direction, t.left, t.top, t.right, t.bottom
    if not t.name.strip() or len(t.name) > MAX_NAME_LENGTH:
        problem = f"needs a name of 1 to {MAX_NAME_LENGTH} characters"
    elif t.shape not in list(Shape):
        problem = f"has the unknown shape {t.shape}"
    elif not all(abs(number) < _FARTHEST for number in (*sizes, *numbers)):
        problem = "has a number that is huge or not finite"
    elif min(sizes) < 0:
        problem = "has a negative size"
    elif t.shape == Shape.PLANE and not (t.width and t.height and any(t.pose.orientation)):
        problem = "needs a width, a height and a rotation"
    elif t.shape == Shape.SCREEN and not (
        -1 <= t.left <= t.right <= 2 and -1 <= t.top <= t.bottom <= 2
    ):
        problem = "needs left, top, right and bottom in that order, from 0 to 1 and not in pixels"
    elif t.shape == Shape.DIRECTION and not any(t.direction):
        problem = "needs a direction"
    if problem:
        raise InputError(f"the target {t.name[:MAX_NAME_LENGTH]!r} {problem}")


class Scene:
    """Keeps a few seconds of each target's past, since gaze arrives after it was captured."""

    def __init__(self) -> None:
        self.frames = Frames()
        self.screen: ScreenGeometry | None = None
        self._versions: dict[str, deque[tuple[int, Target | None]]] = {}
        self._hidden: dict[str, Target] = {}
        self._faces: deque[CorneaFaces] = deque(maxlen=64)

    def change(self, changes: Targets) -> None:
        """Apply all of the changes or, raising `InputError`, none."""
        if len({*self._versions, *(target.name for target in changes.targets)}) > MAX_TARGETS:
            raise InputError(f"there may be {MAX_TARGETS} targets at most; remove some")
        for target in changes.targets:
            check_target(target)
        stamp, frame = changes.header.stamp, changes.header.frame_id
        for name in self._versions.keys() & changes.remove:
            self._add(name, stamp, self._hidden.pop(name, None))
        for target in changes.targets:
            framed = dataclasses.replace(target, frame_id=(target.frame_id or frame).lstrip("/"))
            last = self._last(target.name)
            if not target.for_session:
                self._hidden.pop(target.name, None)
            elif last and not (last.for_session or last.lifetime):
                self._hidden[target.name] = last
            self._add(target.name, stamp, framed)

    def end_session(self, stamp: int) -> None:
        """Remove the targets that were for the session, and bring back those that they hid."""
        self._faces.clear()
        lasts = map(self._last, self._versions)
        self.change(Targets(Header(stamp), remove=[t.name for t in lasts if t and t.for_session]))

    def add_faces(self, faces: CorneaFaces) -> None:
        if faces.status == Status.VALID and faces.faces:
            self._faces.append(faces)

    def forget_before(self, stamp: int) -> None:
        for name, versions in list(self._versions.items()):
            while len(versions) > 1 and versions[1][0] <= stamp:
                versions.popleft()
            if len(versions) == 1 and versions[0][0] <= stamp and not self.target(name, stamp):
                del self._versions[name]

    def rewind(self, stamp: int) -> None:
        """Time has jumped back: the newest version of each target holds from `stamp`."""
        self._faces.clear()
        for name, versions in self._versions.items():
            since, target = versions[-1]
            self._add(name, min(since, stamp), target)

    def target(self, name: str, stamp: int) -> Target | None:
        for since, target in reversed(self._versions.get(name, ())):
            if since <= stamp:
                lapsed = target and 0 < target.lifetime * SECOND < stamp - since
                return None if lapsed else target
        return None

    def newest(self, stamp: int) -> list[Target]:
        """Return each target as it was last given, unless it has gone by `stamp`."""
        found = (self.target(name, max(stamp, v[-1][0])) for name, v in self._versions.items())
        return [target for target in found if target]

    def seen_from(
        self, eye: Point, sample: Header, heads: Sequence[Disc] = ()
    ) -> tuple[list[Outline], list[Target]]:
        """Return the outlines at a sample's stamp, and the targets whose place is unknown.

        `heads` are those of other people in view.
        """
        outlines, unplaced = [], []
        for name in self._versions:
            if target := self.target(name, sample.stamp):
                if outline := self.outline(target, eye, sample):
                    outlines.append(outline)
                else:
                    unplaced.append(target)
        # A face that is a named target already must not compete with it.
        for found in (heads, self._reflected_faces(sample)):
            outlines += [face for face in found if not _has_a_name(face, outlines)]
        return outlines, unplaced

    def outline(self, target: Target, eye: Point, sample: Header) -> Outline | None:
        """Return None if the target's frame, or the screen, is unknown."""
        frame = self.frames.at(sample, frame_of(target, self.screen))
        if frame is None or (target.shape == Shape.SCREEN and not self.screen):
            return None
        if target.shape == Shape.SPHERE:
            centre = to_parent(frame, target.pose.position)
            return Disc.of_sphere(target.name, eye, centre, target.radius)
        if target.shape == Shape.DIRECTION:
            direction = rotate(frame.rotation, target.direction)
            return Disc(target.name, direction, target.angular_radius)
        places = [to_parent(frame, corner) for corner in corners(target, self.screen)]
        return Rectangle(target.name, eye, places)

    def _last(self, name: str) -> Target | None:
        return self._versions[name][-1][1] if name in self._versions else None

    def _add(self, name: str, stamp: int, target: Target | None) -> None:
        versions = self._versions.setdefault(name, deque(maxlen=_KEPT_VERSIONS))
        while versions and versions[-1][0] >= stamp:
            versions.pop()
        versions.append((stamp, target))

    def _reflected_faces(self, sample: Header) -> list[Disc]:
        for found in reversed(self._faces):
            if 0 <= sample.stamp - found.header.stamp - _FACE_DELAY <= _FACE_LIFETIME:
                return [
                    Disc(REFLECTED_FACE, face.direction, face.angular_radius)
                    for face in found.faces
                    if is_finite(*face.direction, face.angular_radius)
                ]
        return []


def _has_a_name(face: Disc, outlines: list[Outline]) -> bool:
    """Return whether a target lies in the face's direction and, if known, at its distance."""
    return any(
        angle(face.direction, known.direction) <= face.radius
        and not abs(face.distance - known.distance) > _SAME_DISTANCE
        for known in outlines
    )


def frame_of(target: Target, screen: ScreenGeometry | None) -> str:
    """Return the frame of a target's coordinates; empty means the gaze's."""
    return screen.frame_id if screen and target.shape == Shape.SCREEN else target.frame_id


def corners(target: Target, screen: ScreenGeometry | None) -> list[Point]:
    """Return the corners of a plane or a screen region, in order round it, in its frame."""
    if screen and target.shape == Shape.SCREEN:
        start = screen.top_left
        across, down = minus(screen.top_right, start), minus(screen.bottom_left, start)
        x = target.left, max(target.right, target.left + _THINNEST_SIDE)
        y = target.top, max(target.bottom, target.top + _THINNEST_SIDE)
    else:
        start, turn = target.pose.position, target.pose.orientation
        across, down = rotate(turn, (target.width, 0, 0)), rotate(turn, (0, target.height, 0))
        x = y = -0.5, 0.5
    return [
        plus(plus(start, across, x[i]), down, y[j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))
    ]
