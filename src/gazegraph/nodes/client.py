"""A node for commands, scripts and tests that talk to a running graph."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.executors import SingleThreadedExecutor

from gazegraph.errors import GazegraphError
from gazegraph.graph.topics import Topic
from gazegraph.messages.codec import M, deserialize, serialize, service_types, typestore
from gazegraph.messages.services import Request, Response, Service
from gazegraph.nodes import wire
from gazegraph.nodes.context import new_node, ros_context


class GraphClient:
    """Topics and services under one namespace. Handlers run on the executor's thread."""

    def __init__(self, node: Any) -> None:
        self.node = node
        self._publishers: dict[str, Any] = {}
        self._clients: dict[str, Any] = {}

    def listen(self, topic: Topic[M], handle: Callable[[M], None]) -> Any:
        """Subscribe, and return the subscription."""
        return wire.create_subscription(
            self.node, topic, lambda data: handle(deserialize(data, topic.kind))
        )

    def stop_listening(self, subscription: Any) -> None:
        """End a subscription, on the executor's thread, which may be about to read from it."""
        self.node.executor.create_task(self.node.destroy_subscription, subscription)

    def collect(self, topic: Topic[M]) -> list[M]:
        """Return a list that grows with each message on `topic`."""
        messages: list[M] = []
        self.listen(topic, messages.append)
        return messages

    def publisher(self, topic: Topic[M]) -> Any:
        """Return the topic's publisher. Subscribers take a moment to find a new one."""
        if topic.name not in self._publishers:
            self._publishers[topic.name] = wire.create_publisher(self.node, topic)
        return self._publishers[topic.name]

    def send(self, topic: Topic[M], message: M) -> None:
        self.publisher(topic).publish(serialize(message))

    def call(
        self, name: str, service: Service[Request, Response], request: Request, seconds: float = 10
    ) -> Response:
        """Call a service such as ``recorder/stop``, from any thread but the executor's."""
        generated = wire.ros_class(service.ros_type)
        if name not in self._clients:
            self._clients[name] = self.node.create_client(generated, name)
        client = self._clients[name]
        full_name = self.node.resolve_service_name(name)
        if not client.wait_for_service(seconds):
            raise GazegraphError(
                f"no node offers {full_name}; start the graph, and check its namespace and "
                "ROS_DOMAIN_ID"
            )
        request_type, response_type = service_types(service.ros_type)
        answered = threading.Event()
        future = client.call_async(wire.to_rclpy(request, generated.Request, request_type))
        future.add_done_callback(lambda _: answered.set())
        if not answered.wait(seconds):
            raise GazegraphError(f"{full_name} did not answer within {seconds:g} s")
        return wire.from_rclpy(future.result(), service.response, response_type)


@contextmanager
def graph_client(
    namespace: str = "", domain: int | None = None, network: str | None = None
) -> Iterator[GraphClient]:
    """Join a running graph from this process. `network` is by default ``GAZEGRAPH_NETWORK``."""
    typestore()  # built before a second thread can build another
    with ros_context(domain=domain, network=network) as context:
        node = new_node(
            f"gazegraph_client_{os.getpid()}",
            context,
            namespace="/" + namespace.strip("/"),
            start_parameter_services=False,
        )
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        stopping = threading.Event()

        def spin() -> None:
            while not stopping.is_set():
                executor.spin_once(timeout_sec=0.05)

        thread = threading.Thread(target=spin, daemon=True)
        thread.start()
        try:
            yield GraphClient(node)
        finally:
            stopping.set()
            thread.join()
            executor.shutdown()
            node.destroy_node()
