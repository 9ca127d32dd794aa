"""A node with ROS's default settings, which prints the topic of each message that it hears.

Default discovery searches the network, so run this only inside a network namespace.
"""

import rclpy
from gazegraph_ros.msg import EyeImage, Gaze
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

rclpy.init()
node = rclpy.create_node("stock_listener")
images = ("wide/color/image_raw", "wide/depth/image_raw", "narrow/image_raw", "cornea/view")
for name, kind in {"gaze": Gaze, "eye/image": EyeImage, **dict.fromkeys(images, Image)}.items():

    def heard(message, name=name):
        if getattr(message, "status", Gaze.VALID) == Gaze.VALID:
            print(name, flush=True)

    node.create_subscription(kind, name, heard, qos_profile_sensor_data)
print("listening", flush=True)
rclpy.spin(node)
