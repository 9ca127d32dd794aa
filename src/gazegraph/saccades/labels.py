"""What the event detectors share: a window of samples goes in, a label for each comes out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats, Integers, Mask

FIXATION, SACCADE, PSO, LOST, UNEXPLAINED, PURSUIT = range(6)

Codes = NDArray[np.int8]

HISTORY_SECONDS = 0.9
LOOKAHEAD_SECONDS = 0.5
"""A label may depend on this much of the past and the future, and on nothing further away."""


@dataclass(frozen=True)
class Window:
    """Consecutive samples, the first of which is number `first` of an unbroken stream."""

    times: Floats
    degrees: Floats
    period: float
    first: int = 0

    def __len__(self) -> int:
        return len(self.times)

    def samples(self, seconds: float) -> int:
        """Return the nearest number of samples, at least one."""
        return max(1, round(seconds / self.period))

    def paths(self, starts: Integers, seconds: float) -> Integers:
        """Return a row of indices from each start on, backwards if `seconds` is negative."""
        steps = np.arange(self.samples(abs(seconds)) + 1)
        if seconds > 0:
            return np.asarray(np.minimum(starts[:, None] + steps, len(self) - 1))
        return np.asarray(np.maximum(starts[:, None] - steps, 0))


class Labelled(NamedTuple):
    """For each sample of a window: its label, cleaned angles, and degrees a second."""

    labels: Codes
    degrees: Floats
    speeds: Floats


def last_while(paths: Integers, holds: Mask) -> Integers:
    """Follow each path from its start, and return the last index before `holds` first fails."""
    steps = np.logical_and.accumulate(holds[:, 1:], axis=1).sum(axis=1)
    return np.asarray(paths[np.arange(len(paths)), steps])
