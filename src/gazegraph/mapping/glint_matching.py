"""Which glint comes from which light, when some are missing, false or out of order."""

import math

import numpy as np

from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.mapping.base import NOWHERE, Complexes, Numbers, evenly

_MATCH_DISTANCE = 0.2
"""How far a glint may lie from its place, as a share of the pattern's spread."""
MAX_ROLL = math.radians(40)
_MAX_SCALE = 2.0
_CLEAR_LEAD, _COST_OF_A_LATER_COLUMN = 0.25, 0.15
_COPY_DISTANCE = 0.6
"""As a share of `_MATCH_DISTANCE`."""
_CLEAR_LEAD_OVER_A_COPY = 1.9
"""A missing glint costs one, and an odd size or roll up to 0.9."""
_MAX_DISTANCES_AT_ONCE = 2**22
_ROWS_TO_LEARN_FROM, _CANDIDATES = 48, 12


def is_plausible(turn: Numbers, max_roll: float = MAX_ROLL) -> Numbers:
    """Say whether a head movement can scale and roll the pattern by this complex factor."""
    size = abs(turn)
    return (size < _MAX_SCALE) & (size > 1 / _MAX_SCALE) & (turn.real > math.cos(max_roll) * size)


def match_glints(glints: Complexes, pattern: Complexes) -> tuple[Complexes, Mask]:
    """Put rows of glints in the order of a centred `pattern` in pixels, with NaN for those unseen.

    This is sample consensus with nothing left to chance: each pair of glints is tried as each
    pair of lights. A row without one clear winner is all NaN, and the mask says which rows failed
    only because several readings were as good.
    """
    count = len(pattern)
    ordered, tied = np.full((len(glints), count), NOWHERE), np.zeros(len(glints), bool)
    # More than half of the lights always include one of these opposite pairs, so they go first.
    around, half = np.argsort(np.angle(pattern)), count // 2
    rows = np.arange(len(glints))
    for pairs in ((around[:half], around[count - half :]), np.triu_indices(count, 1)):
        step = max(_MAX_DISTANCES_AT_ONCE // (glints.shape[1] ** 3 * count * len(pairs[0])), 1)
        for part in (rows[start : start + step] for start in range(0, len(rows), step)):
            with np.errstate(all="ignore"):
                ordered[part], tied[part] = _match(glints[part], pattern, *pairs)
        rows = np.flatnonzero(np.isfinite(ordered).sum(axis=1) <= count - half)
        if not len(rows):
            break
    return ordered, tied


def _match(
    glints: Complexes, pattern: Complexes, one: Integers, other: Integers
) -> tuple[Complexes, Mask]:
    ordered, tied = np.full((len(glints), len(pattern)), NOWHERE), np.zeros(len(glints), bool)
    first, second = np.nonzero(~np.eye(glints.shape[1], dtype=bool))
    spans = glints[:, second] - glints[:, first]
    turns = spans[..., None] * (1 / (pattern[other] - pattern[one]))
    row, pair, lights = np.nonzero(is_plausible(turns))
    if not len(row):
        return ordered, tied
    turn = turns[row, pair, lights]
    centre = glints[row, first[pair]] - turn * pattern[one[lights]]
    reach = _MATCH_DISTANCE * np.std(pattern) * np.abs(turn)
    expected = centre + turn * pattern[:, None]
    gaps = np.abs(glints[row].T[:, None] - expected) / reach  # glints, lights, readings
    nearest = np.fmin(np.fmin.reduce(gaps), 1)
    oddness = _oddness(turn)
    costs = (nearest**2).sum(axis=0) + oddness
    if len(pattern) == 2:
        # Two lights have no shape to go by, but detectors list their likeliest glints first.
        costs += _COST_OF_A_LATER_COLUMN * (first + second)[pair]

    rows, starts, group = np.unique(row, return_index=True, return_inverse=True)
    best = np.lexsort((costs, row))[starts]
    own = gaps[..., best]
    # A glint between two close lights belongs to the nearer one alone.
    mutual = (own == nearest[:, best]) & (own == np.fmin.reduce(own, axis=1)[:, None])
    seen, choice = mutual.any(axis=0), mutual.argmax(axis=0)

    elsewhere = (np.abs(expected - expected[:, best[group]]) > 2 * reach).any(axis=0)
    behind = costs - costs[best[group]]
    rivals = elsewhere & (behind < _CLEAR_LEAD)
    if len(pattern) > 2:
        # Spectacles and windows mirror the whole pattern, and the copy may look the better.
        is_spare = ~mutual.any(axis=1)[:, group]
        copied = ((gaps < _COPY_DISTANCE) & is_spare[:, None]).any(axis=0).sum(axis=0)
        rivals |= (copied > 2) & (behind < _CLEAR_LEAD_OVER_A_COPY)
    tied[rows] = np.logical_or.reduceat(rivals, starts)
    # Any two glints fit some pair of lights: among false ones, they must look as they used to.
    alone = np.isfinite(glints[rows]).sum(axis=1) == 2
    convincing = (seen.sum(axis=0) > 2) | alone | (oddness[best] < 0.5)
    ordered[rows] = np.where(seen & convincing & ~tied[rows], glints[rows, choice], NOWHERE).T
    return ordered, tied


def _oddness(turn: Complexes) -> Floats:
    """Cost of a change of size and, far rarer, of roll; always below that of a missing glint."""
    change = np.log(turn)
    return np.asarray(0.9 * np.tanh(4 * change.real**2 + 30 * change.imag**2))


def commonest_pattern(glints: Complexes) -> Complexes:
    """Return the centred pattern in rows of glints; a single zero if there is just one light.

    Several rows are tried as the pattern, keeping of each the glints that most rows share.
    """
    glints = glints[evenly(len(glints), _ROWS_TO_LEARN_FROM)]
    best, best_score = np.zeros(1, complex), 0.0
    counts = np.isfinite(glints).sum(axis=1)
    usual_first = np.argsort(-np.bincount(counts)[counts], kind="stable")
    for row in glints[usual_first[evenly(len(glints), _CANDIDATES)]]:
        candidate = np.array(list(dict.fromkeys(row[np.isfinite(row)].tolist())))
        if len(candidate) < 2:
            continue
        ordered, _ = match_glints(glints, candidate - candidate.mean())
        shares = np.isfinite(ordered).mean(axis=0)
        common: Mask = shares > 0.5
        score = float((shares[common] - 0.5).sum())
        if common.sum() > 1 and score > best_score:
            best, best_score = _mean_pattern(ordered[:, common], candidate[common]), score
            if np.isfinite(ordered[:, common]).sum() == counts.sum():
                break
    return best


def _mean_pattern(ordered: Complexes, start: Complexes) -> Complexes:
    """Average rows with gaps, after shifting each onto `start`."""
    offsets = ordered[np.isfinite(ordered).any(axis=1)] - start
    pattern = start + np.nanmean(offsets - np.nanmean(offsets, axis=1, keepdims=True), axis=0)
    return np.asarray(pattern - pattern.mean())
