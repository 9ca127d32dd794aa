"""A stage's health in the log and on ``/diagnostics``."""

import time
from collections.abc import Callable

from gazegraph.graph.health import Health
from gazegraph.messages.diagnostics import DiagnosticStatus, KeyValue, Level

PERIOD_SECONDS = 1.0
_REPEAT_LOG_SECONDS = 30.0


class Reporter:
    """Gives a status once a second and at every change, and logs each problem once."""

    def __init__(self, name: str, log: Callable[[Level, str], None]) -> None:
        self._name, self._log = name, log
        self._summary: tuple[Level, str] | None = None
        self._published = 0.0
        self._last_seen: dict[str, float] = {}

    def due_status(self, health: Health, hardware: str = "") -> DiagnosticStatus | None:
        now = time.monotonic()
        self._log_new_problems(health, now)
        level, message = summary = health.summary()
        if summary == self._summary and now - self._published < PERIOD_SECONDS:
            return None
        self._summary, self._published = summary, now
        values = [KeyValue(key, str(value)) for key, value in health.values.copy().items()]
        return DiagnosticStatus(level, self._name, message, hardware, values)

    def _log_new_problems(self, health: Health, now: float) -> None:
        """A problem that comes and goes is logged again only after a quiet while."""
        self._last_seen = {
            text: seen for text, seen in self._last_seen.items() if now - seen < _REPEAT_LOG_SECONDS
        }
        for level, text in health.problems.copy().values():
            if text not in self._last_seen:
                self._log(level, text)
            self._last_seen[text] = now
