"""From one guess to a measured iris, or to the verdict that it is none."""

import math
from dataclasses import dataclass, replace

from gazegraph.arrays import Pixels
from gazegraph.corneal.eye_model import PUPIL_FORESHORTENING
from gazegraph.corneal.limbus.edge_fit import LimbusEdges
from gazegraph.corneal.limbus.iris_score import iris_log_odds
from gazegraph.corneal.limbus.outline import Outline
from gazegraph.corneal.limbus.pupil import find_pupil, find_pupil_within
from gazegraph.corneal.limbus.rough_outline import Sketch
from gazegraph.geometry.ellipse import apart, circle, from_coefficients, to_coefficients
from gazegraph.messages.limbus import Ellipse

_SIZE_SPREAD = 0.22
_MOST_CLUTTER = 0.5
_CLEAR_PUPIL_ODDS = 16.0
"""Such a pupil vouches for a limbus that is faint, as in infrared, or mostly out of the picture."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """An iris: its whole outline, the edges that were seen, and a score among rivals."""

    ellipse: Ellipse
    limbus: Outline
    pupil: Outline | None
    score: float
    log_odds: float = 0.0
    """That it is an iris."""


class Lead:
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
