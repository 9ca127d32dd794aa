"""A node with ROS's default settings, which prints the topic of each message that it hears."""

import signal
import socket
import sys
from functools import partial

IMAGES = ("wide/color/image_raw", "wide/depth/image_raw", "narrow/image_raw", "cornea/view")


def heard(name, message):
    if getattr(message, "status", 0) == 0:
        print(name, flush=True)


def main():
    if "cable" not in {name for _, name in socket.if_nameindex()}:
        sys.exit("default discovery searches the network: run this in a test's network namespace")
    import rclpy
    from gazegraph_ros.msg import EyeImage, Gaze
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import Image

    rclpy.init()
    node = rclpy.create_node("stock_listener")
    for name, kind in {"gaze": Gaze, "eye/image": EyeImage, **dict.fromkeys(IMAGES, Image)}.items():
        node.create_subscription(kind, name, partial(heard, name), qos_profile_sensor_data)
    print("listening", flush=True)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
