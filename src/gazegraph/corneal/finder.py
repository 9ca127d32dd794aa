"""The default limbus finder: search, outline, measure, and refuse what is not an iris."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.ellipse import apart, circle, from_coefficients, to_coefficients
from gazegraph.corneal.eye_model import PUPIL_FORESHORTENING
from gazegraph.corneal.limbus import LimbusEdges
from gazegraph.corneal.outline import Outline
from gazegraph.corneal.pupil import find_pupil
from gazegraph.corneal.search import iris_candidates
from gazegraph.corneal.sketch import Sketch
from gazegraph.messages.limbus import Ellipse

_SIZE_SPREAD = 0.22
_LEAST_CONTRAST, _MOST_CLUTTER = 0.3, 0.5
_LEAST_LIKENESS, _LEAST_LIKENESS_WITH_PUPIL = 2.4e-4, 5e-5
_USUAL_SHARE = 0.15
"""The limbus's radius over the width of a picture of one eye."""
_STILL_TRACKED = 0.75
"""The share of the best score since the last search below which the crop is searched again."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """An iris: its whole outline, the edges that were seen, and a score among rivals."""

    ellipse: Ellipse
    limbus: Outline
    pupil: Outline | None
    score: float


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
        darkness = 1 - self._sketch.level_inside(self.rough) / (edges.sclera + 1)
        # Each factor alone is met by some hair, nostril or closed lid.
        likeness = darkness * edges.sideways * self.score / (edges.sclera + 1)
        least = _LEAST_LIKENESS_WITH_PUPIL if self.anchor else _LEAST_LIKENESS
        if likeness < least or edges.contrast < _LEAST_CONTRAST or edges.clutter > _MOST_CLUTTER:
            return None
        ellipse, pupil = edges.ellipse(self.anchor), self._pupil
        if pupil and apart(pupil.ellipse, ellipse) > 0.3 * ellipse.r_major:
            # One of the two is wrong: the limbus, if the pupil is sharp.
            if pupil.noise < 0.012 * self._radius:
                return None
            pupil = None
        if pupil:
            # In a soft picture, glints melt into the pupil's edge and move it.
            pupil = replace(pupil, doubt=pupil.doubt * edges.outline.doubt)
        found = Sighting(ellipse, edges.outline, pupil, self.score)
        return found if self._has_iris_shape(ellipse) else None

    def _is_clear(self, pupil: Outline) -> bool:
        """Tell whether a pupil is well outlined, in enough pixels, and is not a dark iris."""
        has_size = 10 < pupil.ellipse.r_major < 0.68 * self._radius
        return has_size and pupil.noise < 0.008 * self._radius and pupil.support > 0.38

    def _has_iris_shape(self, ellipse: Ellipse) -> bool:
        has_size = 0.75 < ellipse.r_major / self._radius < 1.4
        return has_size and ellipse.r_minor > 0.4 * ellipse.r_major


def _search(pixels: Pixels, radius: float) -> Sighting | None:
    guesses = iris_candidates(pixels, radius)
    if not guesses:
        return None
    darkest = _Lead(pixels, radius, guesses[0])
    if darkest.anchor and (found := darkest.measure()):
        return found
    others = [_Lead(pixels, radius, guess, seek_pupil=False) for guess in guesses[1:]]
    best = max([darkest, *others], key=lambda lead: lead.score)
    retries = (_Lead(pixels, radius, guess).measure() for guess in (best.rough, *guesses[1:]))
    return next(filter(None, retries), None)


def find_any_size(pixels: Pixels, smallest: float = 11) -> Sighting | None:
    """Search for an iris of unknown size."""
    largest = min(pixels.shape[:2]) / 2
    radii = largest / 1.3 ** np.arange(math.floor(math.log(largest / smallest, 1.3)) + 1)
    found = [sighting for radius in radii if (sighting := _search(pixels, radius))]

    def merit(sighting: Sighting) -> float:
        # In an eye's picture the socket is larger than the iris, and its corners are smaller.
        oddness = math.log(sighting.ellipse.r_major / (_USUAL_SHARE * pixels.shape[1])) / 0.55
        return sighting.score * sighting.limbus.support * math.exp(-0.5 * oddness**2)

    best = max(found, key=merit, default=None)
    # In infrared a pupil makes a fine iris. It is whole and sharp, as an iris under lids is not.
    for sighting in found:
        pupil, size = sighting.pupil, sighting.ellipse.r_major
        if best and pupil and _is_same(pupil.ellipse, best.ellipse):
            best = sighting if pupil.support > 0.5 and pupil.noise < 0.007 * size else best
    return best


def _is_same(first: Ellipse, second: Ellipse) -> bool:
    difference = np.linalg.norm(to_coefficients(first) - to_coefficients(second))
    return bool(difference < 0.15 * first.r_major)
