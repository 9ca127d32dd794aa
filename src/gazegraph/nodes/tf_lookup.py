"""Poses from the robot's TF tree. Importing this needs the robot's ``tf2_ros``."""

from typing import Any

import tf2_ros
from rclpy.time import Time

from gazegraph.messages.attention import TransformStamped
from gazegraph.nodes import wire


class TfLookup:
    """Follows ``/tf`` until `close`, which on a busy robot is not cheap."""

    def __init__(self, node: Any) -> None:
        self._buffer = tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node)

    def latest(self, parent: str, child: str) -> TransformStamped | None:
        """Return the newest pose of `child` in `parent`; its stamp is 0 if it never moves."""
        try:
            found = self._buffer.lookup_transform(parent, child, Time())
        except tf2_ros.TransformException:
            return None
        return wire.from_rclpy(found, TransformStamped)

    def close(self) -> None:
        self._listener.unregister()
