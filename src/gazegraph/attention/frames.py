"""Where other frames lay in the gaze's frame, at the moment of a sample."""

from bisect import bisect_left
from collections import deque

from gazegraph.errors import InputError
from gazegraph.geometry.vectors import blend, is_finite
from gazegraph.messages.attention import Transform, TransformStamped
from gazegraph.messages.base import SECOND, Header

HOLD = SECOND // 4
"""How long a pose is trusted when no later one has come."""
_KEPT_POSES = 500
_KEPT_FRAMES = 512
_IDENTITY = Transform()


class Frames:
    """The recent poses of each frame."""

    def __init__(self) -> None:
        self._poses: dict[tuple[str, str], deque[tuple[int, Transform]]] = {}

    def add(self, pose: TransformStamped) -> None:
        transform, stamp = pose.transform, pose.header.stamp
        if not (is_finite(*transform.translation, *transform.rotation) and any(transform.rotation)):
            raise InputError(f"the pose of {pose.child_frame_id!r} is no rotation and translation")
        key = pose.header.frame_id, pose.child_frame_id
        poses = self._poses[key] = self._poses.pop(key, deque(maxlen=_KEPT_POSES))
        while poses and poses[-1][0] >= stamp:
            poses.pop()
        poses.append((stamp, transform))
        if len(self._poses) > _KEPT_FRAMES:
            del self._poses[next(iter(self._poses))]

    def at(self, sample: Header, frame: str) -> Transform | None:
        """Return the pose of `frame` in the sample's frame at its stamp, or None if unknown."""
        if frame in ("", sample.frame_id):
            return _IDENTITY
        poses = self._poses.get((sample.frame_id, frame))
        if not poses:
            return None
        index = bisect_left(poses, sample.stamp, key=lambda pose: pose[0])
        (before, first), (after, second) = (
            poses[max(index - 1, 0)],
            poses[min(index, len(poses) - 1)],
        )
        if before < after <= before + 2 * HOLD:
            return blend(first, second, (sample.stamp - before) / (after - before))
        if after == 0 or abs(after - sample.stamp) <= HOLD:
            return second
        return first if abs(sample.stamp - before) <= HOLD else None

    def are_behind(self, sample: Header) -> bool:
        """Return whether a moving frame's pose at the sample's stamp is still on its way."""
        return any(0 < sample.stamp - poses[-1][0] <= HOLD for poses in self._poses.values())
