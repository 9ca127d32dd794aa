"""The one way into ROS, so that no process is on the network by accident."""

import importlib.util
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from gazegraph.errors import GazegraphError
from gazegraph.graph.stage import stage_type
from gazegraph.nodes.network import NETWORK_VARIABLE, Reach, own_sockets, plan_reach
from gazegraph.paths import ROS_PACKAGE

_unchecked: WeakKeyDictionary[Any, Reach] = WeakKeyDictionary()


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
    nodes: Sequence[str] = (),
    arguments: Sequence[str] = (),
    domain: int | None = None,
    network: str | None = None,
) -> Iterator[Any]:
    """Yield a new rclpy context with the DDS settings of `nodes`. It handles no signals."""
    require_ros()
    environment = os.environ | ({NETWORK_VARIABLE: network} if network else {})
    reach = plan_reach([stage_type(name) for name in nodes], environment, domain)
    from rclpy.context import Context

    with ExitStack() as stack:
        # What this process starts later must not take our settings for the user's.
        stack.callback(_set_variables, {name: os.environ.get(name) for name in reach.environment})
        _set_variables(reach.environment)
        context = Context()
        context.init(list(arguments), domain_id=domain)
        stack.callback(context.try_shutdown)
        _unchecked[context] = reach
        yield context


def _set_variables(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def new_node(name: str, context: Any, **options: Any) -> Any:
    """Return a node. The first opens the context's sockets, and none may be out of place."""
    from rclpy.node import Node

    reach = _unchecked.pop(context, None)
    before = own_sockets() if reach else set()
    node = Node(name, context=context, **options)
    if reach:
        opened = own_sockets() - before
        try:
            reach.verify(opened)
        except GazegraphError:
            node.destroy_node()
            raise
        reach.greet_from(opened)
        if reach.warning:
            node.get_logger().warning(reach.warning)
    return node


def new_executor(context: Any) -> Any:
    """Return the events executor, which takes half the CPU, or the plain one before Jazzy."""
    try:
        from rclpy.experimental import EventsExecutor as Executor
    except ImportError:
        from rclpy.executors import SingleThreadedExecutor as Executor
    return Executor(context=context)
