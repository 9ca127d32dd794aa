"""A measured iris in the next frames of a fixation, where only its edges need measuring again."""

import math

import cv2
import numpy as np

from gazegraph.arrays import Floats, Mask, Pixels
from gazegraph.corneal.limbus.outline import Iris, Outline
from gazegraph.geometry.edges import RED, Levels, linear_light, refine_peaks, rise
from gazegraph.geometry.ellipse import CENTRE, linearise, moved, to_coefficients, tukey
from gazegraph.messages.limbus import Ellipse

_STEP, _LEAST_STEP_PX = 0.01, 0.35
"""Between samples across an edge, in radii."""
_FAR, _NEAR, _MARGIN = 14, 3, 5
"""Samples searched for the iris's movement, then for each edge, and needed beyond for smoothing."""
_SMOOTHING = 2.0
_ABREAST = np.array([-2.0, 0, 2.0], np.float32)
"""Samples along the edge that are averaged."""
_AVERAGE = np.full(len(_ABREAST), 1 / len(_ABREAST), np.float32)
_STAY = 0.1 * np.eye(2)
_LEAST_POINTS = 10
_SAME_WITHIN = 0.8
"""The scatter in samples of edges that have merely moved with the rest."""
_AS_STEEP_WITHIN = 0.5
_STILL_THERE = 0.85
"""The share of an outline's weight that must have done so."""


def has_edges_to_follow(iris: Iris) -> bool:
    return len(iris.limbus.counted.points) >= _LEAST_POINTS


class EdgeTemplate:
    """The edges of an iris in one frame, to be found again in later ones."""

    def __init__(self, pixels: Pixels, iris: Iris) -> None:
        self._iris, self._step = iris, max(_STEP * iris.ellipse.r_major, _LEAST_STEP_PX)
        self._outlines = [one.counted for one in (iris.limbus, iris.pupil) if one]
        self._points = np.vstack([one.points for one in self._outlines])
        self._normals = np.vstack([_normals(one) for one in self._outlines])
        self._limbus = slice(len(self._outlines[0].points))
        self._sway = np.zeros(2)
        # Only changes count, so this measure's own bias drops out.
        self._bias, self._steepness = self._offsets(_red(pixels), np.zeros(2), slice(None), _NEAR)

    def find(self, pixels: Pixels, guess: Ellipse) -> Iris | None:
        """Return the iris near a guess, or None if it has turned or been covered since."""
        rim, limbus, red = self._iris.ellipse, self._limbus, _red(pixels)
        if not math.isclose(guess.r_major, rim.r_major, rel_tol=_STEP):
            return None
        guessed = np.array([guess.cx - rim.cx, guess.cy - rim.cy])
        # A head mostly sways on as it did, which spares the wider search.
        if not (found := self._near(red, guessed + self._sway)):
            offsets, likeness = self._changes(red, guessed, limbus, _FAR)
            weights = self._outlines[0].weights * likeness
            movement, _ = self._movement(offsets, limbus, weights, _FAR / 3)
            found = self._near(red, guessed + movement)
        if found:
            self._sway = np.array([found.ellipse.cx - guess.cx, found.ellipse.cy - guess.cy])
        return found

    def _near(self, red: Pixels, shift: Floats) -> Iris | None:
        iris, limbus = self._iris, self._limbus
        offsets, likeness = self._changes(red, shift, slice(None), _NEAR)
        points = self._points + shift + self._normals * offsets[:, None]
        found, shifts = [], []
        for outline, part in zip(self._outlines, (limbus, slice(limbus.stop, None)), strict=False):
            weights = outline.weights * likeness[part]
            own, kept = self._movement(offsets[part], part, weights, _SAME_WITHIN)
            is_in_reach = math.hypot(*own) < (_NEAR - 1) * self._step
            if not is_in_reach or kept.sum() < _STILL_THERE * outline.weights.sum():
                return None
            shifts.append((shift + own).tolist())
            ellipse = moved(outline.ellipse, *shifts[-1])
            found.append(Outline(ellipse, points[part], kept, outline.noise, outline.doubt))
        pupil = found[1] if iris.pupil else None
        return Iris(moved(iris.ellipse, *shifts[0]), found[0], pupil, iris.lids)

    def _changes(self, red: Pixels, shift: Floats, part: slice, reach: int) -> tuple[Floats, Mask]:
        """Return how far each edge has moved out beyond `shift`, and whether it is as steep."""
        offsets, steepness = self._offsets(red, shift, part, reach)
        before = self._steepness[part]
        return offsets - self._bias[part], np.abs(steepness - before) < _AS_STEEP_WITHIN * before

    def _offsets(
        self, red: Pixels, shift: Floats, part: slice, reach: int
    ) -> tuple[Floats, Levels]:
        """Return how many pixels outside each moved point the steepest rise is, and its slope."""
        steps = np.arange(-reach - _MARGIN, reach + _MARGIN + 1, dtype=np.float32)
        starts = (self._points[part] + shift).astype(np.float32).view(np.complex64)
        outward = (self._normals[part] * self._step).astype(np.float32).view(np.complex64)
        grid = starts + outward * (steps + np.complex64(1j) * _ABREAST[:, None]).ravel()
        where = grid.view(np.float32).reshape(len(grid), -1, 2)
        samples = cv2.remap(red, where, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        levels = _AVERAGE @ samples.reshape(len(grid), len(_ABREAST), -1)
        slopes = rise(linear_light(levels), _SMOOTHING)
        searched = slopes[:, _MARGIN:-_MARGIN]
        places = refine_peaks(slopes, searched.argmax(axis=1) + _MARGIN) - (reach + _MARGIN)
        return places * self._step, searched.max(axis=1)

    def _movement(
        self, offsets: Floats, part: slice, weights: Floats, samples: float
    ) -> tuple[Floats, Floats]:
        """Return the shift that explains offsets of about `samples`, and the weights they keep."""
        normals, kept = self._normals[part], weights
        for scatter in dict.fromkeys((samples, _SAME_WITHIN)):
            weighted = normals.T * kept
            shift = cv2.solve(weighted @ normals + _STAY, weighted @ offsets[:, None])[1][:, 0]
            kept = weights * tukey(offsets - normals @ shift, scatter * self._step)
        return np.asarray(shift, float), kept


def _red(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.extractChannel(pixels, RED), np.uint8)


def _normals(outline: Outline) -> Floats:
    _, movement = linearise(to_coefficients(outline.ellipse), outline.points)
    return np.ascontiguousarray(movement[:, CENTRE])
