"""Which of the people in view becomes the subject."""

from collections.abc import Callable, Set
from math import hypot, inf

from gazegraph.faces.head import AGES
from gazegraph.geometry.projection import sent_size
from gazegraph.messages.base import Status
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.people import NOBODY, Person

Rank = Callable[[Person, CameraInfo], float]
"""The lowest wins, and infinity rules a person out."""
Region = tuple[float, ...]
"""Left, top, right and bottom, from 0 to 1."""

_GROWN_SPACING = (AGES["child"].eye_spacing + AGES["adult"].eye_spacing) / 2
_SIDES_IN_SPACINGS, _TOP_IN_SPACINGS = 0.6, 0.35
"""The room that a whole face has between its eyes and the picture's edges."""


def is_grown(maturity: float, measured_spacing: float = 0.0) -> bool:
    """Tell an adult from a child: by the eye spacing if depth gave it, else by the face's shape."""
    return measured_spacing > _GROWN_SPACING if measured_spacing else maturity > 0


def in_region(region: Region = (0, 0, 1, 1)) -> Rank:
    """Return the rank by nearness to the middle of a part of the picture."""
    left, top, right, bottom = region

    def rank(person: Person, info: CameraInfo) -> float:
        box, (width, height) = person.box, sent_size(info)
        x, y = (box.x_offset + box.width / 2) / width, (box.y_offset + box.height / 2) / height
        inside = left <= x <= right and top <= y <= bottom
        return hypot(x - (left + right) / 2, y - (top + bottom) / 2) if inside else inf

    return rank


def choose(people: list[Person], passed_over: Set[int], info: CameraInfo, rank: Rank) -> int:
    """Return the id of the best whole face, taking those in `passed_over` last."""
    ranked = [
        (person.id in passed_over, place, person.id)
        for person in people
        if is_whole(person, info) and (place := rank(person, info)) < inf
    ]
    return min(ranked)[-1] if ranked else NOBODY


def subject_status(people: list[Person], subject: int) -> Status:
    return Status.VALID if any(person.id == subject for person in people) else Status.NO_FACE


def is_whole(person: Person, info: CameraInfo) -> bool:
    width, height = sent_size(info)
    sides = min(min(eye.u, width - eye.u) for eye in person.eyes) / person.eye_spacing
    ends = min(min(eye.v, height - eye.v) for eye in person.eyes) / person.eye_spacing
    return sides > _SIDES_IN_SPACINGS and ends > _TOP_IN_SPACINGS
