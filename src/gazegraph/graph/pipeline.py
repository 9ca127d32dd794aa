"""Stages wired together in one process, without ROS."""

import queue
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from gazegraph.errors import GazegraphError
from gazegraph.graph.driver import Driver
from gazegraph.graph.stage import Inlet, M, Stage
from gazegraph.graph.topics import Topic
from gazegraph.messages.base import Message


class Pipeline:
    """Delivers every message, in the order of publication, so a run is repeatable.

    Connect listeners, then use it as a context manager, which starts and stops the stages.
    """

    def __init__(self, stages: Iterable[Stage[Any]]) -> None:
        self.stages = list(stages)
        self._pending: queue.SimpleQueue[tuple[str, Message]] = queue.SimpleQueue()
        self._handlers: dict[str, list[Callable[[Any], None]]] = defaultdict(list)
        for stage in self.stages:
            for inlet in stage.inlets:
                self.listen(inlet.topic, partial(deliver, stage, inlet))
            for outlet in stage.outlets:
                outlet.publish = partial(self._enqueue, outlet.topic.name)
                outlet.is_watched = partial(self._is_watched, outlet.topic.name)

    def __enter__(self) -> "Pipeline":
        for stage in self.stages:
            stage.start()
        self.drain()
        return self

    def __exit__(self, *_: object) -> None:
        for stage in self.stages:
            stage.stop()
            self.drain()

    def listen(self, topic: Topic[M], handle: Callable[[M], None]) -> None:
        self._handlers[topic.name].append(handle)

    def collect(self, topic: Topic[M]) -> list[M]:
        """Return a list that grows with each message on `topic`."""
        messages: list[M] = []
        self.listen(topic, messages.append)
        return messages

    def send(self, topic: Topic[M], message: M) -> None:
        """Publish a message and deliver all that follows from it."""
        self._enqueue(topic.name, message)
        self.drain()

    def drain(self) -> None:
        """Deliver what is waiting, such as the messages that a service call published."""
        while not self._pending.empty():
            self._dispatch(*self._pending.get())

    def spin(self, seconds: float) -> None:
        """Deliver messages for a while, inside `driving`."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            try:
                self._dispatch(*self._pending.get(timeout=left))
            except queue.Empty:
                return

    @contextmanager
    def driving(self) -> Iterator[None]:
        """Run the drivers among the stages on their threads."""
        drivers = [stage for stage in self.stages if isinstance(stage, Driver)]
        threads = [threading.Thread(target=driver.run, daemon=True) for driver in drivers]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            for driver in drivers:
                driver.stopping.set()
            for thread in threads:
                thread.join()

    def _enqueue(self, name: str, message: Message) -> None:
        self._pending.put((name, message))

    def _is_watched(self, name: str) -> bool:
        return bool(self._handlers[name])

    def _dispatch(self, name: str, message: Message) -> None:
        for handle in self._handlers[name]:
            handle(message)


def deliver(stage: Stage[Any], inlet: Inlet[M], message: M) -> None:
    """Run a handler. Its error stands in the stage's health until a message succeeds."""
    try:
        inlet.handle(message)
    except GazegraphError as error:
        stage.health.report(inlet.topic.name, f"{inlet.topic.name}: {error}")
    else:
        stage.health.clear(inlet.topic.name)
