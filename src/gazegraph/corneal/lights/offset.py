"""By how much a pattern's answers are off for everyone, as far as the people so far have shown.

Each person counts once, however long they stay, since their own bias is in all of their frames.
"""

import math
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal import accuracy

_UNKNOWN = math.radians(8) ** 2
_SUREST = math.radians(0.3) ** 2
_OUTDATED_SIGMAS = 4.0
_NEGLIGIBLE = 1e-9


class Pools(NamedTuple):
    """Sums of weights, and of weighted offsets, along each axis."""

    known_weight: Floats
    """From people whose gaze was known: calibrated, or read from the limbus's shape."""
    known_sum: Floats
    guessed_weight: Floats
    """From their uncalibrated appearance, which may be off for the whole room."""
    guessed_sum: Floats


class RoomBiases(NamedTuple):
    """What is off for everyone, and the variances of those figures."""

    lights: Floats
    lights_variance: Floats
    appearance: Floats


class Offset:
    """Pools what each person showed."""

    def __init__(self, pools: Pools | None = None) -> None:
        self._total = np.zeros((len(Pools._fields), 2)) if pools is None else np.array(pools)
        self._shares: dict[int, Floats] = {}

    @property
    def pools(self) -> Pools:
        return Pools(*self._total)

    def set_share(self, who: int, offset: Floats, variances: Floats, is_guessed: bool) -> None:
        """Replace what one person contributes."""
        sums, nothing = [1 / variances, offset / variances], [np.zeros(2)] * 2
        share = np.array(nothing + sums if is_guessed else sums + nothing)
        self._total = self._total + share - self._shares.get(who, 0)
        self._shares[who] = share

    def drop_share(self, who: int) -> None:
        self._total = self._total - self._shares.pop(who, 0)

    def close_share(self, who: int) -> None:
        """Keep a person's share in the pools, with nothing that says whose it was."""
        self._shares.pop(who, None)

    def estimate(self, without: int | None = None) -> RoomBiases:
        total = self._total if without not in self._shares else self._total - self._shares[without]
        pools, common = Pools(*total), accuracy.ROOM_APPEARANCE**2
        known_weight = np.maximum(pools.known_weight, _NEGLIGIBLE)
        guessed_weight = np.maximum(pools.guessed_weight, _NEGLIGIBLE)
        known, guessed = pools.known_sum / known_weight, pools.guessed_sum / guessed_weight
        guessed_weight = 1 / (1 / guessed_weight + common)
        # Pools that contradict each other mean that the lights have moved since a calibration.
        allowed = _OUTDATED_SIGMAS**2 * (1 / known_weight + 1 / guessed_weight)
        known_weight = 1 / (1 / known_weight + np.maximum((known - guessed) ** 2 - allowed, 0))
        variance = 1 / (known_weight + guessed_weight + 1 / _UNKNOWN)
        lights = (known_weight * known + guessed_weight * guessed) * variance
        appearance = (lights - guessed) * common * guessed_weight
        return RoomBiases(lights, variance + _SUREST, appearance)
