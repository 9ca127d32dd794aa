"""The pattern that the lights make on the cornea, and the pupil's place in it."""

import cmath
import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from gazegraph.errors import InputError
from gazegraph.mapping.base import (
    MAX_GLINTS,
    NOWHERE,
    Complexes,
    Numbers,
    as_pairs,
    evenly,
    spread,
    stored_points,
)
from gazegraph.mapping.glint_matching import commonest_pattern, is_plausible, match_glints
from gazegraph.mapping.normalisation import Normalisation
from gazegraph.storage import Document

_MAX_MISFIT = 0.12
"""How far a glint may lie off the best similarity, as a share of the pattern's spread."""
_ROWS_TO_CHECK = 100
_NEAR_CALIBRATED_RANGE = 0.15


class GlintPattern:
    """Normalises pupils, whatever the order of the glints and despite missing or false ones.

    `glints` are the pattern's pixels at calibration, centred. A pupil's *place* is where it lies in
    that pattern, in units of the pattern's spread. With one light it is pixels from glint 0.

    `labelled_range` holds two corners of the calibrated places if the calibration's columns kept
    to their lights; the columns may then say which lights made two glints that fit several pairs.
    """

    def __init__(
        self,
        glints: Complexes,
        stiffness: tuple[float, float],
        labelled_range: Complexes | None = None,
    ) -> None:
        if len(glints) > MAX_GLINTS or len(np.unique(glints)) < len(glints):
            raise InputError(f"a pattern needs 1 to {MAX_GLINTS} glints at different places")
        self.glints, self.labelled_range = glints, labelled_range
        self._size = spread(glints) or 1.0
        self.places = glints / self._size
        self._stiffness = stiffness
        self._normalisation: Callable[[int], Normalisation] = lru_cache(256)(self._build)
        # Angles start in the middle of the widest gap, so that a roll does not change their order.
        angles = np.sort(np.angle(glints))
        gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
        self._to_gap = -cmath.rect(1, -(angles + gaps / 2)[gaps.argmax()])
        self._by_angle = (
            Normalisation(self.places[np.argsort(np.angle(glints * self._to_gap))], stiffness)
            if len(glints) > 1
            else None
        )

    @classmethod
    def learn(cls, points: Complexes, stiffness: tuple[float, float]) -> "GlintPattern":
        """Find the pattern in a calibration's rows of pupil and glints."""
        rows = points[evenly(len(points), _ROWS_TO_CHECK)]
        glints = commonest_pattern(points[:, 1:])
        if len(glints) == 1:
            return cls(glints, stiffness)
        ordered, _ = match_glints(rows[:, 1:], glints)
        pattern = cls(glints, stiffness)
        if (
            ordered.shape == rows[:, 1:].shape
            and (ordered == rows[:, 1:])[~np.isnan(ordered)].all()
        ):
            places = as_pairs(pattern.locate_many(points)[0])
            pattern.labelled_range = np.array(
                [complex(*np.nanmin(places, axis=0)), complex(*np.nanmax(places, axis=0))]
            )
        return pattern

    @classmethod
    def from_state(cls, state: Document, stiffness: tuple[float, float]) -> "GlintPattern":
        corners = state["labelled_range"]
        return cls(stored_points(state["glints"]), stiffness, corners and stored_points(corners, 2))

    def state(self) -> Document:
        corners = None if self.labelled_range is None else as_pairs(self.labelled_range).tolist()
        return {"glints": as_pairs(self.glints).tolist(), "labelled_range": corners}

    def locate_one(self, points: list[complex]) -> tuple[complex, float]:
        """Return the pupil's place, and the pattern's size over that at calibration."""
        pupil, *glints = points
        if not self._by_angle:
            return pupil - glints[0], 1.0
        seen = [glint - pupil for glint in glints if glint == glint]
        if len(seen) == len(self.glints):
            centre, to_gap = sum(seen) / len(seen), self._to_gap
            seen.sort(key=lambda glint: cmath.phase((glint - centre) * to_gap))
            if math.isfinite(abs(centre)):
                forms = self._by_angle.forms.dot(seen).tolist()
                place, size, fits = self._solve(self._by_angle, forms)
                if fits:
                    return place, size
        with np.errstate(all="ignore"):
            places, sizes = self._search(np.array([points]))
        return complex(places[0]), float(sizes[0])

    def locate_many(self, points: Complexes) -> tuple[Complexes, Numbers]:
        """Do as `locate_one` for rows of pupil and glints."""
        count = len(self.glints)
        if not self._by_angle:
            return points[:, 0] - points[:, 1], np.ones(len(points))
        with np.errstate(all="ignore"):
            if points.shape[1] <= count:
                return self._search(points)
            # Nearly always all glints are there, and sorting them by angle is enough.
            seen = np.subtract(points[:, 1 : count + 1].T, points[:, 0], order="C")
            around = ((seen - seen.mean(axis=0)) * self._to_gap).astype(np.complex64)
            order = np.angle(around).argsort(axis=0)
            forms = self._by_angle.forms @ seen.take(order * len(points) + np.arange(len(points)))
            places, sizes, fits = self._solve(self._by_angle, forms)
            rest = np.flatnonzero(~fits | np.isfinite(points[:, count + 1 :]).any(axis=1))
            if len(rest):
                places[rest], sizes[rest] = self._search(points[rest])
        return places, sizes

    def _search(self, points: Complexes) -> tuple[Complexes, Numbers]:
        glints = points[:, 1:] - points[:, :1]
        ordered, tied = match_glints(glints, self.glints)
        if self.labelled_range is None or glints.shape[1] < len(self.glints):
            return self._locate_ordered(ordered)
        ordered[tied] = glints[tied, : len(self.glints)]
        places, sizes = self._locate_ordered(ordered)
        # Mislabelled glints would move the place by the pattern's width, out of this range.
        low, high = as_pairs(self.labelled_range)
        margin = _NEAR_CALIBRATED_RANGE * (high - low)
        inside = ((as_pairs(places) > low - margin) & (as_pairs(places) < high + margin)).all(
            axis=1
        )
        places[tied & ~inside] = NOWHERE
        return places, sizes

    def _locate_ordered(self, glints: Complexes) -> tuple[Complexes, Numbers]:
        places, sizes = np.full(len(glints), NOWHERE), np.full(len(glints), np.nan)
        seen = np.isfinite(glints)
        subsets = seen @ (1 << np.arange(len(self.glints)))
        for subset in set(subsets[seen.sum(axis=1) > 1].tolist()):
            rows = np.flatnonzero(subsets == subset)
            normalisation = self._normalisation(subset)
            forms = normalisation.forms @ glints[rows][:, seen[rows[0]]].T
            place, sizes[rows], fits = self._solve(normalisation, forms)
            places[rows] = np.where(fits, place, NOWHERE)
        return places, sizes

    def _build(self, subset: int) -> Normalisation:
        lights = (subset >> np.arange(len(self.glints))) & 1 == 1
        return Normalisation(self.places[lights], self._stiffness)

    def _solve(self, normalisation: Normalisation, forms: Numbers) -> tuple[Numbers, ...]:
        place, turn, misfits = normalisation.solve(forms)
        size = abs(turn)
        fits, limit = is_plausible(turn * (1 / self._size)), _MAX_MISFIT * size
        for misfit in misfits:
            fits &= abs(misfit) < limit
        return place, size / self._size, fits
