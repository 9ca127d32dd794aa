"""A stage's inlet as a subscription: drops old images, and notices silence."""

import time
from collections import deque
from typing import Any

from gazegraph.graph.pipeline import deliver
from gazegraph.graph.stage import Inlet, Stage
from gazegraph.graph.topics import Delivery
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.codec import deserialize, header_stamp
from gazegraph.nodes.wire import create_subscription

FIRST_MESSAGE_SECONDS = 10.0
SILENCE_SECONDS = 1.5
_WAITING_IMAGES = 3


class Input:
    """Hands each message of one topic to the stage."""

    def __init__(self, node: Any, stage: Stage[Any], inlet: Inlet[Any]) -> None:
        self._node, self._stage, self._inlet = node, stage, inlet
        self._deadline = time.monotonic() + FIRST_MESSAGE_SECONDS
        self._heard = False
        self._waiting: deque[bytes] = deque(maxlen=_WAITING_IMAGES)
        self._dropped = 0
        self._subscription: Any = None
        self._follow_demand()

    def check(self) -> None:
        """Call this several times a second."""
        self._follow_demand()
        if self._inlet.required:
            self._check_silence()

    def _follow_demand(self) -> None:
        topic, wanted = self._inlet.topic, self._inlet.when()
        if wanted and self._subscription is None:
            droppable = topic.delivery is Delivery.IMAGES and topic.kind is not CameraInfo
            take = self._queue if droppable else self._deliver
            self._subscription = create_subscription(self._node, topic, take)
        elif not wanted and self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _check_silence(self) -> None:
        key = f"{self._inlet.topic.name} silent"
        settled = self._heard and self._inlet.topic.delivery is Delivery.LATCHED
        if settled or time.monotonic() < self._deadline:
            self._stage.health.clear(key)
            return
        name = self._node.resolve_topic_name(self._inlet.topic.name)
        self._stage.health.report(
            key,
            f"{name} has stopped; see the diagnostics of the node that publishes it"
            if self._heard
            else f"nothing has arrived on {name}; start its publisher, or remap the topic",
        )

    def _queue(self, data: bytes) -> None:
        """Work waits behind all that has arrived, so a slow stage sheds its oldest images."""
        if not self._waiting:
            self._node.executor.create_task(self._deliver_oldest)
        elif len(self._waiting) == _WAITING_IMAGES:
            self._dropped += 1
            self._stage.health.values[f"{self._inlet.topic.name} dropped"] = self._dropped
        self._waiting.append(data)

    def _deliver_oldest(self) -> None:
        self._deliver(self._waiting.popleft())
        if self._waiting:
            self._node.executor.create_task(self._deliver_oldest)

    def _deliver(self, data: bytes) -> None:
        self._heard, self._deadline = True, time.monotonic() + SILENCE_SECONDS
        if self._inlet.wants is None or self._inlet.wants(header_stamp(data)):
            deliver(self._stage, self._inlet, deserialize(data, self._inlet.topic.kind))
