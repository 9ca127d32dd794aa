"""A stage's inlet in a running graph: drops old images, and notices silence."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

from gazegraph.graph import topics
from gazegraph.graph.pipeline import deliver
from gazegraph.graph.stage import Inlet, Stage
from gazegraph.graph.topics import Delivery
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.codec import deserialize, header_stamp

FIRST_MESSAGE_SECONDS = 10.0
SILENCE_SECONDS = 1.5
_WAITING_IMAGES = 3
_STAMPED_ON_ARRIVAL = topics.TARGETS, topics.MARKERS
"""Applications may leave these messages' stamps at 0, to mean now."""

Take = Callable[[Any], None]
"""Is given a message, or its CDR bytes."""


class Transport(Protocol):
    """What brings a node its messages."""

    def open_inlet(self, inlet: Inlet[Any], take: Take) -> Callable[[], None]:
        """Subscribe, and return the function that ends the subscription."""

    def later(self, call: Callable[[], None]) -> None:
        """Have the node's thread call this after all that has arrived."""

    def resolve(self, name: str) -> str:
        """Return a topic's full name."""


class Input:
    """Hands each message of one topic to the stage."""

    def __init__(self, transport: Transport, stage: Stage[Any], inlet: Inlet[Any]) -> None:
        self._transport, self._stage, self._inlet = transport, stage, inlet
        self._deadline = time.monotonic() + FIRST_MESSAGE_SECONDS
        self._heard = False
        self._stamps = inlet.topic in _STAMPED_ON_ARRIVAL
        self._waiting: deque[Any] = deque(maxlen=_WAITING_IMAGES)
        self._dropped = 0
        self._close: Callable[[], None] | None = None
        self._follow_demand()

    def check(self) -> None:
        """Call this several times a second."""
        self._follow_demand()
        if self._inlet.required:
            self._check_silence()

    def _follow_demand(self) -> None:
        topic, wanted = self._inlet.topic, self._inlet.when()
        if wanted and self._close is None:
            droppable = topic.delivery is Delivery.IMAGES and topic.kind is not CameraInfo
            take = self._queue if droppable else self._deliver
            self._close = self._transport.open_inlet(self._inlet, take)
        elif not wanted and self._close is not None:
            self._close()
            self._close = None
        if not wanted:
            self._heard, self._deadline = False, time.monotonic() + FIRST_MESSAGE_SECONDS

    def _check_silence(self) -> None:
        key = f"{self._inlet.topic.name} silent"
        settled = self._heard and self._inlet.topic.delivery is Delivery.LATCHED
        if settled or time.monotonic() < self._deadline:
            self._stage.health.clear(key)
            return
        name = self._transport.resolve(self._inlet.topic.name)
        self._stage.health.report(
            key,
            f"{name} has stopped; see the diagnostics of the node that publishes it"
            if self._heard
            else f"nothing has arrived on {name}; start its publisher, or remap the topic",
        )

    def _queue(self, data: Any) -> None:
        """Work waits behind all that has arrived, so a slow stage sheds its oldest images."""
        if not self._waiting:
            self._transport.later(self._deliver_oldest)
        elif len(self._waiting) == _WAITING_IMAGES:
            self._dropped += 1
            self._stage.health.values[f"{self._inlet.topic.name} dropped"] = self._dropped
        self._waiting.append(data)

    def _deliver_oldest(self) -> None:
        self._deliver(self._waiting.popleft())
        if self._waiting:
            self._transport.later(self._deliver_oldest)

    def _deliver(self, data: Any) -> None:
        self._heard, self._deadline = True, time.monotonic() + SILENCE_SECONDS
        inlet, is_encoded = self._inlet, isinstance(data, bytes)
        if inlet.wants and not inlet.wants(header_stamp(data) if is_encoded else data.header.stamp):
            return
        message = deserialize(data, inlet.topic.kind) if is_encoded else data
        if self._stamps and not message.header.stamp:
            message = replace(message, header=replace(message.header, stamp=self._stage.now()))
        deliver(self._stage, inlet, message)
