"""The default event detector: thresholds follow the noise, and edges the saccade's direction.

Speeds are in degrees a second and durations in seconds.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.saccades import cleaning
from gazegraph.saccades.cleaning import cover, runs
from gazegraph.saccades.labels import (
    FIXATION,
    LOST,
    PSO,
    SACCADE,
    UNEXPLAINED,
    Labelled,
    Window,
    last_while,
)

DETECTION_REACH, EDGE_REACH = 0.0072, 0.0035  # smooth to find a saccade, sharp to delimit it
DETECTION_SPEED, DETECTION_NOISES = 25.0, 7.5
EDGE_SPEED, EDGE_NOISES = 20.0, 2.0
SPIKE = 0.006  # at longer periods one sample may be a real movement
NOISE_BLOCK, NOISE_BLOCKS, NOISE_QUANTILE = 0.052, 15, 0.4
LONGEST_RISE, LONGEST_FALL, LONGEST_PSO = 0.08, 0.12, 0.05
PSO_SHARE = 0.6  # of the detection threshold
REST = 0.024  # the least stillness that counts as a fixation
LONGEST_LID_SWING = 0.15
SMALLEST_SHIFT_DEG, SHIFT_NOISE_SECONDS = 0.15, 0.05


def label(window: Window) -> Labelled:
    """Label fixations, saccades, post-saccadic oscillations, and losses with their lid swings."""
    times, count = window.times, len(window)
    filled = cleaning.fill_gaps(times, window.degrees, window.period)
    steady = cleaning.remove_jitter(filled, int(window.period < SPIKE))
    smooth = cleaning.velocities(times, steady, window.samples(DETECTION_REACH))
    sharp = cleaning.velocities(times, steady, window.samples(EDGE_REACH))
    speeds = cleaning.lengths(smooth)
    # Each axis has its own threshold: remote trackers are often much noisier vertically.
    noises = np.array([_noise(window, np.abs(axis)) for axis in smooth])
    excess = cleaning.lengths(
        smooth / np.sqrt(DETECTION_SPEED**2 + (DETECTION_NOISES * noises) ** 2)
    )

    peaks = _peaks(window, speeds, excess)
    heading = smooth[:, peaks] / speeds[peaks]
    noise = cleaning.lengths(noises[:, peaks] * heading)
    edge_speed = np.hypot(EDGE_SPEED, EDGE_NOISES * noise)
    firsts, lasts = _edges(window, sharp, peaks, heading, edge_speed)

    # Noise leaves the gaze where it was. A saccade shifts it, from rest, and is mostly seen.
    before = window.paths(firsts - window.samples(DETECTION_REACH), -REST)
    shift = steady[window.paths(lasts, REST)].mean(axis=1) - steady[before].mean(axis=1)
    least = np.hypot(SMALLEST_SHIFT_DEG, SHIFT_NOISE_SECONDS * noise)
    moved = ~((shift * heading.T).sum(axis=1) < least)
    missing = np.concatenate([[0], np.cumsum(np.isnan(window.degrees[:, 0]))])
    seen = 2 * (missing[lasts + 1] - missing[firsts]) <= lasts - firsts
    lost = _with_lid_swings(window, np.isnan(filled[:, 0]), excess <= 1)
    real = moved & seen & ~lost[peaks] & (excess[before].mean(axis=1) < 1)

    after = window.paths(lasts[real], LONGEST_PSO)[:, window.samples(DETECTION_REACH) :]
    settled = np.where(excess[after] > PSO_SHARE, after, -1).max(axis=1)
    labels = np.full(count, FIXATION)
    labels[cover(count, firsts[moved], lasts[moved] + 1)] = UNEXPLAINED
    labels[cover(count, lasts[real], np.maximum(settled, lasts[real]) + 1)] = PSO
    labels[lost] = LOST
    labels[cover(count, firsts[real], lasts[real] + 1)] = SACCADE
    return Labelled(labels, filled, cleaning.lengths(sharp))


def _noise(window: Window, speeds: Floats) -> Floats:
    """Return one axis's usual speed between saccades: a low quantile of recent blocks' medians."""
    size = window.samples(NOISE_BLOCK)
    lead = window.first % size
    blocks = np.full(-(-(lead + len(speeds)) // size) * size, np.nan)
    blocks[lead : lead + len(speeds)] = speeds
    medians = np.sort(blocks.reshape(-1, size))[:, size // 2]
    padded = np.concatenate([np.full(NOISE_BLOCKS - 2, np.nan), medians, [np.nan]])
    recent = np.sort(sliding_window_view(padded, NOISE_BLOCKS))
    rank = (NOISE_QUANTILE * np.isfinite(recent).sum(axis=1)).astype(int)
    return np.asarray(recent[np.arange(len(rank)), rank].repeat(size)[lead : lead + len(speeds)])


def _peaks(window: Window, speeds: Floats, excess: Floats) -> Integers:
    """Return the tops of speed that are no flank, and no aftershock, of a faster movement."""
    middle = speeds[1:-1]
    tops = (excess[1:-1] > 1) & (middle > speeds[:-2]) & (middle >= speeds[2:])
    peaks = np.flatnonzero(tops) + 1
    around = np.hstack([window.paths(peaks, -LONGEST_PSO), window.paths(peaks, REST)])
    return np.asarray(peaks[~(speeds[around] > speeds[peaks, None]).any(axis=1)])


def _edges(
    window: Window, velocity: Floats, peaks: Integers, heading: Floats, edge_speed: Floats
) -> tuple[Integers, Integers]:
    """Return the first and last samples of the advance along each heading.

    Speed alone would run on into the oscillation that follows, which starts by turning back.
    """

    def follow(seconds: float) -> Integers:
        paths = window.paths(peaks, seconds)
        advance = (velocity[:, paths] * heading[..., None]).sum(axis=0)
        return last_while(paths, advance > edge_speed[:, None])

    firsts, lasts = follow(-LONGEST_RISE), follow(LONGEST_FALL)
    if window.period < EDGE_REACH:  # dense samples show the turning point too, one further on
        turned = np.minimum(lasts + 1, len(window) - 1)
        lasts = np.where(np.isnan(velocity[0, turned]), lasts, turned)
    return firsts, lasts


def _with_lid_swings(window: Window, lost: Mask, slow: Mask) -> Mask:
    """Widen each loss to the nearest rest: a moving lid drags the measured pupil along."""
    if not lost.any():
        return lost
    starts, stops = runs(slow)
    long = stops - starts >= window.samples(REST)
    restless = ~cover(len(window), starts[long], stops[long])
    starts, stops = runs(lost)
    back, on = window.paths(starts, -LONGEST_LID_SWING), window.paths(stops - 1, LONGEST_LID_SWING)
    return cover(len(window), last_while(back, restless[back]), last_while(on, restless[on]) + 1)
