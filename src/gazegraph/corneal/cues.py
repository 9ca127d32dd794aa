"""A cue's answer, and the weighing of two whose errors are independent."""

import math
from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats

_WILD_VARIANCE = math.radians(15) ** 2


@dataclass(frozen=True, eq=False)
class Cue:
    """Angles of a `Sightline`, with the variances of their errors."""

    angles: Floats
    bias: Floats
    """Of the error that stays with the person, which no number of frames averages away."""
    noise: Floats
    """Of the error that changes from look to look."""
    weights: dict[str, float]
    """The share that each source has in it."""
    uncalibrated_share: float = 0.0
    """That of an uncalibrated appearance, which errs alike for everyone in a room."""
    wild: float = 0.0
    """The chance that it is far more wrong than it says."""

    @property
    def variances(self) -> Floats:
        return self.bias + self.noise


def weighed(first: Cue, second: Cue) -> Cue:
    """Join two cues. If they contradict each other, the one less often wild overrules."""
    apart = second.angles - first.angles
    # One row for each case: both are sound, the first is wild, the second is wild.
    own = first.variances + _WILD_VARIANCE * np.array([[0], [1], [0]])
    other = second.variances + _WILD_VARIANCE * np.array([[0], [0], [1]])
    misfit = (apart**2 / (own + other) + np.log(own + other)).sum(axis=1)
    chances = np.exp((misfit.min() - misfit) / 2) * (1, first.wild, second.wild)
    chances /= chances.sum()
    gains = own / (own + other)
    gain = chances @ gains
    variances = chances @ (gains * other + ((gains - gain) * apart) ** 2)
    bias = np.minimum((1 - gain) ** 2 * first.bias + gain**2 * second.bias, variances)
    share = float(gain.mean())
    uncalibrated = (1 - share) * first.uncalibrated_share + share * second.uncalibrated_share
    weights = shared(first.weights, second.weights, share)
    return Cue(first.angles + gain * apart, bias, variances - bias, weights, uncalibrated)


def shared(first: dict[str, float], second: dict[str, float], share: float) -> dict[str, float]:
    """Return the sources' weights when the second cue has `share` of the whole."""
    return {name: weight * (1 - share) for name, weight in first.items()} | {
        name: weight * share for name, weight in second.items()
    }
