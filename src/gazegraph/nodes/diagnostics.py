"""A stage's health in the log and on ``/diagnostics``."""

import time
from typing import Any

from gazegraph.graph import topics
from gazegraph.graph.health import Health
from gazegraph.messages.base import Header
from gazegraph.messages.codec import serialize
from gazegraph.messages.diagnostics import DiagnosticArray, DiagnosticStatus, KeyValue, Level
from gazegraph.nodes.wire import create_publisher

PERIOD_SECONDS = 1.0
_REPEAT_LOG_SECONDS = 30.0


class Diagnostics:
    """Publishes once a second and at every change, and logs each problem once."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._publisher = create_publisher(node, topics.DIAGNOSTICS)
        self._summary: tuple[Level, str] | None = None
        self._published = 0.0
        self._last_seen: dict[str, float] = {}

    def update(self, health: Health, hardware: str = "") -> None:
        now = time.monotonic()
        self._log_new_problems(health, now)
        level, message = summary = health.summary()
        if summary == self._summary and now - self._published < PERIOD_SECONDS:
            return
        self._summary, self._published = summary, now
        values = [KeyValue(key, str(value)) for key, value in health.values.copy().items()]
        name = self._node.get_fully_qualified_name()
        status = DiagnosticStatus(level, name, message, hardware, values)
        header = Header(self._node.get_clock().now().nanoseconds)
        self._publisher.publish(serialize(DiagnosticArray(header, [status])))

    def _log_new_problems(self, health: Health, now: float) -> None:
        """A problem that comes and goes is logged again only after a quiet while."""
        self._last_seen = {
            text: seen for text, seen in self._last_seen.items() if now - seen < _REPEAT_LOG_SECONDS
        }
        for level, text in health.problems.copy().values():
            if text not in self._last_seen:
                if level == Level.ERROR:
                    self._node.get_logger().error(text)
                else:
                    self._node.get_logger().warning(text)
            self._last_seen[text] = now
