"""Keeps the last participant's samples, and their calibration's, out of the next one's bag."""

from typing import Any

from gazegraph.graph import topics
from gazegraph.graph.topics import Topic
from gazegraph.messages.base import SECOND
from gazegraph.messages.codec import deserialize, header_stamp
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Calibration

_NOBODYS = topics.MARKERS, topics.TARGETS, topics.TARGET_FRAMES, topics.DIAGNOSTICS
"""These measure no person, and an experiment's first marker may follow the session at once."""
_LONGEST_DELAY = 30 * SECOND
"""A stamp that is older still is of another clock, and says nothing about whose sample it is."""


class SessionGate:
    """Shut from a session's start until every calibrated node has forgotten the last person.

    Each node does so at a sample of its own, and the bag begins after the latest of these.
    """

    def __init__(self) -> None:
        self._sessions: dict[str, str] = {}
        self.begin("", 0)

    def begin(self, session: str, stamp: int) -> None:
        self._session, self._began, self._last_old = session, stamp, 0
        self._passed: set[str] = set()

    @property
    def awaited(self) -> list[str]:
        """The calibration topics that still hold another session's."""
        return [name for name, held in self._sessions.items() if self.is_foreign(held)]

    def is_foreign(self, session: str) -> bool:
        return bool(self._session) and session != self._session

    def note(self, topic: Topic[Calibration], calibration: Calibration) -> None:
        if self._sessions.get(topic.name) != calibration.session:
            self._sessions[topic.name] = calibration.session
            self._last_old = max(self._last_old, calibration.header.stamp)
            self._passed.clear()

    def admits(self, topic: Topic[Any], data: bytes) -> bool:
        """A topic keeps its order, so all pass that follow the first one to."""
        if topic.name in self._passed:
            return True
        if self._session and topic not in _NOBODYS and self._is_old(topic, data):
            return False
        self._passed.add(topic.name)
        return True

    def _is_old(self, topic: Topic[Any], data: bytes) -> bool:
        stamp = header_stamp(data)
        if self.awaited:
            if topic.kind is Gaze:  # so that all topics begin with the same sample
                self._last_old = max(self._last_old, stamp)
            return True
        if 0 < self._began - stamp < _LONGEST_DELAY or 0 <= self._last_old - stamp < _LONGEST_DELAY:
            return True
        # A look or an anchor is sent some time after it began.
        spans = "start" in topic.kind.__dataclass_fields__
        return spans and 0 < deserialize(data, topic.kind).start < self._began <= stamp
