"""Stages that are calibrated from looks at points: the ``add_point`` and ``solve`` services."""

import dataclasses
import itertools
import math
from abc import abstractmethod
from typing import Generic, TypeVar

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.graph.calibrated import CalibratedStage
from gazegraph.graph.recent import RecentSamples
from gazegraph.graph.stage import P
from gazegraph.messages import services
from gazegraph.messages.base import UNKNOWN
from gazegraph.messages.services import Empty, Outcome, PointRequest, Solution

Sample = TypeVar("Sample")
Look = TypeVar("Look")

MAX_POINTS = 200


class PointCalibratedStage(CalibratedStage[P], Generic[P, Sample, Look]):
    """Keeps the recent samples and the looks added so far.

    A subclass calls `remember` for each sample, and `forget_looks` when it forgets the person.
    """

    def __init__(self, parameters: P) -> None:
        super().__init__(parameters)
        self._recent: RecentSamples[Sample] = RecentSamples()
        self._looks: dict[str, Look] = {}
        self.serve("add_point", services.ADD_POINT, self._add_point)
        self.serve("solve", services.SOLVE, self._solve)

    @abstractmethod
    def look(self, request: PointRequest, samples: list[Sample]) -> Look:
        """Condense a look's valid samples, or raise `InputError`. What is not given is NaN."""

    @abstractmethod
    def fit(self, looks: list[Look]) -> tuple[Floats, Mask]:
        """Put a calibration in force, or raise `InputError` and change nothing.

        Returns each look's leave-one-out error in radians, and whether it was kept.
        """

    def remember(self, stamp: int, sample: Sample | None) -> None:
        """Note a sample, or None for an invalid one."""
        self.last_stamp = stamp
        self._recent.add(stamp, sample)

    def forget_looks(self) -> None:
        self._recent, self._looks = RecentSamples(), {}

    def _add_point(self, request: PointRequest) -> Outcome:
        """Add one look at a known point; a look with the same id is replaced."""
        numbers = (str(number) for number in itertools.count(1))
        name = request.id or next(number for number in numbers if number not in self._looks)
        if name not in self._looks and len(self._looks) >= MAX_POINTS:
            raise InputError(f"there are {MAX_POINTS} points already; solve or reset")
        samples = self._recent.during(request)
        self._looks[name] = self.look(_unset_as_nan(request), samples)
        return Outcome(message=f"point {name}: {len(samples)} samples, {len(self._looks)} in all")

    def _solve(self, _: Empty) -> Solution:
        """Fit the points added so far, and put the result in force if it can be trusted."""
        ids = list(self._looks)
        errors, kept = self.fit(list(self._looks.values()))
        self.announce("solve")
        error = float(np.nanmean(errors[kept]))
        rejected = [name for name, used in zip(ids, kept, strict=True) if not used]
        message = f"{kept.sum()} of {len(ids)} points kept, error {math.degrees(error):.2f} degrees"
        return Solution(True, message, error, ids, errors, rejected)


def _unset_as_nan(request: PointRequest) -> PointRequest:
    """ROS fills the fields that a caller leaves out with zeros."""
    if not any(request.target):
        request = dataclasses.replace(request, target=UNKNOWN)
    if not (request.reflection_u or request.reflection_v):
        request = dataclasses.replace(request, reflection_u=math.nan, reflection_v=math.nan)
    return request
