"""Joint attention among several people: the robot looks at what its partner is looking at.

Whoever last held eye contact is the partner. The place goes to ``look_at``, for the head's
controller, in the camera's frame and with the time of the picture, so TF can place it in the room.
"""

import math
from contextlib import suppress

import rclpy
from gazegraph_ros.msg import Attention, Gaze
from geometry_msgs.msg import PointStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

CALL_SECONDS = 0.5
FOLLOW_SECONDS = 0.3


class HeadTurner(Node):
    def __init__(self, **options) -> None:
        super().__init__("head_turner", **options)
        self._partner = None
        self._followed = None
        self._look_at = self.create_publisher(PointStamped, "look_at", 10)
        self.create_subscription(Attention, "people/attention", self._on_attention, 100)

    def _on_attention(self, state: Attention) -> None:
        if state.status != Gaze.VALID:  # a blink, or too uncertain to tell: hold still
            return
        look = state.person, state.start
        if look == self._followed:
            return
        if state.eye_contact and CALL_SECONDS <= state.dwell < 2 * CALL_SECONDS:
            self._partner, place = state.person, state.origin
        elif (
            state.person == self._partner
            and not state.eye_contact
            and state.dwell >= FOLLOW_SECONDS
        ):
            place = state.point
        else:
            return
        if math.isfinite(place.x):
            self._followed = look
            self.get_logger().info(f"person {state.person} looks at {state.target}")
            self._look_at.publish(PointStamped(header=state.header, point=place))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(HeadTurner())
