"""The quick movements of gaze in a window: whatever may be a saccade, and its edges.

Speeds are in degrees a second and durations in seconds.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.saccades import cleaning
from gazegraph.saccades.cleaning import cover, runs
from gazegraph.saccades.labels import Window, last_while

DETECTION_REACH, EDGE_REACH = 0.0072, 0.0035  # smooth to find a saccade, sharp to delimit it
LEAST_SPEED, LEAST_NOISES = 10.0, 3.5
RESTLESS_SPEED, RESTLESS_NOISES = 25.0, 7.5
EDGE_SPEED, EDGE_NOISES = 20.0, 2.0
SPIKE = 0.04  # at longer periods one sample may be a whole look
NOISE_BLOCK, NOISE_BLOCKS_BEFORE, NOISE_BLOCKS_AFTER, NOISE_QUANTILE = 0.052, 10, 5, 0.4
LONGEST_RISE, LONGEST_FALL, LONGEST_PSO, LONGEST_LID_SWING = 0.08, 0.12, 0.05, 0.15
REST = 0.024  # the least stillness that counts as a fixation


class Movements:
    """A window's cleaned signals, with one value a sample, and its movements, from `peaks` on."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self.filled = cleaning.fill_gaps(window.times, window.degrees, window.period)
        self.steady = cleaning.remove_jitter(self.filled, int(window.period < SPIKE))
        reaches = window.samples(DETECTION_REACH), window.samples(EDGE_REACH)
        self.smooth, self.sharp = cleaning.velocities(window.times, self.steady, *reaches)
        self.speeds = cleaning.lengths(self.smooth)
        # Each axis has its own noise: remote trackers are often much noisier vertically.
        self._block = window.samples(NOISE_BLOCK)
        self._lead = window.first % self._block
        self._noises = self._block_noises()
        self.restlessness = self._excess(RESTLESS_SPEED, RESTLESS_NOISES)
        self.lost = _with_lid_swings(window, np.isnan(self.filled[:, 0]), self.restlessness <= 1)

        self.peaks = self._peaks()
        self.headings = self.smooth[:, self.peaks] / self.speeds[self.peaks]
        noises = self._noises[:, (self.peaks + self._lead) // self._block]
        self.noises = cleaning.lengths(noises * self.headings)
        self.firsts, self.lasts = self._edges()

    def _excess(self, speed: float, noises: float) -> Floats:
        """Return each sample's speed as a share of a threshold that rises with the noise."""
        thresholds = np.sqrt(speed**2 + (noises * self._noises) ** 2).repeat(self._block, axis=1)
        shares = thresholds[:, self._lead :][:, : len(self.window)]
        return cleaning.lengths(np.divide(self.smooth, shares, out=shares))

    def _block_noises(self) -> Floats:
        """Return each axis's usual speed between saccades: a low quantile of blocks' medians."""
        size, lead, count = self._block, self._lead, len(self.window)
        blocks = np.full((2, -(-(lead + count) // size) * size), np.nan)
        np.abs(self.smooth, out=blocks[:, lead : lead + count])
        every = 1 + size // 16  # neighbours share their samples, and so add little
        some = np.sort(blocks.reshape(2, -1, size)[..., ::every])
        span = NOISE_BLOCKS_BEFORE + 1 + NOISE_BLOCKS_AFTER
        medians = np.full((2, some.shape[1] + span - 1), np.nan)
        medians[:, NOISE_BLOCKS_BEFORE:-NOISE_BLOCKS_AFTER] = some[..., some.shape[2] // 2]
        near = np.sort(sliding_window_view(medians, span, axis=1))
        rank = (NOISE_QUANTILE * np.isfinite(near).sum(axis=2, keepdims=True)).astype(int)
        return np.take_along_axis(near, rank, axis=2)[..., 0]

    def _peaks(self) -> Integers:
        """Return the tops of speed that are no flank, and no aftershock, of a faster movement."""
        window, speeds = self.window, self.speeds
        middle, fast = speeds[1:-1], self._excess(LEAST_SPEED, LEAST_NOISES)[1:-1] > 1
        peaks = np.flatnonzero(fast & (middle > speeds[:-2]) & (middle >= speeds[2:])) + 1
        for seconds in (REST, -LONGEST_PSO):
            peaks = peaks[~(speeds[window.paths(peaks, seconds)] > speeds[peaks, None]).any(axis=1)]
        return np.asarray(peaks)

    def _edges(self) -> tuple[Integers, Integers]:
        """Return the first and last samples of the advance along each heading.

        Speed alone would run on into the oscillation that follows, which starts by turning back.
        """
        window, peaks, (across, down) = self.window, self.peaks, self.headings[..., None]
        edge_speed = np.hypot(EDGE_SPEED, EDGE_NOISES * self.noises)[:, None]

        def follow(seconds: float) -> Integers:
            paths = window.paths(peaks, seconds)
            advance = self.sharp[0][paths] * across + self.sharp[1][paths] * down
            return last_while(paths, advance > edge_speed)

        firsts, lasts = follow(-LONGEST_RISE), follow(LONGEST_FALL)
        if window.period < EDGE_REACH:  # dense samples show the turning point too, one further on
            turned = np.minimum(lasts + 1, len(window) - 1)
            return firsts, np.where(np.isnan(self.sharp[0, turned]), lasts, turned)
        # Between sparse samples a whole saccade may be one step, and it needs both of its ends.
        x, y = self.steady[peaks[:, None] + (-1, 0, 1)].transpose(2, 0, 1)
        before, after = np.diff(x * across + y * down).T
        return np.minimum(firsts, peaks - (before > after / 2)), np.maximum(
            lasts, peaks + (after >= before / 2)
        )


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
