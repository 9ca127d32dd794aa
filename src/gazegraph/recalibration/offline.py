"""Recalibration of a finished recording, with all that it shows or as the node would have."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np

from gazegraph.arrays import Floats, in_chunks
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.recalibration.distortion import extent
from gazegraph.recalibration.evidence import Claim, HeadWatch, Matcher
from gazegraph.recalibration.fitting import MOST_BENDS, MOST_MATCHES, Change, Fit, Fitter
from gazegraph.recalibration.learners import PaperLearner
from gazegraph.recalibration.live import LiveRecalibration, Method, ticks
from gazegraph.recalibration.steps import finish
from gazegraph.recalibration.straightness import measure_bend
from gazegraph.saccades.events import Event, stream_events

T = TypeVar("T")

_LONGEST_SECONDS = 120.0
"""The longest that one warp holds, so that drift is followed."""
_CHUNK_SAMPLES = 2**15


@dataclass(frozen=True)
class Track:
    """Raw gaze: seconds in order, (n, 2) screen points and (n, 3) metres, NaN where lost."""

    screen: ScreenGeometry
    times: Floats
    points: Floats
    origins: Floats | None = None
    claims: Sequence[Claim] = ()
    vanishings: Sequence[float] = ()
    """When targets went, for a forest that was trained with latency."""

    def heads(self, chunk: slice) -> Floats:
        return np.empty((0, 3)) if self.origins is None else self.origins[chunk]


Piece = tuple[slice, Fit]
"""Samples, and the fit that holds for them."""


def corrected(track: Track, pieces: Sequence[Piece]) -> Floats:
    """Return the track's points with each piece's warp applied."""
    points = track.points.copy()
    for samples, fit in pieces:
        for start in range(samples.start, samples.stop, _CHUNK_SAMPLES):
            chunk = slice(start, min(start + _CHUNK_SAMPLES, samples.stop))
            if fit.warp:
                points[chunk] = fit.warp.apply(points[chunk])
    return points


def fit_causally(track: Track, method: Method) -> list[Piece]:
    """Return the warps that the node would have applied, given each anchor as it ends."""
    live, pieces = LiveRecalibration(track.screen, method), []
    news = sorted([(claim.end, claim) for claim in track.claims], reverse=True)
    vanishings, since, fit = sorted(track.vanishings, reverse=True), 0, live.fit
    for chunk in ticks(track.times):
        now = track.times[chunk.stop - 1]
        while news and news[-1][0] <= now:
            said, claim = news.pop()
            live.add_claim(claim, said)
        while vanishings and vanishings[-1] <= now:
            live.vanishings.append(vanishings.pop())
        live.tick(track.times[chunk], track.points[chunk], track.heads(chunk))
        if live.fit is not fit:
            pieces.append((slice(since, chunk.stop), fit))
            since, fit = chunk.stop, live.fit
    return [*pieces, (slice(since, len(track.times)), fit)]


def fit_whole(track: Track, method: Method) -> list[Piece]:
    """Return warps that use later evidence too. Samples in no piece stay as they are."""
    head, cuts = HeadWatch(method.head_tolerance), [(0, 0)]
    if track.origins is not None:
        moves = [chunk for chunk in ticks(track.times) if head.has_moved(track.heads(chunk))]
        cuts += [(chunk.start, chunk.stop) for chunk in moves]
    pieces = []
    for (_, start), (stop, _) in pairwise([*cuts, (len(track.times), 0)]):
        if start == stop:
            continue
        times, points = track.times[start:stop], track.points[start:stop]
        events = stream_events(times, in_chunks(track.screen.to_degrees, points), method.detector)
        saccades = (event for event in events if event.kind == "saccade")
        if method.forest:
            learner = PaperLearner(track.screen, method.forest, track.vanishings)
            finish(learner.fit(times[-1], list(saccades), []))
            pieces.append((slice(start, stop), learner.straightened()))
        else:
            pieces += _fit_still_head(track, saccades, times[0], np.nextafter(times[-1], np.inf))
    return pieces


class _Timeline(Generic[T]):
    def __init__(self, times: list[float], items: list[T]) -> None:
        self._times, self._items = times, items

    def count(self, start: float, end: float) -> int:
        return bisect_left(self._times, end) - bisect_left(self._times, start)

    def around(self, time: float, count: int, earliest: float, latest: float) -> list[T]:
        """Return up to `count` items that lie about `time`, within the limits."""
        first, middle, last = (bisect_left(self._times, t) for t in (earliest, time, latest))
        start = max(first, min(middle - count // 2, last - count))
        return self._items[start : min(start + count, last)]


def _fit_still_head(
    track: Track, saccades: Iterator[Event], start: float, end: float
) -> list[Piece]:
    """Halve the time until one warp can serve it, and cut it where anchors show a change."""
    size = extent(track.screen)
    matcher, fitter, pieces = Matcher(size), Fitter(size), []
    found = [measure_bend(s.times, track.screen.from_degrees(s.degrees), size) for s in saccades]
    claims = sorted((k for k in track.claims if start <= k.end < end), key=lambda claim: claim.end)
    seen = [matcher.match(claim, track.times, track.points) for claim in claims]
    bends = _Timeline([b.time for b in found if b], [b for b in found if b])
    matches = _Timeline([s.end for s in seen if s], [s for s in seen if s])
    spans = [(start, end, start, end)]
    while spans:
        start, end, earliest, latest = spans.pop()
        first, stop = np.searchsorted(track.times, [start, end])
        if first >= stop:
            continue
        # A pause in the recording needs no warps.
        start, end = track.times[first], np.nextafter(track.times[stop - 1], np.inf)
        middle = (start + end) / 2
        crowded = end - start > 1 and matches.count(start, end) > MOST_MATCHES
        if crowded or end - start > _LONGEST_SECONDS:
            spans += [(middle, end, earliest, latest), (start, middle, earliest, latest)]
            continue
        evidence = (
            bends.around(middle, MOST_BENDS, earliest, latest),
            matches.around(middle, MOST_MATCHES, earliest, latest),
        )
        outcome = finish(fitter.fit(*evidence, middle))
        if isinstance(outcome, Change):
            after, before = outcome.after, outcome.before
            spans += [
                (max(start, before), end, before, latest),
                (start, min(end, after), earliest, after),
            ]
        else:
            pieces.append((slice(first, stop), outcome))
    return pieces
