"""The default event detector: quick movements that are credible saccades, and what lies between."""

import numpy as np

from gazegraph.arrays import Mask
from gazegraph.saccades import cleaning, credibility
from gazegraph.saccades.cleaning import cover
from gazegraph.saccades.labels import (
    FIXATION,
    LOST,
    PSO,
    SACCADE,
    UNEXPLAINED,
    Labelled,
    Window,
)
from gazegraph.saccades.movements import DETECTION_REACH, LONGEST_PSO, Movements

SPARSE = 0.012  # seconds between samples
STRAY_SECONDS, STRAY_SHARE = 0.04, 0.75
PSO_SHARE = 0.6  # of the restless speed


def label(window: Window) -> Labelled:
    """Label fixations, saccades, post-saccadic oscillations, and losses with their lid swings."""
    moves, count = Movements(window), len(window)
    firsts, lasts, excess = moves.firsts, moves.lasts, moves.restlessness
    moved = credibility.are_credible(moves)
    missing = np.flatnonzero(np.isnan(window.degrees[:, 0]))
    seen = 2 * (missing.searchsorted(lasts + 1) - missing.searchsorted(firsts)) <= lasts - firsts
    real = moved & seen & ~moves.lost[moves.peaks] & ~_are_strays(moves)

    after = window.paths(lasts[real], LONGEST_PSO)[:, window.samples(DETECTION_REACH) :]
    settled = np.where(excess[after] > PSO_SHARE, after, -1).max(axis=1)
    labels = np.full(count, FIXATION, np.int8)
    labels[cover(count, firsts[moved], lasts[moved] + 1)] = UNEXPLAINED
    labels[cover(count, lasts[real], np.maximum(settled, lasts[real]) + 1)] = PSO
    labels[moves.lost] = LOST
    labels[cover(count, firsts[real], lasts[real] + 1)] = SACCADE
    # One false sample would weigh much among few, and a dense saccade keeps its true path.
    cleaned = moves.steady if window.period > SPARSE else moves.filled
    return Labelled(labels, cleaned, cleaning.lengths(moves.sharp))


def _are_strays(moves: Movements) -> Mask:
    """Find the leaps from or to a few samples at the stream's edge. Saccades there take time."""
    few, count = moves.window.samples(STRAY_SECONDS), len(moves.window)
    strays = (moves.firsts < few) | (moves.lasts >= count - few)
    for index in np.flatnonzero(strays).tolist():
        path = moves.window.degrees[moves.firsts[index] : moves.lasts[index] + 1]
        steps = np.diff(path[np.isfinite(path[:, 0])], axis=0).T
        way = cleaning.lengths(steps.sum(axis=1, keepdims=True))
        strays[index] = (cleaning.lengths(steps) > STRAY_SHARE * way).any()
    return np.asarray(strays)
