"""The one run of targets that a page may be showing."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from gazegraph.errors import GazegraphError, InputError
from gazegraph.files.storage import Document
from gazegraph.graph import topics
from gazegraph.graph.target_run import Link, TargetRun
from gazegraph.messages.calibration import RunKind, RunState
from gazegraph.views.monitor.latest import Latest
from gazegraph.views.monitor.requests import Actions, Request
from gazegraph.views.monitor.snapshot import known_places

ABANDONED_SECONDS = 5.0
_MOST_TARGETS = 10_000


class Runs:
    """Each request names its run, so a tab whose run was stopped can add nothing to another."""

    def __init__(self, latest: Latest, link: Callable[[], Link]) -> None:
        self._latest, self._link = latest, link
        self._lock = threading.Lock()
        self._run: TargetRun | None = None
        self._number, self._heard = time.time_ns(), 0.0

    def actions(self) -> Actions:
        return {
            "begin_run": self._begin,
            "show_target": self._show,
            "measure": self._measure,
            "finish_run": self._finish,
            "cancel_run": self._cancel,
        }

    @property
    def name(self) -> str | None:
        """That of the run under way."""
        is_running = self._run and self._run.state.state == RunState.RUNNING
        return str(self._number) if is_running else None

    def keep_alive(self, request: Request) -> None:
        if "run" in request and request.text("run") == self.name:
            self._heard = time.monotonic()

    def cancel_if_abandoned(self) -> None:
        """End a run whose tab or person has gone, on a thread that may wait for the nodes."""
        if not (self._run and self.name):
            return
        if self._run.is_outdated or time.monotonic() - self._heard > ABANDONED_SECONDS:
            self._heard = time.monotonic()
            request = Request({"run": self.name})
            threading.Thread(target=self._cancel, args=[request], daemon=True).start()

    def _begin(self, request: Request) -> Document:
        if (kind := RunKind.__members__.get(request.text("kind"))) is None:
            raise InputError(f"kind must be one of {', '.join(RunKind.__members__)}")
        total = int(request.number("total", 1, _MOST_TARGETS))
        with self._lock:
            if self.name:
                raise InputError("targets are being shown already; stop that run first")
            run = TargetRun(self._link(), kind, total, adding=request.flag("adding"))
            self._run, self._number, self._heard = run, self._number + 1, time.monotonic()
            return {"run": self.name}

    def _named(self, request: Request) -> TargetRun:
        if not self._run or request.text("run") != self.name:
            raise InputError("the run was stopped")
        return self._run

    def _show(self, request: Request) -> None:
        with self._lock:
            run, name = self._named(request), request.text("id")
            if "x" in request:
                run.show(name, request.screen_point())
                return
            target = known_places(self._latest).get(name)
            announced = self._latest.last(topics.ALL_TARGETS)
            if not (target and announced):
                raise InputError("that target's place in the gaze's frame is not known")
            run.show(name, position=target.pose.position, frame_id=announced.header.frame_id)

    def _measure(self, request: Request) -> Document:
        seconds = request.number("seconds", 0.05, 5)
        with self._lock:
            return {"problem": self._named(request).measure(seconds).problem}

    def _finish(self, request: Request) -> None:
        with self._lock:
            self._named(request).finish()

    def _cancel(self, request: Request) -> None:
        # A run that has ended needs no cancelling, and a node that is away has lost its points.
        with self._lock, suppress(GazegraphError):
            self._named(request).cancel()
