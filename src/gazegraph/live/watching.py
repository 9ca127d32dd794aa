"""What an experiment has lately heard of its graph."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from gazegraph.errors import GazegraphError
from gazegraph.graph import topics
from gazegraph.graph.runner import CANNOT_START
from gazegraph.graph.topics import Topic
from gazegraph.live.graph import Connection
from gazegraph.messages.attention import Attention
from gazegraph.messages.base import SECOND
from gazegraph.messages.diagnostics import DiagnosticArray, DiagnosticStatus, Level
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Settings

_KEPT_SAMPLES = 12_000
"""Ten seconds at 1200 Hz."""
_POLL_SECONDS = 0.01
_LONGEST_LAPSE = SECOND * 15 // 100
_LATCHED: tuple[Topic[Any], ...] = (
    topics.SESSION,
    topics.SCREEN,
    topics.POINTS,
    topics.VALIDATION,
    topics.ALL_TARGETS,
)


class Heard:
    """Filled by the connection's thread. Read copies of its deques and dictionaries."""

    def __init__(self, connection: Connection, namespace: str) -> None:
        self.gazes: deque[Gaze] = deque(maxlen=_KEPT_SAMPLES)
        self.attention: deque[Attention] = deque(maxlen=_KEPT_SAMPLES)
        self.nodes: dict[str, Settings] = {}
        self._namespace = namespace.strip("/")
        self._latched: dict[Topic[Any], Any] = {}
        self._health: dict[str, DiagnosticStatus] = {}
        connection.listen(topics.GAZE, self.gazes.append)
        connection.listen(topics.ATTENTION, self.attention.append)
        connection.listen(topics.SETTINGS, lambda news: self.nodes.update({news.node: news}))
        connection.listen(topics.DIAGNOSTICS, self._on_diagnostics)
        for topic in _LATCHED:
            connection.listen(topic, partial(self._latched.__setitem__, topic))

    def last(self, topic: Topic[Any]) -> Any:
        return self._latched.get(topic)

    def offering(self, service: str) -> str:
        """Return the name of the node that offers a service, or "" if none does."""
        offers = (name for name, node in self.nodes.copy().items() if service in node.services)
        return next(offers, "")

    def errors(self) -> list[str]:
        health = self._health.copy().items()
        return [
            f"{name}: {status.message}" for name, status in health if status.level >= Level.ERROR
        ]

    def wait_until(self, condition: Callable[[], object], seconds: float, failure: str) -> None:
        """Raise `GazegraphError` with the nodes' errors if `condition` does not come to hold."""
        deadline = time.monotonic() + seconds
        while not condition():
            if hopeless := [error for error in self.errors() if f": {CANNOT_START}" in error]:
                raise GazegraphError("; ".join(hopeless))
            if time.monotonic() > deadline:
                raise GazegraphError("; ".join([f"{failure} within {seconds:g} s", *self.errors()]))
            time.sleep(_POLL_SECONDS)

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        for status in array.status:
            namespace, _, name = status.name.rpartition("/")
            if namespace.strip("/") == self._namespace:
                self._health[name] = status


class Dwell:
    """How long a look has lasted. A lapse of 0.15 s, as in a blink, does not end it."""

    def __init__(self, since: int) -> None:
        self.seen = since
        """The stamp of the last sample that was added."""
        self._first = self._last = 0

    def reaches(self, seconds: float, samples: Iterable[tuple[int, bool]]) -> bool:
        """Add stamps, each with whether it is on the target; return if the look got so long."""
        for self.seen, is_on in samples:
            if is_on:
                if self.seen - self._last > _LONGEST_LAPSE:
                    self._first = self.seen
                self._last = self.seen
                if self._last - self._first >= seconds * SECOND:
                    return True
        return False
