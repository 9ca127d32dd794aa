"""Says what the subject of one robot's graph attends to, whenever that changes.

The topic's name is relative, so give the node the graph's namespace:

    python read_attention.py --ros-args -r __ns:=/left
"""

from contextlib import suppress

import rclpy
from gazegraph_ros.msg import Attention, Gaze
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node


class Reader(Node):
    def __init__(self, **options) -> None:
        super().__init__("attention_reader", **options)
        self.answer = ""
        self.create_subscription(Attention, "attention", self._on_attention, 100)

    def _on_attention(self, state: Attention) -> None:
        if state.target:  # kept through a blink
            answer = state.target
        elif state.status == Attention.UNSURE:
            answer = "cannot tell"
        else:
            answer = "elsewhere" if state.status == Gaze.VALID else "no gaze"
        if answer != self.answer:
            self.answer = answer
            self.get_logger().info(answer)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Reader())
