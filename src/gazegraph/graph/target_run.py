"""A series of targets, from the side of whoever shows them: the monitor or an experiment."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gazegraph.errors import GazegraphError, InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics, validation
from gazegraph.graph.recent import lateness
from gazegraph.graph.service_calls import Call, ask
from gazegraph.graph.topics import Topic
from gazegraph.messages import services
from gazegraph.messages.base import SECOND, UNKNOWN, Header, Point
from gazegraph.messages.calibration import CalibrationPoint, Run, RunKind, RunState, Validation
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.services import Empty, PointRequest, Solution
from gazegraph.messages.study import Marker, MarkerKind

GRID_TRIAL = "saccalib 5x5"
PATIENCE_SECONDS = 4.0
_POLL_SECONDS = 0.01
_AT_THE_CAMERA = 0.0, 0.0, 1e-6
"""A request's target of zeros counts as not given."""


@dataclass(frozen=True)
class Link:
    """What a run needs of the graph."""

    call: Call
    send: Callable[[Topic[Any], Any], None]
    now: Callable[[], int]
    gazes: Callable[[], Sequence[Gaze]]
    """The last few seconds of ``gaze``, oldest first."""
    last: Callable[[Topic[Any]], Any]
    """The message that holds on a latched topic, or None."""
    node: str
    """The one that takes calibration points."""


class TargetRun:
    """For each target call `show`, `measure` and `hide`; then `finish`, or else `cancel`.

    It tells the graph of each step, so that the monitor, the bag and the report agree. With
    `adding`, the earlier points stay, and those with the same id are replaced. Once another
    session has begun, every step but `cancel` raises `InputError`.
    """

    def __init__(self, link: Link, kind: RunKind, total: int, *, adding: bool = False) -> None:
        self._link, now = link, link.now()
        self.state = Run(Header(now), self._session(), now, kind, total=total)
        self._target: Marker | None = None
        self._checks: dict[str, CalibrationPoint] = {}
        self._newest = 0
        self._changed_points = kind == RunKind.CALIBRATION and not adding
        if kind == RunKind.CALIBRATION:
            _wait_until(self._node_knows_session)
            if adding:
                prepare_to_add(link)
            else:
                self._trigger("begin")
        elif kind == RunKind.GRID:
            self._mark(MarkerKind.TRIAL_START, GRID_TRIAL)
        elif adding and (earlier := link.last(topics.VALIDATION)):
            self._checks = {point.id: point for point in earlier.points}
        self._announce()

    @property
    def is_outdated(self) -> bool:
        """Whether another session has begun."""
        return self._session() != self.state.session

    def show(
        self,
        name: str,
        spot: tuple[float, float] = (math.nan, math.nan),
        position: Point = UNKNOWN,
        frame_id: str = "",
    ) -> None:
        """Say that a target has appeared at a `spot` of the screen (0 to 1), or a `position`."""
        self._check_session()
        self.hide()
        header = Header(self._link.now(), frame_id)
        self._target = Marker(header, MarkerKind.STIMULUS_ON, name, *spot, position)
        self._link.send(topics.MARKERS, self._target)
        self._announce(shown=self.state.shown + 1)

    def hide(self) -> None:
        target, self._target = self._target, None
        if target:
            self._mark(MarkerKind.STIMULUS_OFF, target.label)

    def measure(self, seconds: float) -> CalibrationPoint:
        """Take the look of the last `seconds`, once its gaze has come. See the result's problem."""
        if (target := self._target) is None:
            raise InputError("show a target before measuring the look at it")
        end = self._link.now()
        start, spot = end - round(seconds * SECOND), (target.screen_x, target.screen_y)
        self._await_gaze(end)
        self._check_session()
        if self.state.kind == RunKind.CALIBRATION:
            self._changed_points = True
            position = target.position if any(target.position) else _AT_THE_CAMERA
            request = PointRequest(target.label, start, end, position, *spot)
            added = self._link.call(f"{self._link.node}/add_point", services.ADD_POINT, request)
            problem = "" if added.success else added.message
            return CalibrationPoint(target.label, *spot, problem=problem)
        if not (screen := self._link.last(topics.SCREEN)):
            raise InputError("the rig has no screen; give it a screen file")
        during = [gaze for gaze in self._link.gazes() if start <= gaze.header.stamp <= end]
        point = validation.check_look(
            target.label, spot, during, ScreenGeometry.from_message(screen)
        )
        self._checks[point.id] = point
        return point

    def finish(self) -> Solution | Validation | None:
        """Solve a calibration, whose refusal is in the `Solution`, or publish a validation."""
        self._check_session()
        self.hide()
        result: Solution | Validation | None = None
        if self.state.kind == RunKind.CALIBRATION:
            result = self._link.call(f"{self._link.node}/solve", services.SOLVE, Empty())
        elif self.state.kind == RunKind.VALIDATION:
            header = Header(self._newest)
            result = validation.summarise(header, self.state.session, self._checks.values())
            self._link.send(topics.VALIDATION, result)
            self._mark(MarkerKind.NOTE, validation.describe(result))
        self._end(RunState.DONE)
        return result

    def cancel(self) -> None:
        """End the run, unless it has ended. The calibration in force stays."""
        if self.state.state == RunState.RUNNING:
            self.hide()
            self._end(RunState.CANCELLED)
            if self._changed_points:
                self._trigger("cancel")

    def _end(self, state: RunState) -> None:
        if self.state.kind == RunKind.GRID:
            self._mark(MarkerKind.TRIAL_END, GRID_TRIAL)
        self._announce(state=state)

    def _await_gaze(self, end: int) -> None:
        def has_come() -> bool:
            gazes = self._link.gazes()
            self._newest = gazes[-1].header.stamp if gazes else 0
            return self._newest >= end

        if not _wait_until(has_come):
            raise GazegraphError(
                lateness(self._newest, self._link.now())
                if self._newest
                else "no gaze is arriving; see the nodes' health"
            )

    def _session(self) -> str:
        session = self._link.last(topics.SESSION)
        return session.id if session else ""

    def _node_knows_session(self) -> bool:
        points = self._link.last(topics.POINTS)
        return not points or points.session == self.state.session

    def _check_session(self) -> None:
        if self.is_outdated:
            raise InputError("a new session began, so the targets were stopped")

    def _trigger(self, name: str) -> None:
        ask(self._link.call, f"{self._link.node}/{name}", services.TRIGGER, Empty())

    def _mark(self, kind: MarkerKind, label: str) -> None:
        if not self.is_outdated:  # or it would go into the newcomer's bag
            self._link.send(topics.MARKERS, Marker(Header(self._link.now()), kind, label))

    def _announce(self, **changes: Any) -> None:
        self.state = replace(self.state, header=Header(self._link.now()), **changes)
        self._link.send(topics.RUN, self.state)


def prepare_to_add(link: Link) -> None:
    """Close an attempt that a new person cut short, since the node refuses the rest of that."""
    attempt = link.last(topics.POINTS)
    if attempt and not attempt.points:
        ask(link.call, f"{link.node}/cancel", services.TRIGGER, Empty())


def _wait_until(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return holds
