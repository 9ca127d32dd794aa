"""The limbus roughly, from a guess that may be off by a third of its radius."""

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.limbus.consensus import best_outline
from gazegraph.geometry.edges import Levels, Rays, quantile, rise, shrink
from gazegraph.geometry.ellipse import directions, moved
from gazegraph.messages.limbus import Ellipse

_RADIUS = 24
_RAYS = 48
_BEYOND = 3
"""Samples from an edge to what lies outside it."""
_SIDEWAYS = (0.35 + 0.65 * directions(_RAYS)[:, :1] ** 2).astype(np.float32)
_FREE, _HELD = (0.006, 0), (0.018, 0.01)
"""Stiffness and anchoring of an outline, without a pupil and with one."""
_GLINT = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))


class Sketch:
    """The surroundings of a guess, small and without glints."""

    def __init__(self, pixels: Pixels, guess: Ellipse) -> None:
        reach = 1.9 * guess.r_major
        left, top = (
            int(max(min(centre, size) - reach, 0))
            for centre, size in ((guess.cx, pixels.shape[1]), (guess.cy, pixels.shape[0]))
        )
        part = pixels[top : top + int(2 * reach), left : left + int(2 * reach)]
        self.with_glints, self._scale = shrink(part, guess.r_major / _RADIUS)
        self._corner = left + (self._scale - 1) / 2, top + (self._scale - 1) / 2
        opened = cv2.morphologyEx(self.with_glints, cv2.MORPH_OPEN, _GLINT)
        self.pixels = np.asarray(opened, np.uint8)
        ring = Rays(self.from_image(guess), 24, 0.55, 0.8, 3).sample(self.pixels)
        self._iris_level = quantile(np.minimum(*green_and_red(ring)), 0.5)

    def from_image(self, ellipse: Ellipse) -> Ellipse:
        left, top = self._corner
        return moved(ellipse, -left / self._scale, -top / self._scale, 1 / self._scale)

    def to_image(self, ellipse: Ellipse) -> Ellipse:
        return moved(ellipse, *self._corner, self._scale)

    def level_inside(self, ellipse: Ellipse) -> float:
        """Return the median green of the disc."""
        disc = Rays(self.from_image(ellipse), 16, 0.25, 0.8, 5).sample(self.pixels)
        return quantile(green_and_red(disc)[0], 0.5)

    def limbus(self, guess: Ellipse, pupil_share: float = 0) -> tuple[Ellipse, float]:
        """Return the best outline near a guess, and a score by which to compare outlines.

        A guess that is the pupil enlarged is held to, and `pupil_share` of it is left out.
        """
        start = self.from_image(guess)
        rays = Rays(start, _RAYS, 0.56, 1.6, 30)
        green, red = green_and_red(rays.sample(self.pixels))
        white = _whiteness(green[:, _BEYOND:], red[:, _BEYOND:])
        # Nothing darker than the iris counts, which removes the pupil's edge and most lashes.
        levels = np.maximum(np.minimum(green, red), 0 if pupil_share else self._iris_level)
        outward = np.maximum(rise(levels, 1.0), 0)
        wrapped = np.vstack([levels[-1:], levels, levels[:1]])
        along = cv2.blur(wrapped[2:] - wrapped[:-2], (3, 1)) * (rays.step * _RAYS / (4 * np.pi))
        outward *= outward**2 / (outward**2 + 2 * along**2 + 1e-9)
        # The sclera is bright, and nothing beyond it is brighter.
        brightest = np.maximum.accumulate(levels[:, ::-1], axis=1)[:, ::-1] + 1
        share = levels / brightest
        bright = (levels / 255 * share * share * share)[:, _BEYOND:]
        evidence = outward[:, :-_BEYOND] * (0.25 + 0.75 * white) * bright
        evidence[:, : max(int((pupil_share + 0.15 - rays.inner) / rays.step), 0)] = 0
        typical = quantile(evidence.max(axis=1), 0.75) + 0.02
        evidence = evidence / (evidence + typical / 4) * _SIDEWAYS
        ellipse, support = best_outline(rays, evidence, *(_HELD if pupil_share else _FREE))
        return self.to_image(ellipse), support * typical**0.5


def green_and_red(samples: Levels) -> tuple[Levels, Levels]:
    """Return two channels of BGR samples; for grey ones, the samples twice."""
    if samples.ndim == 2:
        return samples, samples
    return np.ascontiguousarray(samples[..., 1]), np.ascontiguousarray(samples[..., 2])


def _whiteness(green: Levels, red: Levels) -> Levels:
    """Return one where samples are as little red as the sclera, falling to zero for skin.

    Both ends come from the samples themselves, so the light's colour does not matter.
    """
    redness = np.log((red + 8) / (green + 8))
    sclera = quantile(redness[green >= quantile(green, 0.6)], 0.15)
    spread = max(0.5 * (quantile(redness, 0.75) - sclera), 0.04)
    return np.asarray(np.exp(-0.5 * (np.maximum(redness - sclera, 0) / spread) ** 2))
