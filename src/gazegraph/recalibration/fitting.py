"""The default fit: saccades and anchors to a belief about the field, and that to a warp."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.recalibration.anchoring import weigh_matches
from gazegraph.recalibration.decision import choose_correction
from gazegraph.recalibration.distortion import SIZE, lattice, prior, to_field, to_warp
from gazegraph.recalibration.evidence import Match, by_place
from gazegraph.recalibration.steps import Steps
from gazegraph.recalibration.straightness import STRIKING_CHI_SQUARE, Bend, chi_square, weigh_bends
from gazegraph.saccades.warps import Warp

MOST_BENDS, MOST_MATCHES = 600, 64
_PLACES_THAT_CHECK_BENDS = 6
_DRAWS = 320
_SECONDS_BETWEEN_CHANGES = 1200.0
_ODDS_FOR_A_CHANGE = 20
_INHERITED_DOUBT = 0.4


@dataclass(frozen=True)
class Fit:
    """A warp, or None to leave gaze as it is, and why."""

    warp: Warp | None
    reason: str


@dataclass(frozen=True)
class Change:
    """The anchors up to `after` seconds and those from `before` on show different fields."""

    after: float
    before: float


class Fitter:
    """Fits on a screen whose `extent` is `size`. An `inherited` warp stands until bettered."""

    def __init__(self, size: Floats, inherited: Warp | None = None) -> None:
        self._size, self._inherited = size, inherited
        self._prior, self._start = prior(size), np.zeros(SIZE)
        if inherited:
            points = lattice(8)
            self._start = to_field((inherited.apply(points) - points) * size, points)
            self._prior.means[:] = self._start
            self._prior.covariances[1:] += _INHERITED_DOUBT**2 * np.outer(self._start, self._start)

    def fit(
        self, bends: Sequence[Bend], matches: Sequence[Match], now: float
    ) -> Steps[Fit | Change]:
        """Return the warp for the time `now`, from evidence that is in order of time."""
        places, straightness = by_place(matches, self._size), (yield from weigh_bends(bends))
        if (
            len(places) >= _PLACES_THAT_CHECK_BENDS
            or chi_square(*straightness) > STRIKING_CHI_SQUARE
        ):
            belief = yield from self._prior.given(*straightness)
        elif matches:
            belief = self._prior
        else:
            return Fit(self._inherited, "too little evidence")
        # Two passes find a change, and keep the explanations that one alone would lose early.
        forwards, earlier = yield from weigh_matches(belief, matches, self._size, now)
        backwards, later = yield from weigh_matches(belief, matches[::-1], self._size, now)
        if change := _find_change(matches, earlier, later[::-1]):
            return change
        if len(places) < len(matches):
            forwards, _ = yield from weigh_matches(belief, places, self._size, now)
            backwards, _ = yield from weigh_matches(belief, places[::-1], self._size, now)
        random = np.random.default_rng(0)
        first = yield from forwards.draw(_DRAWS, random)
        second = yield from backwards.draw(_DRAWS, random)
        fields = np.concatenate([first, second]) - self._start
        correction = yield from choose_correction(fields, _points(bends, matches), len(places))
        if correction is None:
            return Fit(self._inherited, "no change is likely enough to help")
        reason = (
            f"expected to remove {correction.benefit:.2f} degrees of error, "
            f"and to leave under {correction.doubt:.1f} at 95 % of places"
        )
        warp = to_warp(self._start + correction.field, self._size)
        warp.doubt_deg = round(correction.doubt, 2)
        return Fit(warp, reason)


def _find_change(matches: Sequence[Match], earlier: Floats, later: Floats) -> Change | None:
    """Compare one field with two, given the log evidence before and after each gap."""
    if len(matches) < 2:
        return None
    gaps = np.diff([match.end for match in matches])
    chances = np.minimum(gaps / _SECONDS_BETWEEN_CHANGES, 0.1)
    support = (earlier + later)[1:-1] - max(earlier[-1], later[0])
    odds = np.cumsum(chances * np.exp(np.minimum(support, 500)))
    if odds[-1] < _ODDS_FOR_A_CHANGE:
        return None
    first, last = np.searchsorted(odds, [0.1 * odds[-1], 0.9 * odds[-1]])
    return Change(matches[first].end, matches[last + 1].start)


def _points(bends: Sequence[Bend], matches: Sequence[Match]) -> Floats:
    """Where errors count: where the person has looked, and less so everywhere else."""
    seen = [bend.landing for bend in bends] or [match.reported for match in matches]
    picks = np.linspace(0, len(seen) - 1, 32).astype(int)
    return np.concatenate([[seen[pick] for pick in picks], lattice(4)])
