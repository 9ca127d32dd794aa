"""A launch description's stages in this process, for computers without ROS."""

import queue
import sys
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from functools import partial
from typing import Any

from gazegraph.errors import GazegraphError, InputError, naming
from gazegraph.graph.inputs import Take
from gazegraph.graph.launch_description import LaunchDescription, NodeDescription
from gazegraph.graph.mailbox import Mailbox
from gazegraph.graph.runner import TICK_SECONDS, Runner
from gazegraph.graph.stage import Inlet, M, Outlet, Stage
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages.base import Message
from gazegraph.messages.codec import typestore
from gazegraph.messages.diagnostics import Level
from gazegraph.messages.services import Request, Response, Service
from gazegraph.paths import ROS_PACKAGE

_ANSWER_SECONDS = 10.0
_SWITCH_SECONDS = 0.001


class InProcessGraph:
    """A context manager round the running stages. Each of ROS's processes is a thread here."""

    def __init__(self, description: LaunchDescription) -> None:
        # Before Python 3.13, the time of day on Windows moves in steps of 16 ms.
        self._epoch = time.time_ns() - time.perf_counter_ns()
        self._lock = threading.Lock()
        self._readers: dict[str, list[Take]] = defaultdict(list)
        self._latched: dict[str, dict[object, Message]] = defaultdict(dict)
        self._listeners = _Worker()
        self._workers: list[_Worker] = []
        self.runners: dict[str, _LocalRunner] = {}
        _require_one_rig(description.nodes)
        typestore()  # or the first recorded message would hold up every thread
        for nodes in description.processes():
            self._workers.append(worker := _Worker())
            for node in nodes:
                runner = _LocalRunner(self, worker, node, description.peers(node))
                self.runners[node.name] = runner

    def __enter__(self) -> "InProcessGraph":
        runners = list(self.runners.values())
        for runner in runners:
            runner.prepare()
        for index, runner in enumerate(runners):
            runner.begin()
            if runner.failure:
                for started in runners[:index]:
                    started.end()
                raise InputError(f"{runner.name} {runner.failure}")
            runner.worker.checks.append(runner.check)
        # An experiment's own thread would otherwise wait 5 ms for its turn after each frame.
        sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH_SECONDS))
        for worker in (*self._workers, self._listeners):
            worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        for runner in self.runners.values():
            runner.worker.checks = []
            runner.worker.wait_for(runner.halt)
        # A sample passes through each stage at most once, and each pass moves it on by one.
        for worker in self._workers * len(self.runners):
            worker.wait_for(worker.mailbox.flush)
        for runner in self.runners.values():
            runner.worker.wait_for(runner.end)
        for worker in (*self._workers, self._listeners):
            worker.stop()

    def poll(self) -> bool:
        """Return True, as stages are always left, or raise `GazegraphError` if a device's died."""
        for worker in self._workers:
            if worker.failure:
                raise GazegraphError(worker.failure)
        return True

    def now(self) -> int:
        return self._epoch + time.perf_counter_ns()

    def listen(self, topic: Topic[M], handle: Callable[[M], None]) -> Callable[[], None]:
        """Subscribe on the listeners' thread, and return the function that ends that."""
        return self.subscribe(topic, partial(self._listeners.mailbox.post, handle))

    def subscribe(self, topic: Topic[Any], post: Take) -> Callable[[], None]:
        with self._lock:
            self._readers[topic.name].append(post)
            for message in self._latched[topic.name].values():
                post(message)

        def close() -> None:
            with self._lock:
                self._readers[topic.name].remove(post)

        return close

    def advertise(self, topic: Topic[M]) -> None:
        """Nothing needs preparing here."""

    def is_watched(self, topic: Topic[Any]) -> bool:
        return bool(self._readers[topic.name])

    def send(self, topic: Topic[M], message: M, sender: object = None) -> None:
        with self._lock:
            if topic.delivery is Delivery.LATCHED:
                self._latched[topic.name][sender] = message
            for post in self._readers[topic.name]:
                post(message)

    def call(self, name: str, service: Service[Request, Response], request: Request) -> Response:
        """Call a service such as ``recorder/stop``, from any thread but that node's."""
        node, _, endpoint = name.partition("/")
        if node not in self.runners or endpoint not in self.runners[node].stage.endpoints:
            raise GazegraphError(f"no node offers {name}")
        runner = self.runners[node]
        answer = runner.worker.submit(partial(runner.stage.endpoints[endpoint].call, request))
        if not futures.wait([answer], _ANSWER_SECONDS).done:
            raise GazegraphError(f"{name} did not answer within {_ANSWER_SECONDS:g} s")
        response: Response = answer.result()
        return response


def _require_one_rig(nodes: list[NodeDescription]) -> None:
    for node in nodes:
        if node.package != ROS_PACKAGE:
            raise InputError(f"{node.name} is of the package {node.package}, which needs ROS")
    if len({node.namespace.strip("/") for node in nodes}) > 1:
        raise InputError("nodes in several namespaces need ROS; launch each rig on its own")


class _Worker(threading.Thread):
    """Runs what it is given, one thing at a time, and its `checks` several times a second."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.checks: list[Callable[[], None]] = []
        self.failure = ""
        self._calls: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self.later = self._calls.put
        self.mailbox = Mailbox(self.later)

    def submit(self, call: Callable[[], Any]) -> futures.Future[Any]:
        future: futures.Future[Any] = futures.Future()

        def answer() -> None:
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

        self.later(answer)
        return future

    def wait_for(self, call: Callable[[], None]) -> None:
        self.submit(partial(self._guard, call)).result()

    def stop(self) -> None:
        self._calls.put(None)
        self.join()

    def run(self) -> None:
        while True:
            for check in self.checks:
                self._guard(check)
            deadline = time.monotonic() + TICK_SECONDS
            with suppress(queue.Empty):
                while (left := deadline - time.monotonic()) > 0:
                    if (call := self._calls.get(timeout=left)) is None:
                        return
                    self._guard(call)

    def _guard(self, call: Callable[[], None]) -> None:
        """ROS would restart the node. Here the others, and so the recording, must go on."""
        try:
            call()
        except SystemExit as error:
            self.failure = str(error)
        except Exception:
            traceback.print_exc()


class _LocalRunner(Runner[Stage[Any]]):
    def __init__(
        self, graph: InProcessGraph, worker: _Worker, node: NodeDescription, wait_for: str
    ) -> None:
        super().__init__(node.executable, node.name, "/" + node.namespace.strip("/"))
        self.worker, self._graph, self._wait_for = worker, graph, wait_for
        with naming(node.name):
            self.stage = node.stage()

    def configure(self) -> None:
        self.adopt(self.stage, self._wait_for)

    def open_outlet(self, outlet: Outlet[Any]) -> None:
        outlet.publish = partial(self._graph.send, outlet.topic, sender=self)
        outlet.is_watched = partial(self._graph.is_watched, outlet.topic)

    def open_inlet(self, inlet: Inlet[Any], take: Take) -> Callable[[], None]:
        return self._graph.subscribe(inlet.topic, partial(self.worker.mailbox.post, take))

    def later(self, call: Callable[[], None]) -> None:
        self.worker.later(call)

    def resolve(self, name: str) -> str:
        return name

    def call(self, name: str, service: Service[Request, Response], request: Request) -> Response:
        return self._graph.call(name, service, request)

    def now(self) -> int:
        return self._graph.now()

    def log(self, level: Level, text: str) -> None:
        print(f"[{level.name}] [{self.name}]: {text}", file=sys.stderr, flush=True)
