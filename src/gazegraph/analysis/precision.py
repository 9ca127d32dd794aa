"""The noise of gaze within fixations."""

import numpy as np

from gazegraph.analysis.recording import Recording
from gazegraph.analysis.timeline import means, medians
from gazegraph.arrays import Floats, Integers
from gazegraph.messages.base import SECOND

WINDOW_SECONDS = 0.2
_FEWEST_SAMPLES = 4


def precision(recording: Recording, degrees: Floats, spans: Integers) -> tuple[Floats, Floats]:
    """Return the RMS step between samples and the standard deviation in each range of rows.

    `degrees` are (n, 2) azimuth and elevation, NaN where lost. Each figure is the median over
    windows of 0.2 s (half that in short fixations), so that neither saccades nor slow drift count.
    Our cameras' gaze gets none: it is averaged within fixations, which would flatter it.
    """
    if recording.gaze.format in ("camera", "bag") and recording.gaze.unit == "deg":
        return np.full(len(spans), np.nan), np.full(len(spans), np.nan)
    fixations = recording.event_runs("fixation")
    size = max(_FEWEST_SAMPLES, round(WINDOW_SECONDS * SECOND / fixations.timeline.period))
    shortest = max(_FEWEST_SAMPLES - 1, size // 2)
    starts = [
        (start, min(start + size, stop))
        for first, stop in zip(fixations.first.tolist(), fixations.stop.tolist(), strict=True)
        for start in range(first, stop - shortest, size)
    ]
    windows = np.array(starts, np.int64).reshape(-1, 2)
    # A degree of azimuth is shorter away from the horizon.
    weights = np.cos(np.radians(means(degrees[:, 1], windows))) ** 2, np.ones(len(windows))
    steps, variances = np.zeros((2, len(windows)))
    for values, weight in zip(degrees.T, weights, strict=True):
        steps += weight * means(np.diff(values) ** 2, windows - (0, 1))
        variances += weight * (means(values**2, windows) - means(values, windows) ** 2)
    counts = np.diff(np.append(0, np.cumsum(np.isfinite(degrees[:, 0])))[windows])[:, 0]
    variances = variances.clip(0) * counts / np.where(np.isfinite(steps), counts - 1, np.nan)
    within = np.searchsorted(windows[:, 0], spans)
    return np.sqrt(medians(steps, within)), np.sqrt(medians(variances, within))
