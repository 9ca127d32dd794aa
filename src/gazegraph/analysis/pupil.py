"""Pupil size without blinks.

The cleaning follows Kret and Sjak-Shie (2019, Behavior Research Methods 51), and the subtracted
baseline Mathôt, Fabius, Van Heusden and Van der Stigchel (2018, Behavior Research Methods 50).
"""

import numpy as np

from gazegraph.analysis.timeline import Timeline
from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.messages.base import SECOND

BASELINE_SECONDS = 0.0, 0.2
"""From the start of a trial. No pupil answers a stimulus sooner than this."""
_SPEED_DEVIATIONS = 16
_SHORTEST_BLINK = 75 * SECOND // 1000
_CLOSING, _OPENING = SECOND // 20, SECOND // 10
"""The lid hides a part of the pupil for this long before and after it hides all."""
_LONGEST_BRIDGED = 6 * SECOND // 10


def without_blinks(timeline: Timeline, sizes: Floats) -> Floats:
    """Drop the edges of blinks and sudden jumps, and draw a line across each short gap.

    >>> sizes = np.array([4.0] * 30 + [3] + [np.nan] * 10 + [2, 3] + [4] * 30)
    >>> set(without_blinks(Timeline(np.arange(73) * 10**7), sizes).tolist())
    {4.0}
    """
    stamps = timeline.starts - timeline.starts[0]
    kept = np.flatnonzero(sizes > 0)
    kept = kept[~_beside_blinks(stamps[kept], timeline.period)]
    if len(kept) < 2:
        return np.full(len(sizes), np.nan)
    kept = kept[~_jumps(stamps[kept], sizes[kept])]
    following = np.searchsorted(stamps[kept], stamps).clip(max=len(kept) - 1)
    wide = np.append(0, np.diff(stamps[kept]))[following] > _LONGEST_BRIDGED
    line = np.interp(stamps, stamps[kept], sizes[kept], np.nan, np.nan)
    return np.where(wide & (stamps[kept][following] != stamps), np.nan, line)


def _beside_blinks(stamps: Integers, period: int) -> Mask:
    gaps = np.flatnonzero(np.diff(stamps) > _SHORTEST_BLINK + period)
    begun = np.searchsorted(stamps[gaps] - _CLOSING, stamps)
    return np.asarray(begun > np.searchsorted(stamps[gaps + 1] + _OPENING, stamps, "right"))


def _jumps(stamps: Integers, sizes: Floats) -> Mask:
    steps = np.abs(np.diff(sizes)) / np.maximum(np.diff(stamps), 1)
    speeds = np.maximum(np.append(0, steps), np.append(steps, 0))
    # Sizes in whole units may stand still most of the time.
    moving = speeds[speeds > 0] if speeds.any() else speeds
    usual = np.median(moving)
    spread = max(np.median(np.abs(moving - usual)), usual / 4)
    return np.asarray(speeds > usual + _SPEED_DEVIATIONS * spread)
