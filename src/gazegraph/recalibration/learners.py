"""The evidence that each method keeps while it runs live, and when that is worth a new fit."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.recalibration.attributes import describe, has_chord
from gazegraph.recalibration.distortion import extent
from gazegraph.recalibration.evidence import Match
from gazegraph.recalibration.fitting import MOST_BENDS, MOST_MATCHES, Change, Fit, Fitter
from gazegraph.recalibration.selection import Forest
from gazegraph.recalibration.steps import Steps
from gazegraph.recalibration.straightness import FEWEST_SACCADES, Bend, measure_bend
from gazegraph.saccades.events import Event
from gazegraph.saccades.moving_least_squares import RigidGrid
from gazegraph.saccades.warps import Warp

_DISAGREEMENT_DEGREES = 1.2
_STALE_SECONDS = 60.0
_PAPER_BATCH = 25


class Learner(ABC):
    """Evidence about one placement of one head. Nothing is added while a fit is under way."""

    saccades = 0
    anchors = 0

    @abstractmethod
    def fit(self, now: float, saccades: list[Event], matches: list[Match]) -> Steps[Fit | None]:
        """Take in new evidence; return None while it is not worth a new fit."""


class BayesianLearner(Learner):
    """Keeps the latest bends and matches, and drops those that later ones contradict."""

    def __init__(self, screen: ScreenGeometry, inherited: Warp | None) -> None:
        self._screen, self._size, self._warp = screen, extent(screen), inherited
        self._fitter = Fitter(self._size, inherited)
        self._bends: deque[Bend] = deque(maxlen=MOST_BENDS)
        self._matches: deque[Match] = deque(maxlen=MOST_MATCHES)
        self._news = self._fitted_at = 0.0
        self._disagreements = 0

    def fit(self, now: float, saccades: list[Event], matches: list[Match]) -> Steps[Fit | None]:
        for saccade in saccades:
            yield
            points = self._screen.from_degrees(saccade.degrees)
            if bend := measure_bend(saccade.times, points, self._size):
                self._bends.append(bend)
                self._news += 1 / max(len(self._bends) / 4, FEWEST_SACCADES)
        for match in matches:
            self._add_match(match)
        self.saccades, self.anchors = len(self._bends), len(self._matches)
        if self._news < 0.999 and now < self._fitted_at + _STALE_SECONDS:
            return None
        self._news, self._fitted_at = 0, now
        bends, held = list(self._bends), sorted(self._matches, key=lambda s: s.end)
        outcome = yield from self._fitter.fit(bends, held, now)
        if isinstance(outcome, Change):
            self._bends = deque((b for b in bends if b.time >= outcome.before), MOST_BENDS)
            self._matches = deque((s for s in held if s.start >= outcome.before), MOST_MATCHES)
            self._fitter, self._news = Fitter(self._size), 1
            outcome = Fit(None, "new anchors contradict the earlier ones")
        self._warp = outcome.warp
        return outcome

    def _add_match(self, match: Match) -> None:
        """A fit is due once the evidence has grown by a sixth, or anchors disagree in a row."""
        self._matches.append(match)
        gaze = self._warp.apply(match.reported) if self._warp else match.reported
        agrees = np.hypot(*(gaze - match.believed) * self._size) < _DISAGREEMENT_DEGREES
        self._disagreements = 0 if agrees else self._disagreements + 1
        self._news += 1 if self._disagreements > 2 else 6 / len(self._matches)


class PaperLearner(Learner):
    """SacCalib: straightens every saccade that the forest selects, and uses no anchors."""

    def __init__(self, screen: ScreenGeometry, forest: Forest, vanishings: Sequence[float]) -> None:
        self._screen, self._forest, self._vanishings = screen, forest, vanishings
        self._grid = RigidGrid(screen.size_px)
        self._sums: Floats = np.zeros(1)
        self._warped = 0

    def fit(self, now: float, saccades: list[Event], matches: list[Match]) -> Steps[Fit | None]:
        for saccade in filter(has_chord, saccades):
            yield
            path = self._screen.to_pixels(self._screen.from_degrees(saccade.degrees))
            if np.isfinite(path).all() and self._forest.selects(
                describe(saccade, self._vanishings)
            ):
                self._sums = self._sums + self._grid.straightening_sums([path])
                self.saccades += 1
        yield
        return self.straightened() if self.saccades >= self._warped + _PAPER_BATCH else None

    def straightened(self) -> Fit:
        """Return the warp of all the saccades selected so far."""
        self._warped = self.saccades
        warp = self._grid.warp(self._sums) if self.saccades else None
        return Fit(warp, f"SacCalib selected {self.saccades} saccades; nothing checks its warp")
