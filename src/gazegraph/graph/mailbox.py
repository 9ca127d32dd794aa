"""Messages that stay inside one process, and so are never encoded."""

from collections import deque
from collections.abc import Callable
from typing import Any

from gazegraph.graph.inputs import Take

_MOST_AT_ONCE = 64
"""Then services and timers get their turn."""


class Mailbox:
    """Any thread posts. The readers' thread is woken once for all that has gathered."""

    def __init__(self, later: Callable[[Callable[[], None]], None]) -> None:
        self._later = later
        self._waiting: deque[tuple[Take, Any]] = deque()
        self._is_due = False

    def post(self, take: Take, message: Any) -> None:
        self._waiting.append((take, message))
        if not self._is_due:
            self._wake()

    def flush(self) -> None:
        """Deliver all that has gathered so far, on the readers' thread."""
        for _ in range(len(self._waiting) // _MOST_AT_ONCE + 1):
            self._deliver()

    def _deliver(self) -> None:
        try:
            for _ in range(_MOST_AT_ONCE):
                if not self._waiting:
                    break
                take, message = self._waiting.popleft()
                take(message)
        finally:
            self._is_due = False
            if self._waiting:
                self._wake()

    def _wake(self) -> None:
        self._is_due = True
        self._later(self._deliver)
