"""Saves what the person sees at the start of each look, with the ``cv_bridge`` of a robot's ROS."""

from contextlib import suppress

import cv2
import rclpy
from cv_bridge import CvBridge
from gazegraph_ros.msg import Look
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image


class Snapshots(Node):
    def __init__(self, **options) -> None:
        super().__init__("snapshots", **options)
        self._bridge = CvBridge()
        self._look: Look | None = None
        self.create_subscription(Look, "looks", self._on_look, 100)
        self.create_subscription(Image, "cornea/view", self._on_view, qos_profile_sensor_data)

    def _on_look(self, look: Look) -> None:
        self._look = None if look.ended else look

    def _on_view(self, view: Image) -> None:
        if self._look:
            path = f"look_{view.header.stamp.sec}_{view.header.stamp.nanosec:09d}.png"
            cv2.imwrite(path, self._bridge.imgmsg_to_cv2(view, "bgr8"))
            self.get_logger().info(f"{self._look.target}: {path}")
            self._look = None


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Snapshots())
