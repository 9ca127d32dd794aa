"""The TF frames of the rig (REP-103) and of the person's face, gaze and focus (REP-155)."""

import math
from collections.abc import Sequence

from gazegraph.geometry import vectors
from gazegraph.geometry.vectors import cross, dot, is_finite, minus, normalised, plus
from gazegraph.messages.attention import Attention, Transform, TransformStamped
from gazegraph.messages.base import SECOND, Header, Status, Vector
from gazegraph.messages.face import Face

_FACE_AGE = SECOND // 2
_IMAGE_RIGHT, _IMAGE_UP = (1.0, 0.0, 0.0), (0.0, -1.0, 0.0)
_OPTICAL_IN_BODY = (0.0, -1.0, 0.0), (0.0, 0.0, -1.0), (1.0, 0.0, 0.0)


def mount_frame(parent: str, optical: str, mount: Sequence[float]) -> TransformStamped:
    """Return an optical frame from its body's x, y, z, roll, pitch and yaw (x forward, z up)."""
    x, y, z, *angles = mount
    body = vectors.from_roll_pitch_yaw(*angles)
    rotation = vectors.from_axes(*(vectors.rotate(body, axis) for axis in _OPTICAL_IN_BODY))
    return TransformStamped(Header(0, parent), optical, Transform((x, y, z), rotation))


def person_frames(face_id: str, state: Attention, face: Face | None) -> list[TransformStamped]:
    """Return ``face_``, ``gaze_`` and, if its distance is known, ``focus_`` of a valid sample.

    The line between the eyes gives the face's roll and yaw. Its pitch is the camera's.
    """
    origin, left = state.origin, _IMAGE_RIGHT
    if face and _is_usable(face, state.header):
        across = minus(face.left_eye, face.right_eye)
        origin, left = plus(face.right_eye, across, 0.5), normalised(across)
    ahead = normalised(cross(left, _IMAGE_UP))
    axes = ahead, left, cross(ahead, left)

    def in_face(vector: Vector) -> Vector:
        return dot(vector, axes[0]), dot(vector, axes[1]), dot(vector, axes[2])

    gaze = in_face(state.direction)
    yaw = math.atan2(gaze[1], gaze[0])
    right = math.sin(yaw), -math.cos(yaw), 0.0
    name = f"face_{face_id}"
    frames = [
        TransformStamped(state.header, name, Transform(origin, vectors.from_axes(*axes))),
        TransformStamped(
            Header(state.header.stamp, name),
            f"gaze_{face_id}",
            Transform(
                in_face(minus(state.origin, origin)),
                vectors.from_axes(right, cross(gaze, right), gaze),
            ),
        ),
    ]
    if is_finite(*state.point):
        frames.append(TransformStamped(state.header, f"focus_{face_id}", Transform(state.point)))
    return frames


def _is_usable(face: Face, sample: Header) -> bool:
    return (
        face.status == Status.VALID
        and face.header.frame_id == sample.frame_id
        and abs(face.header.stamp - sample.stamp) <= _FACE_AGE
        and is_finite(*face.left_eye, *face.right_eye)
        and face.left_eye[0] != face.right_eye[0]
    )
