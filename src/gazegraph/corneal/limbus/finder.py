"""The default limbus finder: the network finds the iris, and edges then measure it."""

import math
from dataclasses import replace

from gazegraph.arrays import Pixels
from gazegraph.corneal.limbus import network
from gazegraph.corneal.limbus.edge_fit import LimbusEdges
from gazegraph.corneal.limbus.following import EdgeTemplate, has_edges_to_follow
from gazegraph.corneal.limbus.outline import Iris
from gazegraph.corneal.limbus.pupil import find_pupil, is_clear
from gazegraph.corneal.limbus.rough_iris import RoughIris, look_at, search
from gazegraph.geometry.ellipse import apart, mean_radius, moved
from gazegraph.messages.limbus import Ellipse

SMALLEST_RADIUS = 6
LEAST_ODDS, _SURE_ODDS = 3.0, 6.0
"""Log odds above which something is an iris, and above which the search ends."""
_PLACES = 3
_SIZE_RANGE = 1.45
"""How many times larger or smaller than expected an iris may be."""
_CENTRED_WITHIN = 0.25
"""Radii. The network is most exact about an iris in the middle of its window."""
_MOST_FRAMES_FOLLOWED = 14
"""By their edges alone, before the network looks again."""
_LIDS_AT_REST = 0.1
_SIZE_STEP = 1.5
_EYE_IN_IRISES = 3.5
"""A whole eye in shadow can pass for an iris, up to this many times the size of its own."""
_FEWEST_RADII_ACROSS = 2.5
_MOST_RADII_ACROSS = 110
"""A portrait's irises are larger than this share of the picture, and searching costs its square."""


class EdgeFinder:
    """Starts from the previous frame's limbus, and searches when that leads nowhere."""

    def __init__(self) -> None:
        self._template: EdgeTemplate | None = None
        self._followed, self._opening = 0, math.nan

    def expected_radius(self, limbus_radius: float) -> float:
        return limbus_radius

    def find(self, pixels: Pixels, radius: float, previous: Ellipse | None = None) -> Iris | None:
        is_fresh = self._followed < _MOST_FRAMES_FOLLOWED
        if (
            previous
            and is_fresh
            and self._template
            and (iris := self._template.find(pixels, previous))
        ):
            self._followed += 1
            return iris
        rough = _near(pixels, previous) if previous else None
        if not (rough and _is_iris(rough, radius)):
            rough = likeliest(pixels, radius)
        iris = measure(pixels, rough) if rough else None
        self._template, self._followed = None, 0
        opening, self._opening = self._opening, iris.lids.opening if iris else 0.0
        # Edges show a lid that comes, but not one that goes.
        lids_move = abs(opening - self._opening) > _LIDS_AT_REST
        if iris and previous and not lids_move and has_edges_to_follow(iris):
            self._template = EdgeTemplate(pixels, iris)
        return iris


def find_any_size(pixels: Pixels) -> Iris | None:
    """Search for an iris of unknown size, the largest first."""
    sides, found = pixels.shape[:2], []
    radius = min(sides) / _FEWEST_RADII_ACROSS
    least = max(network.RADIUS, math.sqrt(math.prod(sides)) / _MOST_RADII_ACROSS)
    while radius >= least:
        if rough := likeliest(pixels, radius):
            found.append(rough)
            if rough.log_odds > _SURE_ODDS:
                least = max(least, radius / _EYE_IN_IRISES)
        radius /= _SIZE_STEP
    best = max(found, key=lambda rough: rough.log_odds, default=None)
    return measure(pixels, best) if best else None


def _near(pixels: Pixels, guess: Ellipse, both_ways: bool = False) -> RoughIris:
    rough = look_at(pixels, guess, both_ways)
    growth = abs(mean_radius(rough.ellipse) - mean_radius(guess))
    is_centred = apart(rough.ellipse, guess) + growth < _CENTRED_WITHIN * guess.r_major
    return rough if is_centred else look_at(pixels, rough.ellipse, both_ways)


def likeliest(pixels: Pixels, radius: float) -> RoughIris | None:
    """Search the whole picture for an iris of about `radius` pixels."""
    found = []
    for place in search(pixels, radius, _PLACES):
        if _is_iris(rough := _near(pixels, place.ellipse, both_ways=True), radius):
            found.append(rough)
            if rough.log_odds > _SURE_ODDS:
                break
    return max(found, key=lambda rough: rough.log_odds, default=None)


def _is_iris(rough: RoughIris, radius: float) -> bool:
    has_size = 1 / _SIZE_RANGE < mean_radius(rough.ellipse) / radius < _SIZE_RANGE
    return has_size and rough.log_odds > LEAST_ODDS


def measure(pixels: Pixels, rough: RoughIris) -> Iris:
    """Place the limbus and the pupil of a rough iris by their edges."""
    to_pupil = rough.pupil.cx - rough.ellipse.cx, rough.pupil.cy - rough.ellipse.cy
    pupil = find_pupil(pixels, moved(rough.ellipse, *to_pupil))
    anchor = pupil if pupil and is_clear(pupil, rough.ellipse) else None
    edges = LimbusEdges(pixels, rough, anchor)
    ellipse = edges.ellipse()
    if not anchor and edges.is_sharp:
        pupil = find_pupil(pixels, moved(ellipse, *to_pupil))
    if pupil:
        # In a soft picture, glints melt into the pupil's edge and move it.
        pupil = replace(pupil, doubt=pupil.doubt * edges.outline.doubt)
    return Iris(ellipse, edges.outline, pupil, rough.lids)
