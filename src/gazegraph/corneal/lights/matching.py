"""Which of an eye's highlights are the known lights, and so how far the eye is turned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.lights.spots import Spots

SCATTER = math.radians(1.8)
"""Of a highlight's place against the others', from eye to eye."""
SAME_SPOT = 3 * SCATTER
LIKELY = 0.5
_STRAYS = 1.0
"""Highlights of no known light, in a square radian."""
_SUREST_SEEN, _SEEN_OUT_OF_REACH = 0.9, 0.1
_STRENGTH_SPREAD, _STRAY_STRENGTH_SPREAD = 0.6, 1.2
"""Of the logarithm of a highlight's strength about its light's."""
_FAR_OFF_CHANCE, _FAR_OFF_VARIANCE = 0.03, math.radians(20) ** 2


@dataclass(eq=False)
class Light:
    """A place in the room, in metres, that corneas have mirrored."""

    position: Floats
    strength: float = math.nan
    """NaN until it has been seen."""
    sightings: int = 0
    seen_share: float = 0.5
    is_steady: bool = False
    is_measured: bool = False
    """A user stated its position; otherwise its distance is a guess."""


@dataclass(frozen=True, eq=False)
class Match:
    """How one eye's highlights fit a set of lights."""

    shift: Floats
    """The eye's tilt, less the expected one."""
    scatter: Floats
    """The variances of what each light alone would say."""
    chance: float
    """That this is the right reading, and no stray or other light."""
    odds: float
    """For it, against none of the lights being there."""
    lights: list[Light]


def match(
    lights: Sequence[Light], spots: Spots, tilt: Floats, expected: Floats, variances: Floats
) -> Match | None:
    """Try each highlight as each light. `expected` and `variances` are the shift's."""
    if not (lights and len(spots.places)):
        return None
    places = spots.places_of(np.array([light.position for light in lights])) - tilt
    shifts = places[:, None] - spots.places
    trials = shifts.reshape(-1, 2)
    seen = np.minimum([light.seen_share for light in lights], _SUREST_SEEN)
    seen[np.hypot(*(places - expected).T) > spots.reach] = _SEEN_OUT_OF_REACH

    # The odds that a highlight is a light, for each trial, light and highlight.
    ratios = np.log(spots.strengths / [[light.strength] for light in lights])
    alike = np.exp(-(ratios**2) * (_STRENGTH_SPREAD**-2 - _STRAY_STRENGTH_SPREAD**-2) / 2)
    alike = np.where(np.isnan(alike), 1, alike * _STRAY_STRENGTH_SPREAD / _STRENGTH_SPREAD)
    squared = ((shifts - trials[:, None, None]) ** 2).sum(axis=-1)
    peak = 1 / (2 * math.pi * SCATTER**2)
    odds = (seen / (1 - seen) * peak / _STRAYS)[:, None] * alike * np.exp(-squared / SCATTER**2 / 2)

    # A trial's own pair fits by construction, so it counts by how expected its shift is.
    off = trials - expected
    prior = _density(off, variances) + _FAR_OFF_CHANCE * _density(
        off, variances + _FAR_OFF_VARIANCE
    )
    per_light = odds.max(axis=2)
    scores = (1 + per_light).prod(axis=1) * prior / peak
    best = scores.argmax()
    used = per_light[best] > 1
    if not used.any():
        return None
    # Bright highlights are placed best.
    claimed = odds[best, used].argmax(axis=1)
    votes, weights = (
        shifts[used, claimed],
        spots.strengths[claimed] / spots.strengths[claimed].sum(),
    )
    shift = weights @ votes
    alike_trials = ((trials - shift) ** 2).sum(axis=1) < SAME_SPOT**2
    chance = scores[alike_trials].sum() / (1 + scores.sum())
    scatter, shown = weights @ (votes - shift) ** 2, list(compress(lights, used))
    return Match(shift, scatter, float(chance), float(scores[best]), shown)


def _density(offsets: Floats, variances: Floats) -> Floats:
    exponent = (offsets**2 / variances).sum(axis=-1) / 2
    return np.asarray(np.exp(-exponent) / (2 * math.pi * math.sqrt(variances.prod())))
