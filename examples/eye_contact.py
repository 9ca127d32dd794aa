"""Greets a person who makes eye contact with the robot. Start it beside a running graph."""

from contextlib import suppress

import rclpy
from gazegraph_ros.msg import Look
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import String


class Greeter(Node):
    def __init__(self, **options) -> None:
        super().__init__("greeter", **options)
        self._speech = self.create_publisher(String, "say", 10)
        self.create_subscription(Look, "looks", self._on_look, 100)

    def _on_look(self, look: Look) -> None:
        # An interrupted look means that tracking was lost, not that the person turned away.
        if look.eye_contact and not look.interrupted:
            words = f"You looked at me for {look.dwell:.1f} seconds." if look.ended else "Hello!"
            self.get_logger().info(words)
            self._speech.publish(String(data=words))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Greeter())
