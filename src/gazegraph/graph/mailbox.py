"""Messages that stay inside one process, and so are never encoded."""

from collections import deque
from collections.abc import Callable
from typing import Any

from gazegraph.graph.inputs import Take


class Mailbox:
    """Any thread posts. The readers' thread is woken once for all that has gathered."""

    def __init__(self, later: Callable[[Callable[[], None]], None]) -> None:
        self._later = later
        self._waiting: deque[tuple[Take, Any]] = deque()
        self._is_due = False

    def post(self, take: Take, message: Any) -> None:
        self._waiting.append((take, message))
        if not self._is_due:
            self._is_due = True
            self._later(self._deliver)

    def _deliver(self) -> None:
        # What is posted meanwhile waits for another turn, so that services and timers get theirs.
        self._is_due = False
        for _ in range(len(self._waiting)):
            take, message = self._waiting.popleft()
            take(message)
