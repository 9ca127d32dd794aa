"""The pattern that the lights make on the cornea, and the pupil's place in it."""

import cmath
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gazegraph.errors import InputError
from gazegraph.files.storage import Document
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
from gazegraph.mapping.glint_matching import MAX_ROLL, commonest_pattern, is_plausible, match_glints
from gazegraph.mapping.normalisation import Normalisation

_MAX_MISFIT = 0.12
_ROWS_TO_CHECK = 100
_RANGE_MARGIN = 0.15


class Trust(NamedTuple):
    """How far the glints are believed when they differ from the pattern."""

    stiffness: tuple[float, float] = 0.0, 0.0
    """See `Normalisation`."""
    misfit: float = _MAX_MISFIT
    """How far one of four or more may lie off the best similarity, in the pattern's spreads."""
    pair_roll: float = MAX_ROLL
    """Radians that two glints may roll, which is the only sign that one of them is false."""


class GlintPattern:
    """Normalises pupils, whatever the order of the glints and despite missing or false ones.

    `glints` are the pattern's pixels at calibration, centred. A pupil's *place* is where it lies in
    that pattern, in units of the pattern's spread. With one light it is pixels from glint 0.

    `labelled_range` holds two corners of the calibrated places if the calibration's columns kept
    to their lights; the columns may then say which lights made two glints that fit several pairs.
    """

    def __init__(
        self, glints: Complexes, trust: Trust, labelled_range: Complexes | None = None
    ) -> None:
        if len(glints) > MAX_GLINTS or len(np.unique(glints)) < len(glints):
            raise InputError(f"a pattern needs 1 to {MAX_GLINTS} glints at different places")
        self.glints, self.labelled_range = glints, labelled_range
        self._size = spread(glints) or 1.0
        self.places = glints / self._size
        self._trust = trust
        self._normalisation: Callable[[int], Normalisation] = lru_cache(256)(self._build)
        # Angles start in the middle of the widest gap, so that a roll does not change their order.
        angles = np.sort(np.angle(glints))
        gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
        self._to_gap = -cmath.rect(1, -(angles + gaps / 2)[gaps.argmax()])
        self._by_angle = (
            Normalisation(self.places[np.argsort(np.angle(glints * self._to_gap))], trust.stiffness)
            if len(glints) > 1
            else None
        )

    @classmethod
    def learn(cls, points: Complexes, trust: Trust) -> "GlintPattern":
        """Find the pattern in a calibration's rows of pupil and glints."""
        rows = points[evenly(len(points), _ROWS_TO_CHECK), 1:]
        glints = commonest_pattern(points[:, 1:])
        if len(glints) == 1:
            return cls(glints, trust)
        ordered, _ = match_glints(rows, glints)
        pattern = cls(glints, trust)
        kept_columns = ordered.shape == rows.shape and (ordered == rows)[np.isfinite(ordered)].all()
        places = pattern.locate_many(points)[0]
        if kept_columns and len(pairs := as_pairs(places[np.isfinite(places)])):
            pattern.labelled_range = stored_points([pairs.min(axis=0), pairs.max(axis=0)])
        return pattern

    @classmethod
    def from_state(cls, state: Document, trust: Trust) -> "GlintPattern":
        corners = state["labelled_range"]
        return cls(
            stored_points(state["glints"]), trust, stored_points(corners, 2) if corners else None
        )

    def state(self) -> Document:
        corners = None if self.labelled_range is None else as_pairs(self.labelled_range).tolist()
        return {"glints": as_pairs(self.glints).tolist(), "labelled_range": corners}

    def locate_one(self, points: list[complex]) -> tuple[complex, float]:
        """Return the pupil's place, and the pattern's size over that at calibration."""
        pupil, *glints = points
        if not self._by_angle:
            return pupil - glints[0], 1.0
        seen = [glint - pupil for glint in glints if cmath.isfinite(glint - pupil)]
        if len(seen) == len(self.glints):
            centre, to_gap = sum(seen) / len(seen), self._to_gap
            seen.sort(key=lambda glint: cmath.phase((glint - centre) * to_gap))
            place, turn, misfits = self._by_angle.solve(self._by_angle.forms.dot(seen).tolist())
            if self._fits(turn, misfits):
                return place, abs(turn) / self._size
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
            places, turn, misfits = self._by_angle.solve(forms)
            sizes, fits = abs(turn) / self._size, self._fits(turn, misfits)
            rest = np.flatnonzero(~fits | np.isfinite(points[:, count + 1 :]).any(axis=1))
            if len(rest):
                places[rest], sizes[rest] = self._search(points[rest])
        return places, sizes

    def _search(self, points: Complexes) -> tuple[Complexes, Numbers]:
        glints = points[:, 1:] - points[:, :1]
        ordered, tied = match_glints(glints, self.glints)
        if self.labelled_range is None or glints.shape[1] < len(self.glints):
            return self._locate_ordered(ordered)
        # Where glints are to spare, the first columns need not hold the true ones.
        tied &= np.isnan(glints[:, len(self.glints) :]).all(axis=1)
        ordered[tied] = glints[tied, : len(self.glints)]
        places, sizes = self._locate_ordered(ordered)
        # Mislabelled glints would move the place by the pattern's width, out of this range.
        # A row with no gap before a glint may have been closed up, so it must lie well inside.
        low, high = as_pairs(self.labelled_range)
        has_gap = (np.isnan(glints[:, :-1]) & np.isfinite(glints[:, 1:])).any(axis=1, keepdims=True)
        margin = np.where(has_gap, _RANGE_MARGIN, -_RANGE_MARGIN) * (high - low)
        outside = (as_pairs(places) < low - margin) | (as_pairs(places) > high + margin)
        places[tied & outside.any(axis=1)] = NOWHERE
        return places, sizes

    def _locate_ordered(self, glints: Complexes) -> tuple[Complexes, Numbers]:
        places, sizes = np.full(len(glints), NOWHERE), np.full(len(glints), np.nan)
        seen = np.isfinite(glints)
        subsets = seen @ (1 << np.arange(len(self.glints)))
        for subset in set(subsets[seen.sum(axis=1) > 1].tolist()):
            rows = np.flatnonzero(subsets == subset)
            lights, normalisation = np.flatnonzero(seen[rows[0]]), self._normalisation(subset)
            place, turn, misfits = normalisation.solve(
                normalisation.forms @ glints[rows][:, lights].T
            )
            fits = self._fits(turn, misfits)
            places[rows], sizes[rows] = np.where(fits, place, NOWHERE), abs(turn) / self._size
            if len(lights) > 3 and not fits.all():
                # A false glint close to where a true one is missing shows only in the joint fit.
                rows, worst = rows[~fits], lights[np.abs(misfits).argmax(axis=0)[~fits]]
                glints[rows, worst] = NOWHERE
                places[rows], sizes[rows] = self._locate_ordered(glints[rows])
        return places, sizes

    def _build(self, subset: int) -> Normalisation:
        lights = (subset >> np.arange(len(self.glints))) & 1 == 1
        return Normalisation(self.places[lights], self._trust.stiffness)

    def _fits(self, turn: Numbers, misfits: Numbers) -> Numbers:
        """Say whether glints have the pattern's shape, and a size and roll that can be."""
        max_roll = self._trust.pair_roll if len(misfits) == 2 else MAX_ROLL
        fits = is_plausible(turn * (1 / self._size), max_roll)
        limit = (self._trust.misfit if len(misfits) > 3 else _MAX_MISFIT) * abs(turn)
        for misfit in misfits:
            fits &= abs(misfit) < limit
        return fits
