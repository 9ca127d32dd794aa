"""Recalibration from the past alone, for the node and for ``recalibrate --causal``.

Samples are taken in at each *tick*. A fit starts at one tick and holds from the second after it,
however its steps were spread in between, so the result depends on the stamps alone.
"""

import heapq
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import numpy.ma  # or np.median would load it, for 20 ms, in the middle of the stream

from gazegraph.arrays import Floats
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.recalibration.distortion import extent
from gazegraph.recalibration.evidence import HEAD_TOLERANCE, Claim, HeadWatch, Matcher
from gazegraph.recalibration.fitting import Fit
from gazegraph.recalibration.learners import BayesianLearner, Learner, PaperLearner
from gazegraph.recalibration.selection import Forest
from gazegraph.recalibration.steps import Steps, finish
from gazegraph.saccades.events import Event, EventDetector
from gazegraph.saccades.warps import Warp

TICK_SECONDS = 0.4999
"""Just short of a half, so that the rounding of regular stamps cannot move a tick."""
KEPT_SECONDS = 30.0
HEAD_MOVED = Fit(None, "the head moved")
_TICKS_TO_A_FIT = 2
_ANCHOR_DELAY_SECONDS = 0.2
"""An anchor waits, so that its race with the samples does not decide which fit it joins."""
_MOST_WAITING = 1000

Chunk = tuple[Floats, Floats]


@dataclass(frozen=True)
class Method:
    """How to recalibrate: with a `forest` as the paper does, otherwise in the default way."""

    forest: Forest | None = None
    head_tolerance: float = HEAD_TOLERANCE
    learns: bool = True

    @property
    def detector(self) -> str:
        return "paper" if self.forest else "default"


class LiveRecalibration:
    """`fit` is the latest outcome. Times are seconds that never decrease, from about zero."""

    def __init__(
        self, screen: ScreenGeometry, method: Method, inherited: Warp | None = None
    ) -> None:
        self.fit = Fit(inherited, "using a stored warp" if inherited else "too little evidence")
        self.vanishings: deque[float] = deque(maxlen=16)
        self.screen, self._method = screen, method
        self._detector, self._matcher = EventDetector(method.detector), Matcher(extent(screen))
        self._head = HeadWatch(method.head_tolerance)
        self._recent: deque[Chunk] = deque()
        self._waiting: list[tuple[float, Claim]] = []
        self._start_learning(-np.inf, inherited)

    def _start_learning(self, since: float, inherited: Warp | None) -> None:
        forest = self._method.forest
        self.learner: Learner = (
            PaperLearner(self.screen, forest, self.vanishings)
            if forest
            else BayesianLearner(self.screen, inherited)
        )
        self._since, self._ticks_left = since, 0
        self._saccades: list[Event] = []
        self._outcome: Fit | None = None
        self._work = self._learn(since, [], [], [])

    def add_claim(self, claim: Claim, said: float) -> None:
        """Take an anchor that the application gave at the time `said`."""
        heapq.heappush(self._waiting, (max(claim.end, said) + _ANCHOR_DELAY_SECONDS, claim))
        del self._waiting[_MOST_WAITING:]

    def tick(self, times: Floats, points: Floats, origins: Floats) -> list[Event]:
        """Take the samples since the last tick, and return the saccades that have ended."""
        now = float(times[-1])
        self._recent.append((times, points))
        while self._recent[0][0][-1] < now - KEPT_SECONDS:
            self._recent.popleft()
        events = self._detector.feed(times, self.screen.to_degrees(points))
        saccades = [event for event in events if event.kind == "saccade"]
        if self._head.has_moved(origins):
            self.fit = HEAD_MOVED
            self._start_learning(now, None)
        self._saccades += [saccade for saccade in saccades if saccade.times[0] > self._since]
        self._ticks_left -= 1
        if self._ticks_left <= 0:
            finish(self._work)
            self.fit = self._outcome or self.fit
            self._work = self._learn(now, self._saccades, self._due(now), list(self._recent))
            self._saccades, self._outcome, self._ticks_left = [], None, _TICKS_TO_A_FIT
        return saccades

    def step(self) -> None:
        """Do a little of the fit under way."""
        next(self._work, None)

    def _due(self, now: float) -> list[Claim]:
        claims = []
        while self._waiting and self._waiting[0][0] <= now:
            claims.append(heapq.heappop(self._waiting)[1])
        return [claim for claim in claims if claim.start > self._since]

    def _learn(
        self, now: float, saccades: list[Event], claims: list[Claim], recent: list[Chunk]
    ) -> Steps[None]:
        if not self._method.learns:
            return
        matches = []
        for claim in claims:
            yield
            near = [c for c in recent if c[0][0] < claim.end + 0.1 and c[0][-1] > claim.start - 0.1]
            if near and (
                seen := self._matcher.match(claim, *map(np.concatenate, zip(*near, strict=True)))
            ):
                matches.append(seen)
        try:
            self._outcome = yield from self.learner.fit(now, saccades, matches)
        except np.linalg.LinAlgError as error:  # gaze must flow on whatever becomes of a fit
            self._outcome = Fit(None, f"the fit failed: {error}")


def ticks(times: Floats) -> Iterator[slice]:
    """Cut a recording into the chunks that the node would take in."""
    start, last = 0, times[0] if len(times) else 0
    while start < len(times):
        stop = min(int(np.searchsorted(times, last + TICK_SECONDS)) + 1, len(times))
        yield slice(start, stop)
        start, last = stop, times[stop - 1]
