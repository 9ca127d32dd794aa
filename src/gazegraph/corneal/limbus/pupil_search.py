"""The pupil roughly: from a guess at the limbus, or among the glints within a measured one."""

from functools import cache

import cv2
import numpy as np

from gazegraph.arrays import Integers
from gazegraph.corneal.eye_model import PUPIL_FORESHORTENING
from gazegraph.corneal.limbus.consensus import best_outline
from gazegraph.corneal.limbus.rough_outline import Sketch, green_and_red
from gazegraph.geometry.edges import Levels, Rays, grey, quantile, rise
from gazegraph.geometry.ellipse import directions, from_coefficients, to_coefficients
from gazegraph.messages.limbus import Ellipse

_RAYS, _STEPS, _REACH = 32, 44, 0.86
_LEAST_CONTRAST = 4
_BLOOM = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
_BEYOND_PUPIL = slice(27, 40)
_RADII, _OFFSETS = np.arange(8, 38), np.mgrid[-6:7:2, -6:7:2].reshape(2, -1).T
"""In samples along a ray, of which 50 reach the limbus."""
# A small circle fits a gap between glints by chance, and pupils lie near the iris's centre.
_PRIOR = _RADII**0.15 * np.exp(-(_OFFSETS**2).sum(axis=1, keepdims=True) / 180)
_LEAST_EVIDENCE = 0.35


def darkest_outline(sketch: Sketch, limbus: Ellipse) -> Ellipse | None:
    """Return the outline, of any shape, of the dark patch in the middle of an iris."""
    rays = Rays(sketch.from_image(limbus), _RAYS, 0.04, 0.84, 25)
    _, red = green_and_red(rays.sample(sketch.pixels))
    dark, pale = quantile(red[:, :8], 0.2), quantile(red[:, 19:], 0.5)
    if pale - dark < _LEAST_CONTRAST:
        return None
    levels = np.clip((red - dark) / (pale - dark), 0, 1)
    evidence = np.maximum(rise(levels, 0.8), 0) * (1.1 - levels)
    return sketch.to_image(best_outline(rays, evidence / (evidence + 0.1), 0.05)[0])


class GlintedIris:
    """An iris of known outline, in which whatever outshines it counts as unseen.

    Large glints cut the pupil's dark patch short, so only its rim beside them tells its size.
    """

    def __init__(self, sketch: Sketch, limbus: Ellipse) -> None:
        self._sketch = sketch
        coefficients = to_coefficients(sketch.from_image(limbus))
        coefficients[3:] *= PUPIL_FORESHORTENING
        self._rays = Rays(from_coefficients(coefficients), _RAYS, 0, _REACH, _STEPS)
        green, self._red = green_and_red(self._rays.sample(sketch.with_glints))
        unlit = grey(sketch.with_glints) < 1.1 * quantile(green[:, _BEYOND_PUPIL], 0.7) + 10
        self._clear = np.asarray(cv2.erode(unlit.astype(np.float32), _BLOOM), np.float32)

    def clear_along(self, ellipse: Ellipse, count: int) -> Levels:
        """Return zero where a glint lies on an outline and one elsewhere, for `count` rays."""
        return Rays(self._sketch.from_image(ellipse), count, 1, 1, 2).sample(self._clear)[:, 0]

    def pupil(self) -> Ellipse | None:
        """Try every size and offset of a pupil with the shape that the limbus implies."""
        slopes = rise(np.log(self._red + 15), 1.6)
        clear, steepness = self._rays.sample(self._clear), np.abs(slopes)
        evidence = clear * slopes / (steepness + quantile(steepness * clear, 0.8) + 1e-4)
        scores = evidence.take(_circles()).mean(axis=2)
        offset, radius = np.unravel_index((scores * _PRIOR).argmax(), scores.shape)
        if scores[offset, radius] < _LEAST_EVIDENCE:
            return None
        coefficients, step = to_coefficients(self._rays.ellipse), self._rays.step
        coefficients[:2] += _OFFSETS[offset] * step * coefficients[2]
        coefficients[2:] *= _RADII[radius] * step
        return self._sketch.to_image(from_coefficients(coefficients))


@cache
def _circles() -> Integers:
    """Return the flat index at which each circle crosses each ray: (offsets, radii, rays)."""
    shifts = np.rint(_OFFSETS @ directions(_RAYS).T).astype(np.int64)
    samples = np.clip(shifts[:, None] + _RADII[:, None], 0, _STEPS - 1)
    return np.asarray(samples + np.arange(_RAYS) * _STEPS)
