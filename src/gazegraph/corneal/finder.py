"""The default limbus finder: search, outline, measure, and refuse what is not an iris."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.edges import grey, shrink
from gazegraph.corneal.ellipse import circle, from_coefficients, to_coefficients
from gazegraph.corneal.eye_model import PUPIL_FORESHORTENING
from gazegraph.corneal.limbus import LimbusEdges
from gazegraph.corneal.outline import Outline
from gazegraph.corneal.pupil import find_pupil
from gazegraph.corneal.search import iris_candidates
from gazegraph.corneal.sketch import Sketch
from gazegraph.messages.limbus import Ellipse

_SIZE_SPREAD = 0.25
_WITH_PUPIL = 1.3
"""How much a pupil at its centre adds to an outline's score."""
_STILL_TRACKED = 0.7
"""The share of the previous frame's score below which the whole crop is searched again."""
DEBUG = {}


@dataclass(frozen=True, eq=False)
class Sighting:
    """An iris: its whole outline, the edges that were seen, and a score among rivals."""

    ellipse: Ellipse
    limbus: Outline
    pupil: Outline | None
    score: float


@dataclass(frozen=True, eq=False)
class _Lead:
    sketch: Sketch
    rough: Ellipse
    pupil: Outline | None
    score: float


class EdgeFinder:
    """Starts from the previous frame's limbus, and searches when that leads nowhere."""

    def __init__(self) -> None:
        self._score = 0.0

    def expected_radius(self, limbus_radius: float) -> float:
        return limbus_radius

    def find(
        self, pixels: Pixels, radius: float, previous: Ellipse | None = None
    ) -> Sighting | None:
        found = None
        if previous:
            found = _measure(pixels, radius, _follow(pixels, radius, previous, by_pupil=True))
        if not found or found.score < _STILL_TRACKED * self._score:
            rivals = filter(None, (found, _search(pixels, radius)))
            found = max(rivals, key=lambda sighting: sighting.score, default=None)
        self._score = found.score if found else 0.0
        return found


def find_any_size(pixels: Pixels, smallest: float = 12) -> Sighting | None:
    """Search for an iris of unknown size."""
    largest = min(pixels.shape[:2]) / 2.2
    radii = largest / 1.35 ** np.arange(max(math.log(largest / smallest, 1.35), 0) + 1)
    found = [sighting for radius in radii if (sighting := _search(pixels, radius))]
    best = max(found, key=lambda sighting: sighting.score, default=None)
    # A pupil makes a fine iris, unless it is known to be a pupil.
    for sighting in found:
        if best and sighting.pupil and _is_same(sighting.pupil.ellipse, best.ellipse):
            best = sighting
    return best


def _is_same(first: Ellipse, second: Ellipse) -> bool:
    difference = np.linalg.norm(to_coefficients(first) - to_coefficients(second))
    return bool(difference < 0.2 * first.r_major)


def is_blurred(pixels: Pixels, radius: float) -> bool:
    """Tell whether a picture has shapes but lacks the fine detail of lashes and glints."""
    levels = grey(shrink(pixels, radius / 16)[0]).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(levels, (0, 0), sigma) for sigma in (0.7, 1.4, 2.8))
    DEBUG["blur"] = np.std(fine - middle) / (np.std(middle - coarse) + 1e-9)
    return bool(np.std(fine - middle) < 0.5 * np.std(middle - coarse))


def _search(pixels: Pixels, radius: float) -> Sighting | None:
    guesses = iris_candidates(pixels, radius)
    leads = [_follow(pixels, radius, guess, by_pupil=True) for guess in guesses[:1]]
    leads += [_follow(pixels, radius, guess, by_pupil=False) for guess in guesses[1:]]
    if not leads:
        return None
    best = max(leads, key=lambda lead: lead.score)
    if not best.pupil:
        rough, _ = best.sketch.limbus(best.rough)
        best = replace(best, rough=rough, pupil=find_pupil(pixels, best.sketch, rough))
    return _measure(pixels, radius, best)


def _follow(pixels: Pixels, radius: float, guess: Ellipse, by_pupil: bool) -> _Lead:
    """Outline the limbus near a guess; round the pupil, if one is sought and found."""
    sketch = Sketch(pixels, circle(guess.cx, guess.cy, radius))
    pupil = find_pupil(pixels, sketch, guess) if by_pupil else None
    if pupil:
        coefficients = to_coefficients(pupil.ellipse)
        coefficients[3:] /= PUPIL_FORESHORTENING
        coefficients[2:] *= guess.r_major / from_coefficients(coefficients).r_major
        share = pupil.ellipse.r_major / guess.r_major
        rough, score = sketch.limbus(from_coefficients(coefficients), share)
    else:
        rough, score = sketch.limbus(guess)
    misfit = math.log(max(rough.r_major / radius, 1e-3)) / _SIZE_SPREAD
    return _Lead(
        sketch, rough, pupil, score * math.exp(-0.5 * misfit**2) * (_WITH_PUPIL if pupil else 1)
    )


def _measure(pixels: Pixels, radius: float, lead: _Lead) -> Sighting | None:
    if not _has_iris_shape(lead.rough, radius):
        return None
    edges = LimbusEdges(pixels, lead.rough)
    ellipse = edges.ellipse(lead.pupil)
    DEBUG.update(edges=edges, lead=lead)
    if not _has_iris_shape(ellipse, radius):
        return None
    return Sighting(ellipse, edges.outline, lead.pupil, lead.score)


def _has_iris_shape(ellipse: Ellipse, radius: float) -> bool:
    return 0.7 < ellipse.r_major / radius < 1.4 and ellipse.r_minor > 0.4 * ellipse.r_major
