"""The default limbus finder: search, outline, measure, and refuse what is not an iris."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.ellipse import apart, circle, from_coefficients, to_coefficients
from gazegraph.corneal.eye_model import PUPIL_FORESHORTENING
from gazegraph.corneal.likeness import iris_log_odds
from gazegraph.corneal.limbus import LimbusEdges
from gazegraph.corneal.outline import Outline
from gazegraph.corneal.pupil import find_pupil, find_pupil_within
from gazegraph.corneal.search import iris_candidates
from gazegraph.corneal.sketch import Sketch
from gazegraph.messages.limbus import Ellipse

_SIZE_SPREAD = 0.22
_MOST_CLUTTER = 0.5
_CLEAR_PUPIL_ODDS = 16.0
"""Such a pupil vouches for a limbus that is faint, as in infrared, or mostly out of the picture."""
_SURE_ODDS = 5.0
_WHOLE_PUPIL = 0.66
_STILL_TRACKED = 0.75
"""The share of the best score since the last search below which the crop is searched again."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """An iris: its whole outline, the edges that were seen, and a score among rivals."""

    ellipse: Ellipse
    limbus: Outline
    pupil: Outline | None
    score: float
    log_odds: float = 0.0
    """That it is an iris."""


class EdgeFinder:
    """Starts from the previous frame's limbus, and searches when that leads nowhere."""

    def __init__(self) -> None:
        self._best_score = 0.0

    def expected_radius(self, limbus_radius: float) -> float:
        return limbus_radius

    def find(
        self, pixels: Pixels, radius: float, previous: Ellipse | None = None
    ) -> Sighting | None:
        found = _Lead(pixels, radius, _rounder(previous)).measure() if previous else None
        if not found or found.score < _STILL_TRACKED * self._best_score:
            rivals = filter(None, (found, _search(pixels, radius)))
            found = max(rivals, key=lambda sighting: sighting.score, default=None)
            self._best_score = 0.0
        self._best_score = max(self._best_score, found.score if found else 0.0)
        return found


def _rounder(ellipse: Ellipse) -> Ellipse:
    """A shape must be borne out in every frame, or it would creep along the lids."""
    return replace(ellipse, r_minor=ellipse.r_minor + (ellipse.r_major - ellipse.r_minor) / 2)


def _enlarged(pupil: Ellipse, r_major: float) -> Ellipse:
    """Return the limbus that a pupil suggests."""
    coefficients = to_coefficients(pupil)
    coefficients[3:] /= PUPIL_FORESHORTENING
    coefficients[2:] *= r_major / from_coefficients(coefficients).r_major
    return from_coefficients(coefficients)


def _has_shape_of(pupil: Ellipse, limbus: Ellipse) -> bool:
    """Tell a whole pupil from the sharp, dark part that glints leave of one."""
    change = to_coefficients(_enlarged(pupil, limbus.r_major)) - to_coefficients(limbus)
    return math.hypot(*change[3:]) < 0.1 * limbus.r_major


