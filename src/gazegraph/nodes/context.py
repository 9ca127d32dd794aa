"""The one way into ROS, so that no process is on the network by accident."""

import importlib.util
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from gazegraph.errors import GazegraphError
from gazegraph.nodes.network import dds_environment
from gazegraph.paths import ROS_PACKAGE


def ros_is_installed() -> bool:
    """Return whether rclpy and this package's messages are there, without loading them."""
    return all(importlib.util.find_spec(name) for name in ("rclpy", ROS_PACKAGE))


def require_ros() -> None:
    if not ros_is_installed():
        raise GazegraphError(
            "this needs ROS 2 and gazegraph's messages: use ./run on x86-64 Linux, or build "
            "with colcon and source the workspace"
        )


@contextmanager
def ros_context(
    node: str = "", arguments: Sequence[str] = (), domain: int | None = None
) -> Iterator[Any]:
    """Yield a new rclpy context with the DDS settings of `node`. It handles no signals."""
    require_ros()
    for name, value in dds_environment(node, os.environ).items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    from rclpy.context import Context

    context = Context()
    context.init(list(arguments), domain_id=domain)
    try:
        yield context
    finally:
        context.try_shutdown()


def new_executor(context: Any) -> Any:
    """Return the events executor, which takes half the CPU, or the plain one before Jazzy."""
    try:
        from rclpy.experimental import EventsExecutor as Executor
    except ImportError:
        from rclpy.executors import SingleThreadedExecutor as Executor
    return Executor(context=context)
