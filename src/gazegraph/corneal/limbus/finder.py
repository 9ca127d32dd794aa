"""The default limbus finder: which guesses to follow, and which sighting to believe."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.limbus.measurement import Lead, Sighting
from gazegraph.corneal.limbus.search import iris_candidates
from gazegraph.geometry.ellipse import to_coefficients
from gazegraph.messages.limbus import Ellipse

_SURE_ODDS = 5.0
"""Log odds at which the search ends."""
_WHOLE_PUPIL = 0.66
"""The share of its outline that shows."""
_STILL_TRACKED = 0.75
"""The share of the best score since the last search below which the crop is searched again."""


class EdgeFinder:
    """Starts from the previous frame's limbus, and searches when that leads nowhere."""

    def __init__(self) -> None:
        self._best_score = 0.0

    def expected_radius(self, limbus_radius: float) -> float:
        return limbus_radius

    def find(
        self, pixels: Pixels, radius: float, previous: Ellipse | None = None
    ) -> Sighting | None:
        found = Lead(pixels, radius, _rounder(previous)).measure() if previous else None
        if not found or found.score < _STILL_TRACKED * self._best_score:
            rivals = filter(None, (found, _search(pixels, radius)))
            found = max(rivals, key=lambda sighting: sighting.score, default=None)
            self._best_score = 0.0
        self._best_score = max(self._best_score, found.score if found else 0.0)
        return found


def _rounder(ellipse: Ellipse) -> Ellipse:
    """A shape must be borne out in every frame, or it would creep along the lids."""
    return replace(ellipse, r_minor=ellipse.r_minor + (ellipse.r_major - ellipse.r_minor) / 2)


def _search(pixels: Pixels, radius: float) -> Sighting | None:
    seen = []
    for lead in _leads(pixels, radius):
        if found := lead.measure():
            seen.append(found)
            if found.log_odds > _SURE_ODDS:
                break
    return _likeliest(seen)


def _leads(pixels: Pixels, radius: float) -> Iterator[Lead]:
    """Yield the most promising first, since each costs time."""
    if not (guesses := iris_candidates(pixels, radius)):
        return
    darkest = Lead(pixels, radius, guesses[0])
    if darkest.anchor:
        yield darkest
    others = [Lead(pixels, radius, guess, seek_pupil=False) for guess in guesses[1:]]
    best = max([darkest, *others], key=lambda lead: lead.score)
    for guess in (best.rough, *guesses[1:]):
        yield Lead(pixels, radius, guess)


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
