"""The default event detector: quick movements that are credible saccades, and what lies between."""

import numpy as np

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
PSO_SHARE = 0.6  # of the restless speed


def label(window: Window) -> Labelled:
    """Label fixations, saccades, post-saccadic oscillations, and losses with their lid swings."""
    moves, count = Movements(window), len(window)
    firsts, lasts, excess = moves.firsts, moves.lasts, moves.restlessness
    moved = credibility.are_credible(moves)
    missing = np.flatnonzero(np.isnan(window.degrees[:, 0]))
    seen = 2 * (missing.searchsorted(lasts + 1) - missing.searchsorted(firsts)) <= lasts - firsts
    real = moved & seen & ~moves.lost[moves.peaks]

    after = window.paths(lasts[real], LONGEST_PSO)[:, window.samples(DETECTION_REACH) :]
    settled = np.where(excess[after] > PSO_SHARE, after, -1).max(axis=1)
    labels = np.full(count, FIXATION)
    labels[cover(count, firsts[moved], lasts[moved] + 1)] = UNEXPLAINED
    labels[cover(count, lasts[real], np.maximum(settled, lasts[real]) + 1)] = PSO
    labels[moves.lost] = LOST
    labels[cover(count, firsts[real], lasts[real] + 1)] = SACCADE
    # One false sample would weigh much among few, and a dense saccade keeps its true path.
    cleaned = moves.steady if window.period > SPARSE else moves.filled
    return Labelled(labels, cleaned, cleaning.lengths(moves.sharp))
