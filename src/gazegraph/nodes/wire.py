"""Topics and services of an rclpy node, in terms of this package's dataclasses."""

import pkgutil
from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message, serialize_message

from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages import codec
from gazegraph.messages.base import Message
from gazegraph.messages.codec import M

IMAGE_DEPTH = 5
SAMPLE_DEPTH = 5000
"""Four seconds at 1200 Hz."""


def ros_class(ros_type: str) -> Any:
    """Import a generated class, such as ``sensor_msgs/msg/Image``."""
    package, kind, name = ros_type.split("/")
    return pkgutil.resolve_name(f"{package}.{kind}:{name}")


def qos(topic: Topic[Any], *, publishing: bool) -> Any:
    """Return the topic's QoS. Publishers are reliable, so that any subscriber can listen."""
    if topic.delivery is Delivery.LATCHED:
        # A reader keeps more, as several nodes publish their settings on one topic.
        depth = 1 if publishing else 64
        return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    if topic.delivery is Delivery.SAMPLES:
        return QoSProfile(depth=SAMPLE_DEPTH)
    reliability = ReliabilityPolicy.RELIABLE if publishing else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=IMAGE_DEPTH, reliability=reliability)


def create_publisher(node: Any, topic: Topic[Any]) -> Any:
    """Return a publisher, to be given the bytes of `codec.serialize`."""
    return node.create_publisher(
        ros_class(topic.kind.ROS_TYPE), topic.name, qos(topic, publishing=True)
    )


def create_subscription(node: Any, topic: Topic[Any], take: Callable[[bytes], None]) -> Any:
    """Subscribe to CDR bytes, which skips building rclpy's own, slower objects."""
    return node.create_subscription(
        ros_class(topic.kind.ROS_TYPE), topic.name, take, qos(topic, publishing=False), raw=True
    )


def from_rclpy(message: Any, kind: type[M], ros_type: str = "") -> M:
    return codec.deserialize(serialize_message(message), kind, ros_type)


def to_rclpy(message: Message, generated: Any, ros_type: str = "") -> Any:
    return deserialize_message(codec.serialize(message, ros_type), generated)
