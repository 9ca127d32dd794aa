"""The ROS 2 node round any stage."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rclpy.clock import Clock, ClockType

from gazegraph.errors import InputError
from gazegraph.files.storage import atomic_write
from gazegraph.graph.inputs import Take
from gazegraph.graph.leftovers import LAUNCHED_VARIABLE, launch_directory
from gazegraph.graph.runner import TICK_SECONDS, Runner, S
from gazegraph.graph.stage import Endpoint, Inlet, Outlet, stage_type
from gazegraph.graph.topics import Delivery
from gazegraph.messages.base import Message
from gazegraph.messages.codec import deserialize, serialize, service_types
from gazegraph.messages.diagnostics import Level
from gazegraph.messages.services import Request, Response, Service
from gazegraph.nodes import ros_parameters, wire
from gazegraph.nodes.client import GraphClient
from gazegraph.nodes.context import new_node

if TYPE_CHECKING:
    from gazegraph.nodes.process import Process

__all__ = ["TICK_SECONDS", "StageNode"]


class StageNode(Runner[S]):
    """Gives a stage its parameters, topics, services, diagnostics and state after a restart.

    A node that needs more of ROS extends this in ``nodes/<name>_node.py`` as ``<Name>Node``.
    """

    match_seconds = 0.3
    linger_seconds = 0.2
    """How long it goes on after the drivers were told to stop, so that no sample is cut off."""

    def __init__(self, executable: str, process: "Process") -> None:
        self.process = process
        self.node = node = new_node(
            executable,
            process.context,
            automatically_declare_parameters_from_overrides=True,
            parameter_overrides=ros_parameters.typed(executable),
        )
        process.executor.add_node(node)
        self._clock = node.get_clock()
        super().__init__(executable, node.get_name(), node.get_namespace())

    def configure(self) -> None:
        """Build the stage and its outlets. Extend this to add to `node`; `stage.start` follows."""
        kind = stage_type(self.executable)
        values = ros_parameters.take(self.node, self.executable, kind, self.process.arguments)
        wait_for = str(values.pop("wait_for", ""))
        stage = kind(ros_parameters.declare(self.node, kind.parameters_type, values))
        pictures = [o.topic.name for o in stage.outlets if o.topic.delivery is Delivery.IMAGES]
        if stage.shares_results and pictures:
            raise InputError(f"it would share {pictures[0]} as a result; unset shares_results")
        self.adopt(stage, wait_for)  # type: ignore[arg-type]
        for name, endpoint in stage.endpoints.items():
            generated = wire.ros_class(endpoint.service.ros_type)
            self.node.create_service(generated, f"~/{name}", partial(_answer, endpoint))

    def now(self) -> int:
        return int(self._clock.now().nanoseconds)

    def every(self, seconds: float, call: Callable[[], None]) -> Any:
        """Return a timer that also runs while simulated time stands still."""
        return self.node.create_timer(seconds, call, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def open_outlet(self, outlet: Outlet[Any]) -> None:
        publisher = wire.create_publisher(self.node, outlet.topic)
        # rclpy's own methods add half again to the cost of a small message.
        count_subscribers = publisher.handle.get_subscription_count
        send = publisher.handle.publish_raw
        is_latched = outlet.topic.delivery is Delivery.LATCHED
        neighbours = [] if is_latched else self.process.offer(publisher.topic_name)
        post = self.process.mailbox.post
        is_kept = outlet.topic == stage_type(self.executable).kept
        state = self._state_file() if is_kept else None

        def publish(message: Message) -> None:
            for take in neighbours:
                post(take, message)
            if is_latched or count_subscribers():
                send(data := serialize(message))
                if state:
                    # A full disk may cost the restart its state, but must not stop the gaze.
                    with suppress(OSError), atomic_write(state) as partial_state:
                        partial_state.write_bytes(data)

        outlet.publish = publish
        outlet.is_watched = lambda: bool(neighbours or count_subscribers())

    def open_inlet(self, inlet: Inlet[Any], take: Take) -> Callable[[], None]:
        """A main input or a picture that this process publishes is handed over without DDS."""
        neighbours = self.process.offered.get(self.resolve(inlet.topic.name))
        if (inlet.required or inlet.topic.delivery is Delivery.IMAGES) and neighbours is not None:
            neighbours.append(take)
            return partial(neighbours.remove, take)
        subscription = wire.create_subscription(self.node, inlet.topic, take)
        return partial(self.node.destroy_subscription, subscription)

    def later(self, call: Callable[[], None]) -> None:
        self.process.later(call)

    def resolve(self, name: str) -> str:
        return str(self.node.resolve_topic_name(name))

    def call(self, name: str, service: Service[Request, Response], request: Request) -> Response:
        return self._client.call(name, service, request)

    def log(self, level: Level, text: str) -> None:
        # rclpy refuses one line of code that logs at two levels.
        if level == Level.ERROR:
            self.node.get_logger().error(text)
        else:
            self.node.get_logger().warning(text)

    def restore(self) -> None:
        state = self._state_file()
        if self.stage.kept and state and state.exists():
            self.stage.restore(deserialize(state.read_bytes(), self.stage.kept.kind))

    @cached_property
    def _client(self) -> GraphClient:
        return GraphClient(self.node)

    def _state_file(self) -> Path | None:
        name = self.node.get_fully_qualified_name().replace("/", ".")
        return launch_directory() / f"{name}.cdr" if os.environ.get(LAUNCHED_VARIABLE) else None


def _answer(endpoint: Endpoint[Any, Any], request: Any, response: Any) -> Any:
    request_type, response_type = service_types(endpoint.service.ros_type)
    try:
        decoded = wire.from_rclpy(request, endpoint.service.request, request_type)
    except ValueError as error:  # a number that is none of its field's constants
        answer = endpoint.service.response(success=False, message=str(error))
    else:
        answer = endpoint.call(decoded)
    return wire.to_rclpy(answer, type(response), response_type)
