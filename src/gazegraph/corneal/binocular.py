"""One direction from two eyes, which may not look at the same thing."""

import math
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.base import Side
from gazegraph.messages.cues import FollowedEye

_LEAST_VERGENCE, _MOST_VERGENCE = np.radians([[-1, -1], [14, 1]])
"""Across and down, between eyes that both fixate: from the horizon to 25 cm."""
_DISAGREEING_SIGMAS = 2.5
_EVEN_SHARE = math.radians(4)
"""Errors well below this leave the eyes equal weight, so that the origin holds still."""


class EyeAngles(NamedTuple):
    """One eye's direction, and the variances of its error."""

    angles: Floats
    variances: Floats


class Agreement(NamedTuple):
    """Which eye is followed, and the variances that reach both if that is undecided."""

    followed: FollowedEye = FollowedEye.BOTH
    doubt: Floats = np.zeros(2)


class Shares(NamedTuple):
    """How much each eye counts."""

    weights: dict[Side, float]
    agreement: Agreement


def share_out(eyes: dict[Side, EyeAngles], fixating: Side | None) -> Shares:
    """Weigh the eyes. `fixating` is the one to follow if calibration showed the other turned."""
    if fixating is not None and fixating in eyes:
        return Shares({fixating: 1.0}, Agreement(FollowedEye(fixating)))
    closeness = {side: 1 / (e.variances.mean() ** 2 + _EVEN_SHARE**4) for side, e in eyes.items()}
    weights = {side: float(value / sum(closeness.values())) for side, value in closeness.items()}
    if len(eyes) == len(Side):
        left, right = eyes[Side.LEFT], eyes[Side.RIGHT]
        vergence = right.angles - left.angles
        excess = vergence - np.clip(vergence, _LEAST_VERGENCE, _MOST_VERGENCE)
        if np.any(excess**2 > _DISAGREEING_SIGMAS**2 * (left.variances + right.variances)):
            return Shares(weights, Agreement(FollowedEye.UNDECIDED, (vergence / 2) ** 2))
    return Shares(weights, Agreement())
