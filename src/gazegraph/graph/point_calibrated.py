"""Stages that are calibrated from looks at points: ``begin``, ``add_point`` and ``solve``."""

import itertools
import math
from abc import abstractmethod
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import GazegraphError, InputError
from gazegraph.graph import topics
from gazegraph.graph.calibrated import CalibratedStage
from gazegraph.graph.recent import RecentSamples
from gazegraph.graph.stage import P
from gazegraph.messages import services
from gazegraph.messages.base import UNKNOWN, Header
from gazegraph.messages.calibration import CalibrationPoint, CalibrationPoints
from gazegraph.messages.services import Empty, FileRequest, Outcome, PointRequest, Solution

Sample = TypeVar("Sample")
Evidence = TypeVar("Evidence")

MAX_POINTS = 200
FULL_POINTS = 5
"""So many points are a calibration of their own, and no mere addition to an earlier one."""
LEFT_OUT = "left out"
_INTERRUPTED = "the person changed during this calibration; begin it again"


class PointCalibratedStage(CalibratedStage[P], Generic[P, Sample, Evidence]):
    """Keeps the recent samples and the looks added so far, and publishes the latter.

    A subclass calls `remember` for each sample, and `forget_looks` when it forgets the person.
    """

    error_caveat = ""
    """What a solution's message adds to its error."""

    def __init__(self, parameters: P) -> None:
        super().__init__(parameters)
        self._recent: RecentSamples[Sample] = RecentSamples()
        self._looks: dict[str, Evidence] = {}
        self._points: dict[str, CalibrationPoint] = {}
        self._under_way = self._interrupted = self._may_replace = False
        self._listing = self.advertise(topics.POINTS)
        self.serve("begin", services.TRIGGER, self._begin)
        self.serve("add_point", services.ADD_POINT, self._add_point)
        self.serve("solve", services.SOLVE, self._solve)
        self.serve("cancel", services.TRIGGER, self._cancel)

    @abstractmethod
    def look(self, request: PointRequest, samples: list[Sample]) -> Evidence:
        """Condense a look's valid samples, or raise `InputError`. What is not given is NaN."""

    @abstractmethod
    def fit(self, looks: list[Evidence]) -> tuple[Floats, Mask]:
        """Put a calibration in force, or raise `InputError` and change nothing.

        Returns each look's leave-one-out error in radians or NaN, and whether it was kept.
        """

    def samples_of(self, request: PointRequest) -> list[Sample]:
        """Return the valid samples of a look, or raise `InputError`."""
        return self._recent.during(request)

    def remember(self, stamp: int, sample: Sample | None) -> None:
        """Note a sample, or None for an invalid one."""
        self.last_stamp = stamp
        self._recent.add(stamp, sample)

    def forget_looks(self, *, interrupted: bool = False) -> None:
        """Drop points and samples. If `interrupted`, refuse the rest of a running calibration."""
        self._interrupted |= interrupted and self._under_way
        self._recent = RecentSamples()
        self.drop_points()

    def drop_points(self) -> None:
        """Forget the points added. The calibration in force stays."""
        self._looks, self._points, self._may_replace = {}, {}, False
        self._list_points()

    def forget_person(self) -> None:
        super().forget_person()
        self.forget_looks(interrupted=True)

    def start(self) -> None:
        super().start()
        self._list_points()

    def _list_points(self, message: str = "") -> None:
        header, points = Header(self.last_stamp), list(self._points.values())
        self._listing.publish(CalibrationPoints(header, self.session_id, points, message))

    def _cancel(self, _: Empty) -> Outcome:
        """Forget the points added, and keep the calibration in force."""
        self._under_way = self._interrupted = False
        self.drop_points()
        return Outcome(message="the points were dropped")

    def _begin(self, request: Empty) -> Outcome:
        """Start a new set of points. The calibration in force stays until they are solved."""
        self._cancel(request)
        self._under_way = self._may_replace = True
        return Outcome(message="ready for the first point")

    def _reset(self, request: Empty) -> Outcome:
        self._cancel(request)
        return super()._reset(request)

    def _load(self, request: FileRequest) -> Outcome:
        outcome = super()._load(request)
        self._cancel(Empty())
        return outcome

    def _add_point(self, request: PointRequest) -> Outcome:
        """Add one look at a known point; a look with the same id is replaced."""
        if self._interrupted:
            raise InputError(_INTERRUPTED)
        numbers = (str(number) for number in itertools.count(1))
        name = request.id or next(number for number in numbers if number not in self._points)
        if name not in self._points and len(self._points) >= MAX_POINTS:
            raise InputError(f"there are {MAX_POINTS} points already; solve or reset")
        request = _unset_as_nan(replace(request, id=name))
        point = CalibrationPoint(name, *_screen_point(request))
        try:
            look = self.look(request, self.samples_of(request))
        except GazegraphError as error:
            # Only a point on the screen can be shown again, so no other is worth listing.
            if name not in self._looks and math.isfinite(point.screen_x):
                self._points[name], self._under_way = replace(point, problem=str(error)), True
                self._list_points()
            raise
        self._looks[name], self._points[name], self._under_way = look, point, True
        self._list_points()
        return Outcome(message=f"point {name}: {len(self._looks)} in all")

    def _solve(self, _: Empty) -> Solution:
        """Fit the points added so far, and put the result in force if it can be trusted."""
        looks = dict(self._looks)
        try:
            self._check_solvable(len(looks))
            errors, kept = self.fit(list(looks.values()))
        except GazegraphError as refusal:
            self._list_points(f"no new calibration yet: {refusal}")
            raise
        finally:
            self._under_way = self._interrupted = False
        known = errors[kept & np.isfinite(errors)]
        error = float(known.mean()) if len(known) else math.nan
        message = f"{kept.sum()} of {len(looks)} points kept"
        if len(known):
            message += f", error {math.degrees(error):.2f} degrees{self.error_caveat}"
        rejected = [name for name, used in zip(looks, kept, strict=True) if not used]
        fitted = dict(zip(looks, errors.tolist(), strict=True))
        self._points = {
            name: replace(point, error=fitted[name], problem=LEFT_OUT if name in rejected else "")
            if name in fitted
            else point
            for name, point in self._points.items()
        }
        self._may_replace = True
        self.note_origin(error=error, points=list(self._points.values()))
        self.announce("solve")
        self._list_points(message)
        return Solution(True, message, error, list(looks), errors, rejected)

    def _check_solvable(self, count: int) -> None:
        if self._interrupted:
            raise InputError(_INTERRUPTED)
        needed = min(len(self.announced.points) or FULL_POINTS, FULL_POINTS)
        if self.announced.document and not self._may_replace and count < needed:
            raise InputError(
                f"the calibration in force is not from these points, and {count} cannot replace "
                f"it; add {needed - count} more, or reset it first"
            )


def _unset_as_nan(request: PointRequest) -> PointRequest:
    """ROS fills the fields that a caller leaves out with zeros."""
    if not any(request.target):
        request = replace(request, target=UNKNOWN)
    if not (request.reflection_u or request.reflection_v):
        request = replace(request, reflection_u=math.nan, reflection_v=math.nan)
    return request


def _screen_point(request: PointRequest) -> tuple[float, float]:
    spot = request.screen_x, request.screen_y
    return spot if any(spot) else (math.nan, math.nan)
