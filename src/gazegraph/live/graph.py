"""Starts a graph or joins one, and talks to it, in one way with ROS and without."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Protocol

from gazegraph.errors import GazegraphError
from gazegraph.files import models
from gazegraph.graph.launch_description import LaunchDescription
from gazegraph.graph.stage import M
from gazegraph.graph.topics import Topic
from gazegraph.launching.in_process import InProcessGraph
from gazegraph.launching.supervisor import Supervisor
from gazegraph.messages.services import Request, Response, Service
from gazegraph.nodes.context import require_ros, ros_is_installed
from gazegraph.nodes.network import NETWORK_VARIABLE, unused_domain

if TYPE_CHECKING:
    from gazegraph.nodes.client import GraphClient

_POLL_SECONDS = 0.1


class Connection(Protocol):
    """Topics, services and the clock of one graph. Handlers run on a thread of their own."""

    def listen(self, topic: Topic[M], handle: Callable[[M], None]) -> Callable[[], None]:
        """Subscribe, and return the function that ends the subscription."""

    def send(self, topic: Topic[M], message: M) -> None: ...

    def call(self, name: str, service: Service[Request, Response], request: Request) -> Response:
        """Call a service such as ``recorder/stop``, but not from a handler."""

    def now(self) -> int:
        """Return the time of the graph's stamps, in nanoseconds."""

    def advertise(self, topic: Topic[M]) -> None:
        """Prepare to `send`. DDS loses what is sent before the readers have found the sender."""


class LiveGraph:
    """A graph that this process started, and keeps running on a thread of its own."""

    def __init__(self, runner: Supervisor | InProcessGraph, summary: str) -> None:
        self.summary = summary
        """One line on how it runs."""
        self.connect: Callable[[], Connection]
        """Returns the connection, which costs a process of ROS nothing until it is asked for."""
        self.ended = threading.Event()
        """Is set when no node is left, or one has refused to run."""
        self._runner = runner
        self._failure: GazegraphError | None = None

    def check(self) -> None:
        """Raise `GazegraphError` if the graph cannot run."""
        if self._failure:
            raise self._failure

    def supervise(self) -> None:
        try:
            while self._runner.poll() and not self.ended.wait(_POLL_SECONDS):
                pass
        except GazegraphError as error:
            self._failure = error
        self.ended.set()


@contextmanager
def start_graph(description: LaunchDescription, *, isolated: bool = False) -> Iterator[LiveGraph]:
    """Run the nodes under ROS, or in this process if ROS is absent.

    An `isolated` graph takes a ``ROS_DOMAIN_ID`` of its own, so simulated gaze reaches no robot.
    """
    if any("face_model" in node.parameters() for node in description.nodes):
        models.fetch()  # now, since nothing downloads while a graph runs
    with ExitStack() as stack:
        if ros_is_installed():
            graph = _start_under_ros(description, isolated, stack)
        else:
            stages = stack.enter_context(InProcessGraph(description))
            graph = LiveGraph(stages, "ROS 2 is not installed: the stages run in one process.")
            graph.connect = lambda: stages
        thread = threading.Thread(target=graph.supervise, daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(graph.ended.set)
        yield graph


def _start_under_ros(description: LaunchDescription, isolated: bool, stack: ExitStack) -> LiveGraph:
    domain = unused_domain() if isolated else int(os.environ.get("ROS_DOMAIN_ID") or 0)
    # The connection outlives the nodes, which can so take the last things that it sent.
    clients = stack.enter_context(ExitStack())
    environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
    supervisor = stack.enter_context(Supervisor(description, environment))
    counts = f"{len(description.nodes)} nodes in {len(supervisor.running)} processes"
    graph = LiveGraph(supervisor, f"{counts} are running with ROS_DOMAIN_ID={domain}.")

    @cache
    def connect() -> Connection:
        first = description.nodes[0]
        network = first.environment.get(NETWORK_VARIABLE)
        return clients.enter_context(join_graph(first.namespace, domain, network))

    graph.connect = connect
    return graph


@contextmanager
def join_graph(
    namespace: str = "", domain: int | None = None, network: str | None = None
) -> Iterator[Connection]:
    """Join a graph that runs under ROS. `network` is by default ``GAZEGRAPH_NETWORK``."""
    require_ros()
    from gazegraph.nodes.client import graph_client

    with graph_client(namespace, domain, network) as client:
        yield _RosConnection(client)


class _RosConnection:
    def __init__(self, client: "GraphClient") -> None:
        self._client = client

    def listen(self, topic: Topic[M], handle: Callable[[M], None]) -> Callable[[], None]:
        return partial(self._client.stop_listening, self._client.listen(topic, handle))

    def send(self, topic: Topic[M], message: M) -> None:
        self._client.send(topic, message)

    def call(self, name: str, service: Service[Request, Response], request: Request) -> Response:
        return self._client.call(name, service, request)

    def now(self) -> int:
        return int(self._client.node.get_clock().now().nanoseconds)

    def advertise(self, topic: Topic[M]) -> None:
        self._client.publisher(topic)
