"""The TF frames of a rig (REP-103), fitted into those that a camera's own driver publishes."""

from collections.abc import Mapping, Sequence

from gazegraph.errors import InputError
from gazegraph.geometry import vectors
from gazegraph.messages.attention import Transform, TransformStamped
from gazegraph.messages.base import Header

_OPTICAL_IN_BODY = (0.0, -1.0, 0.0), (0.0, 0.0, -1.0), (1.0, 0.0, 0.0)
_CAMERA_ROOT = "link"


def mount_frame(
    parent: str, optical: str, mount: Sequence[float], known: Mapping[str, TransformStamped]
) -> TransformStamped:
    """Return the transform that puts an optical frame at a body's x, y, z, roll, pitch and yaw.

    A frame has one parent. So if it has one among the static frames that are `known` by child, as
    a RealSense's has, the camera's root (``camera_link``) is mounted in its place. Raises
    `InputError` if that root hangs from something already.
    """
    x, y, z, *angles = mount
    body = vectors.from_roll_pitch_yaw(*angles)
    rotation = vectors.from_axes(*(vectors.rotate(body, axis) for axis in _OPTICAL_IN_BODY))
    frame, pose = optical, Transform((x, y, z), rotation)
    for _ in known:
        if frame not in known:
            break
        pose = vectors.chained(pose, vectors.inverse(known[frame].transform))
        frame = known[frame].header.frame_id
    is_cameras = frame.endswith(_CAMERA_ROOT) and optical.startswith(
        frame.removesuffix(_CAMERA_ROOT)
    )
    if frame == parent or not (frame == optical or is_cameras):
        raise InputError(f"{optical} hangs from {frame} already, so parent_frame is not used")
    return TransformStamped(Header(0, parent), frame, pose)
