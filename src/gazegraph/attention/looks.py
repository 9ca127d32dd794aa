"""From the likeliest target of each sample to looks that neither flicker nor end at a blink."""

from dataclasses import dataclass

from gazegraph.attention.outlines import NOTHING
from gazegraph.messages.attention import Look
from gazegraph.messages.base import SECOND, Header


@dataclass
class Visit:
    """A run of samples on one target. Times are in nanoseconds."""

    target: str
    eye_contact: bool
    start: int
    end: int
    lost: int = 0

    def look(self, header: Header, ended: bool, interrupted: bool = False) -> Look:
        dwell, lost = (self.end - self.start) / SECOND, self.lost / SECOND
        times = self.start, self.end, dwell
        return Look(header, self.target, ended, *times, self.eye_contact, lost, interrupted)


class LookTracker:
    """Each method takes one sample and returns the starts and ends that it settles.

    A target must lead for `settle` seconds to start a look. A look outlasts `max_gap` seconds
    without gaze.
    """

    def __init__(self, settle: float, max_gap: float) -> None:
        self._settle, self._max_gap = settle * SECOND, max_gap * SECOND
        self.current: Visit | None = None
        self._rival: Visit | None = None
        self._seen = self._last = 0
        self._away = 0
        self._lost = 0

    def see(self, header: Header, target: str, eye_contact: bool) -> list[Look]:
        stamp = header.stamp
        events = self.interrupt(header) if stamp - self._seen > self._max_gap else []
        step, self._seen, self._last = stamp - self._last, stamp, stamp
        if self.current and target == self.current.target:
            self.current.end = stamp
            self.current.lost += self._lost
            self._rival, self._away, self._lost = None, 0, 0
            return events
        self._away += step
        if not self._rival or self._rival.target != target:
            self._rival = Visit(target, eye_contact, stamp, stamp)
        self._rival.end = stamp
        settled = stamp - self._rival.start >= self._settle
        # Rivals that take turns settle nothing, but the gaze has left all the same.
        if self.current and (settled or self._away > 4 * self._settle + step):
            events.append(self.current.look(header, ended=True))
            self.current = None
        if settled and target != NOTHING:
            self.current, self._rival, self._away, self._lost = self._rival, None, 0, 0
            events.append(self.current.look(header, ended=False))
        return events

    def lose(self, header: Header) -> list[Look]:
        """Take a sample in which nothing is known."""
        self._lost += header.stamp - self._last
        self._last, self._rival = header.stamp, None
        return self.interrupt(header) if header.stamp - self._seen > self._max_gap else []

    def interrupt(self, header: Header) -> list[Look]:
        """End the look without having seen the person look away."""
        visit, self.current, self._rival = self.current, None, None
        return [visit.look(header, ended=True, interrupted=True)] if visit else []
