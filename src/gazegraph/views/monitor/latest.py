"""What the monitor has lately heard from the graph."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

from gazegraph.graph import topics
from gazegraph.graph.stage import M
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages.base import SECOND
from gazegraph.messages.camera import Image
from gazegraph.messages.diagnostics import DiagnosticArray, DiagnosticStatus
from gazegraph.messages.gaze import Gaze

FRESH_SECONDS = 1.5
_KEPT_MESSAGES = 30
_KEPT_IMAGES = 3
_KEPT_SAMPLES = 640
_SLOT = SECOND // 64
_RATE_SECONDS = 2


class Latest:
    """Written by the node's thread and read by the server's."""

    def __init__(self) -> None:
        self.namespace = "/"
        self._lock = threading.Lock()
        self._messages: dict[str, deque[tuple[float, Any]]] = defaultdict(deque)
        self._trace: deque[Gaze] = deque(maxlen=_KEPT_SAMPLES)
        self._gaze_stamps: deque[int] = deque(maxlen=_RATE_SECONDS * 1200)
        self._nodes: dict[str, tuple[float, DiagnosticStatus]] = {}

    def keeper(self, topic: Topic[M]) -> Callable[[M], None]:
        """Return the one handler of a topic."""
        count = _KEPT_IMAGES if topic.kind is Image else _KEPT_MESSAGES
        self._messages[topic.name] = deque(maxlen=count)

        def keep(message: M) -> None:
            with self._lock:
                self._messages[topic.name].append((time.monotonic(), message))
                if isinstance(message, Gaze):
                    if self._trace and message.header.stamp < self._trace[-1].header.stamp:
                        self._trace.clear()
                    self._trace.append(message)

        return keep

    def wants_gaze(self, stamp: int) -> bool:
        """Count every sample, and take only as many as a page can show."""
        with self._lock:
            last = self._gaze_stamps[-1] if self._gaze_stamps else 0
            if stamp < last:
                self._gaze_stamps.clear()
            self._gaze_stamps.append(stamp)
        return stamp // _SLOT != last // _SLOT

    def keep_diagnostics(self, array: DiagnosticArray) -> None:
        """``/diagnostics`` also carries the robot's other nodes, and other rigs."""
        with self._lock:
            for status in array.status:
                if status.name.rpartition("/")[:2] == (self.namespace.rstrip("/"), "/"):
                    self._nodes[status.name] = time.monotonic(), status

    def forget(self) -> None:
        """Drop all but the latched messages, which are not sent again while subscribed."""
        with self._lock:
            for name, kept in self._messages.items():
                if topics.BY_NAME[name].delivery is not Delivery.LATCHED:
                    kept.clear()
            self._trace.clear()
            self._gaze_stamps.clear()
            self._nodes.clear()

    def recent(self, topic: Topic[M]) -> list[M]:
        """Return the messages that still hold, newest first."""
        lasting = topic.delivery is Delivery.LATCHED
        since = 0.0 if lasting else time.monotonic() - FRESH_SECONDS
        with self._lock:
            return [m for heard, m in reversed(self._messages[topic.name]) if heard >= since]

    def last(self, topic: Topic[M]) -> M | None:
        return next(iter(self.recent(topic)), None)

    def trace(self) -> list[Gaze]:
        """Return about ten seconds of gaze, oldest first."""
        with self._lock:
            return list(self._trace)

    def rate(self, topic: Topic[Any]) -> float:
        """Return messages a second, by their stamps."""
        stamps = [message.header.stamp for message in reversed(self.recent(topic))]
        if stamps and topic is topics.GAZE:
            with self._lock:
                stamps = list(self._gaze_stamps) or stamps
            stamps = [stamp for stamp in stamps if stamp >= stamps[-1] - _RATE_SECONDS * SECOND]
        span = stamps[-1] - stamps[0] if stamps else 0
        return (len(stamps) - 1) * SECOND / span if span > 0 else 0.0

    def nodes(self) -> list[tuple[float, DiagnosticStatus]]:
        """Return each node's last word and its age in seconds."""
        with self._lock:
            return [(time.monotonic() - t, s) for _, (t, s) in sorted(self._nodes.items())]