class _Lead:
    """The rough limbus near a guess: round the pupil, if one is sought and beyond doubt."""

    def __init__(self, pixels: Pixels, radius: float, guess: Ellipse, seek_pupil: bool = True):
        self._pixels, self._radius = pixels, radius
        usual = circle(guess.cx, guess.cy, radius)
        guess, share = guess if self._has_iris_shape(guess) else usual, 0.0
        self._sketch = Sketch(pixels, usual)
        self._pupil = find_pupil(pixels, self._sketch, guess) if seek_pupil else None
        self.anchor = self._pupil if self._pupil and self._is_clear(self._pupil) else None
        if self.anchor:
            share = self.anchor.ellipse.r_major / guess.r_major
            guess = _enlarged(self.anchor.ellipse, guess.r_major)
        self.rough, score = self._sketch.limbus(guess, share)
        misfit = math.log(max(self.rough.r_major / radius, 1e-3)) / _SIZE_SPREAD
        self.score = score * math.exp(-0.5 * misfit**4)

    def measure(self) -> Sighting | None:
        """Return the iris to a fraction of a pixel, or None if it is none."""
        if not self._has_iris_shape(self.rough):
            return None
        edges = LimbusEdges(self._pixels, self.rough)
        pupil, anchor = self._pupil, self.anchor
        ellipse = edges.ellipse(anchor)
        if anchor and not _has_shape_of(anchor.ellipse, ellipse):
            anchor, ellipse = None, edges.ellipse(None)
        if edges.clutter > _MOST_CLUTTER or not self._has_iris_shape(ellipse):
            return None
        odds = iris_log_odds(self._sketch, ellipse, edges, self.score)
        if odds + (_CLEAR_PUPIL_ODDS if anchor else 0) < 0:
            return None
        if pupil and apart(pupil.ellipse, ellipse) > 0.3 * ellipse.r_major:
            # One of the two is wrong: the limbus, if the pupil is sharp.
            if pupil.noise < 0.012 * self._radius:
                return None
            pupil = None
        if not (pupil and anchor):
            pupil = find_pupil_within(self._pixels, self._sketch, ellipse)
        if pupil:
            # In a soft picture, glints melt into the pupil's edge and move it.
            pupil = replace(pupil, doubt=pupil.doubt * edges.outline.doubt)
        return Sighting(ellipse, edges.outline, pupil, self.score, odds)

    def _is_clear(self, pupil: Outline) -> bool:
        """Tell whether a pupil is well outlined, in enough pixels, and is not a dark iris."""
        has_size = 10 < pupil.ellipse.r_major < 0.68 * self._radius
        return has_size and pupil.noise < 0.008 * self._radius and pupil.support > 0.38

    def _has_iris_shape(self, ellipse: Ellipse) -> bool:
        has_size = 0.75 < ellipse.r_major / self._radius < 1.4
        return has_size and ellipse.r_minor > 0.4 * ellipse.r_major


def _search(pixels: Pixels, radius: float) -> Sighting | None:
    seen = []
    for lead in _leads(pixels, radius):
        if found := lead.measure():
            seen.append(found)
            if found.log_odds > _SURE_ODDS:
                break
    return _likeliest(seen)


def _leads(pixels: Pixels, radius: float) -> Iterator[_Lead]:
    """Yield the most promising first, since each costs time."""
    if not (guesses := iris_candidates(pixels, radius)):
        return
    darkest = _Lead(pixels, radius, guesses[0])
    if darkest.anchor:
        yield darkest
    others = [_Lead(pixels, radius, guess, seek_pupil=False) for guess in guesses[1:]]
    best = max([darkest, *others], key=lambda lead: lead.score)
    for guess in (best.rough, *guesses[1:]):
        yield _Lead(pixels, radius, guess)


def find_any_size(pixels: Pixels, smallest: float = 11) -> Sighting | None:
    """Search for an iris of unknown size."""
    largest = min(pixels.shape[:2]) / 2
    radii = largest / 1.3 ** np.arange(math.floor(math.log(largest / smallest, 1.3)) + 1)
    found = [sighting for radius in radii if (sighting := _search(pixels, radius))]
    if (best := _likeliest(found)) is None or best.log_odds < 0:
        return None
    # A pupil makes a fine iris, above all in infrared. But it is whole, as no iris under lids is.
    round_it = [
        sighting
        for sighting in found
        if (pupil := sighting.pupil)
        and pupil.support > _WHOLE_PUPIL
        and _is_same(pupil.ellipse, best.ellipse)
    ]
    return _likeliest(round_it) or best


def _likeliest(sightings: list[Sighting]) -> Sighting | None:
    return max(sightings, key=lambda sighting: sighting.log_odds, default=None)


def _is_same(first: Ellipse, second: Ellipse) -> bool:
    difference = np.linalg.norm(to_coefficients(first) - to_coefficients(second))
    return bool(difference < 0.15 * first.r_major)
