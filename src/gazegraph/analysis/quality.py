"""Precision and accuracy of gaze given as (n, 2) azimuth and elevation, NaN where lost."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from gazegraph.arrays import Floats, angle_between
from gazegraph.geometry.screen import directions

WINDOW_SECONDS = 0.2
REACTION_SECONDS = 0.4
_MOST_WINDOWS = 2000


def precision(
    degrees: Floats, fixations: Iterable[tuple[int, int]], rate_hz: float
) -> tuple[float, float]:
    """Return the RMS step between samples and the standard deviation, in degrees.

    Each is the median over windows of 0.2 s (half that in short fixations), so that neither
    saccades nor slow drift count. `fixations` are index ranges.
    """
    size = max(4, round(WINDOW_SECONDS * rate_hz))
    windows = [
        (start, min(start + size, stop))
        for first, stop in fixations
        for start in range(first, stop - max(3, size // 2), size)
    ]
    figures = []
    for start, stop in windows[:: 1 + len(windows) // _MOST_WINDOWS]:
        azimuth, elevation = degrees[start:stop].T
        steps = np.isfinite(np.diff(azimuth))
        if steps.sum() >= 2:
            across = azimuth * math.cos(math.radians(np.nanmean(elevation)))
            squares = (np.diff(across) ** 2 + np.diff(elevation) ** 2)[steps]
            figures.append(
                (squares.mean(), np.nanvar(across, ddof=1) + np.nanvar(elevation, ddof=1))
            )
    rms, sd = np.sqrt(np.median(figures, axis=0)) if figures else (math.nan, math.nan)
    return float(rms), float(sd)


def target_errors(times: Floats, degrees: Floats, targets: Floats) -> Floats:
    """Return the degrees between each showing of a target and the median gaze on it.

    The first 0.4 s of a showing, or its first half if shorter, is left for the eye to arrive.
    """
    shown = np.nan_to_num(targets, nan=999.0)
    changes = np.flatnonzero((shown[1:] != shown[:-1]).any(axis=1)) + 1
    pairs = []
    for start, stop in pairwise([0, *changes.tolist(), len(times)]):
        if np.isfinite(targets[start]).all():
            since = times[start:stop] - times[start]
            gaze = degrees[start:stop][since >= min(REACTION_SECONDS, since[-1] / 2)]
            if len(seen := gaze[np.isfinite(gaze[:, 0])]):
                pairs.append((np.median(seen, axis=0), targets[start]))
    rays = directions(np.array(pairs).reshape(-1, 2, 2))
    return np.asarray(np.degrees(angle_between(rays[:, 0], rays[:, 1])))
