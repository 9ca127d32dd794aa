"""The TF frames of a person's face, gaze and focus (REP-155)."""

import math

from gazegraph.geometry import vectors
from gazegraph.geometry.vectors import cross, is_finite, minus, normalised, plus
from gazegraph.messages.attention import Attention, Transform, TransformStamped
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.face import Face
from gazegraph.messages.people import People, Person

_FACE_AGE = SECOND // 2
_IMAGE_RIGHT, _IMAGE_UP = (1.0, 0.0, 0.0), (0.0, -1.0, 0.0)


def person_frames(face_id: str, state: Attention, head: Transform) -> list[TransformStamped]:
    """Return ``face_``, ``gaze_`` and, if its distance is known, ``focus_`` of a sample."""
    in_face = vectors.inverse(head)
    gaze = vectors.rotate(in_face.rotation, state.direction)
    yaw = math.atan2(gaze[1], gaze[0])
    right = math.sin(yaw), -math.cos(yaw), 0.0
    name = f"face_{face_id}"
    frames = [
        TransformStamped(state.header, name, head),
        TransformStamped(
            Header(state.header.stamp, name),
            f"gaze_{face_id}",
            Transform(
                vectors.to_parent(in_face, state.origin),
                vectors.from_axes(right, cross(gaze, right), gaze),
            ),
        ),
    ]
    if is_finite(*state.point):
        frames.append(TransformStamped(state.header, f"focus_{face_id}", Transform(state.point)))
    return frames


def head_pose(state: Attention, people: People | None, face: Face | None) -> Transform:
    """Return the head as it was measured; else turned by its eyes' line, or facing the camera."""
    if people and _is_of(people.header, state.header):
        for person in people.people:
            if person.id == state.person:
                return Transform(person.head.position, person.head.orientation)
    origin, left = state.origin, _IMAGE_RIGHT
    if face and face.person == state.person and _is_usable(face, state.header):
        across = minus(face.left_eye, face.right_eye)
        origin, left = plus(face.right_eye, across, 0.5), normalised(across)
    ahead = normalised(cross(left, _IMAGE_UP))
    return Transform(origin, vectors.from_axes(ahead, left, cross(ahead, left)))


def face_region(person: Person, people: People) -> tuple[float, ...]:
    """Return a face's left, top, right and bottom, from 0 to 1 across the picture."""
    box, info = person.box, people.camera_info
    across = (x / info.width for x in (box.x_offset, box.x_offset + box.width))
    down = (y / info.height for y in (box.y_offset, box.y_offset + box.height))
    return tuple(value for corner in zip(across, down, strict=True) for value in corner)


def _is_of(seen: Header, sample: Header) -> bool:
    return seen.frame_id == sample.frame_id and abs(seen.stamp - sample.stamp) <= _FACE_AGE


def _is_usable(face: Face, sample: Header) -> bool:
    return (
        face.status == Status.VALID
        and _is_of(face.header, sample)
        and is_finite(*face.left_eye, *face.right_eye)
        and face.left_eye[0] != face.right_eye[0]
    )
