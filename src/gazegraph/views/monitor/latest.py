"""What the monitor has lately heard from the graph."""

import threading
import time
from collections import defaultdict, deque
from math import inf
from typing import Any, TypeVar

from gazegraph.graph import topics
from gazegraph.graph.stage import M
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages.attention import Attention
from gazegraph.messages.base import SECOND
from gazegraph.messages.camera import Image
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Session
from gazegraph.views.monitor.roster import Roster

SHOWN: tuple[Topic[Any], ...] = (
    *(topics.SESSION, topics.TERMS, topics.PLAYBACK, topics.SCREEN, topics.RECALIBRATION),
    *(topics.POINTS, topics.VALIDATION, topics.RUN, topics.CUES, topics.LENS_STATE),
    *(topics.ATTENTION, topics.ALL_TARGETS, topics.TARGET_FRAMES),
    *(topics.WIDE_COLOR, topics.FACE, topics.PEOPLE, topics.PEOPLE_GAZE, topics.PEOPLE_ATTENTION),
    *(topics.EYE_IMAGE, topics.EYE_LIMBUS, topics.EYE_FEATURES),
    *(topics.CORNEA_VIEW, topics.CORNEA_FACES),
)
"""What the page can show beside gaze and calibrations, on whichever rig publishes it."""
WATCHED_SECONDS = 3.0
"""How long after a page's last request the node stays subscribed."""
FRESH_SECONDS = 1.5
_KEPT_MESSAGES = 30
_KEPT_IMAGES = 3
_KEPT_SAMPLES = 640
_SLOT = SECOND // 64
_RATE_SECONDS = 2
Own = TypeVar("Own", Gaze, Attention)


class Latest:
    """Written by the node's thread and read by the server's."""

    def __init__(self) -> None:
        self.roster = Roster()
        self._lock = threading.Lock()
        self._messages: dict[Topic[Any], deque[tuple[float, Any]]] = defaultdict(deque)
        self._trace: deque[Gaze] = deque(maxlen=_KEPT_SAMPLES)
        self._gaze_stamps: deque[int] = deque(maxlen=_RATE_SECONDS * 1200)
        self._asked = -inf

    def watch(self) -> None:
        """Note a page's request."""
        if not self.is_watched():
            self._forget_samples()
            self.roster.listen_afresh()
        self._asked = time.monotonic()

    def is_watched(self) -> bool:
        return time.monotonic() - self._asked < WATCHED_SECONDS

    def keep(self, topic: Topic[M], message: M) -> None:
        if isinstance(message, Session) and (self.last(topics.SESSION) or message).id != message.id:
            self._forget_samples()
        with self._lock:
            kept = self._messages[topic]
            kept.append((time.monotonic(), message))
            if len(kept) > (_KEPT_IMAGES if topic.kind is Image else _KEPT_MESSAGES):
                kept.popleft()

    def keep_gaze(self, gaze: Gaze) -> None:
        self.keep(topics.GAZE, gaze)
        with self._lock:
            if self._trace and gaze.header.stamp < self._trace[-1].header.stamp:
                self._trace.clear()
            self._trace.append(gaze)

    def wants_gaze(self, stamp: int) -> bool:
        """Count every sample, and take only as many as a page can show."""
        with self._lock:
            last = self._gaze_stamps[-1] if self._gaze_stamps else 0
            if stamp < last:
                self._gaze_stamps.clear()
            self._gaze_stamps.append(stamp)
        return stamp // _SLOT != last // _SLOT

    def _forget_samples(self) -> None:
        with self._lock:
            for topic, kept in self._messages.items():
                if topic.delivery is not Delivery.LATCHED:
                    kept.clear()
            self._trace.clear()
            self._gaze_stamps.clear()

    def recent(self, topic: Topic[M]) -> list[M]:
        """Return the messages that still hold, newest first."""
        lasting = topic.delivery is Delivery.LATCHED
        since = 0.0 if lasting else time.monotonic() - FRESH_SECONDS
        with self._lock:
            return [m for heard, m in reversed(self._messages[topic]) if heard >= since]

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


def by_person(newest_first: list[Own]) -> dict[int, Own]:
    """Return each person's newest message."""
    return {message.person: message for message in reversed(newest_first)}
