"""How much an outline and its contents look like an iris, by cues that shadows do not change."""

import math

import numpy as np

from gazegraph.corneal.limbus.edge_fit import LimbusEdges
from gazegraph.corneal.limbus.rough_outline import Sketch, green_and_red
from gazegraph.geometry.edges import Rays, quantile, rise
from gazegraph.geometry.ellipse import directions
from gazegraph.messages.limbus import Ellipse

_RAYS = 48
_DOWN = directions(_RAYS)[:, 1]
_BELOW_LID, _UNSHADED, _UNCOVERED = _DOWN > -0.4, _DOWN > -0.3, _DOWN > -0.75
_SIDES = _BELOW_LID & (_DOWN < 0.75)
# Samples lie a twentieth of the radius apart, and number 18 is on the outline.
_CENTRE, _IRIS, _SCLERA = slice(0, 5), slice(9, 15), slice(20, 24)
_RIM, _NEAR_RIM, _ROUND_RIM = slice(17, 20), slice(16, 21), slice(10, 27)


def iris_log_odds(sketch: Sketch, ellipse: Ellipse, edges: LimbusEdges, score: float) -> float:
    """Return more than zero for an iris. Each cue alone is met by some ear, curl or hair band."""
    rays = Rays(sketch.from_image(ellipse), _RAYS, 0.1, 1.6, 31)
    green, _ = green_and_red(rays.sample(sketch.pixels))
    levels = np.log(green + (0.1 * green.mean() + 2))

    slopes = rise(levels, 1.0)
    outward = np.maximum(slopes[:, _RIM].max(axis=1), 0)
    # At the sides, where no lid can fake it, the rim is the only edge.
    lone_rim = (outward / (np.abs(slopes[:, _ROUND_RIM]).sum(axis=1) + 0.05))[_SIDES].mean()
    # A straight edge only touches the outline, and crosses it on the other rays.
    wrapped = np.vstack([levels[-1:], levels, levels[:1]])[:, _NEAR_RIM]
    along = np.abs(wrapped[2:] - wrapped[:-2]).mean(axis=1)
    curved_rim = (outward**2 / (outward**2 + along**2 + 2e-4))[_BELOW_LID].mean()

    iris = levels[:, _IRIS].mean(axis=1)
    step = levels[_SIDES, _SCLERA].mean() - iris[_SIDES].mean()
    pupil = max(quantile(iris[_UNCOVERED], 0.5) - quantile(levels[:, _CENTRE], 0.3), 0)
    unevenness = iris[_UNSHADED].std() / (max(step, pupil) + 0.1)
    darkness = max(1 - sketch.level_inside(ellipse) / (edges.sclera + 1), 0.01)
    outlined = darkness * edges.sideways * score / (edges.sclera + 1)

    # Rounded from a logistic regression on eyes in light, shade and blur, against other things.
    return float(
        2.4 * math.log(outlined + 1e-6)
        + 43 * lone_rim
        + 13 * curved_rim
        + 14 * min(pupil, 0.4)
        - 4 * math.log(unevenness + 0.15)
        - 16 * (1 - ellipse.r_minor / ellipse.r_major)
        + 3.7
    )
