"""The life of one stage in a running graph, the same with ROS and without."""

import dataclasses
import json
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from math import inf
from typing import Any, Generic, TypeVar

from gazegraph import __version__
from gazegraph.errors import GazegraphError
from gazegraph.graph import topics
from gazegraph.graph.driver import Driver
from gazegraph.graph.health import Health
from gazegraph.graph.inputs import Input, Take
from gazegraph.graph.reporter import Reporter
from gazegraph.graph.stage import Inlet, Outlet, Stage
from gazegraph.messages.base import Header
from gazegraph.messages.codec import deserialize
from gazegraph.messages.diagnostics import DiagnosticArray, Level
from gazegraph.messages.services import Request, Response, Service
from gazegraph.messages.study import Settings

S = TypeVar("S", bound=Stage[Any])

TICK_SECONDS = 0.2
CANNOT_START = "cannot start"
"""How the diagnostics begin of a node that will never work."""
_PEER_SECONDS = 8.0
_DRIVER_STOP_SECONDS = 3.0


class Runner(ABC, Generic[S]):
    """Connects a stage, reports its health, and runs its device. A subclass is the transport.

    On the node's thread call `prepare`, `begin`, `check` each `TICK_SECONDS`, `halt` and `end`.
    """

    stage: S
    match_seconds = 0.0
    """How long after a peer is first heard its subscriptions may still be unknown here."""

    def __init__(self, executable: str, name: str, namespace: str) -> None:
        self.executable, self.name, self.namespace = executable, name, namespace
        self.failure = ""
        """Why the stage could not start. It stays, to say so; a restart would only repeat it."""
        self._reporter = Reporter(f"{namespace.rstrip('/')}/{name}", self.log)
        self._diagnostics, self._settings = Outlet(topics.DIAGNOSTICS), Outlet(topics.SETTINGS)
        self._inputs: list[Input] = []
        self._peers: set[str] = set()
        self._device: threading.Thread | None = None
        self._device_due = inf

    @abstractmethod
    def configure(self) -> None:
        """Build the stage and `adopt` it."""

    @abstractmethod
    def open_outlet(self, outlet: Outlet[Any]) -> None:
        """Set the outlet's functions."""

    @abstractmethod
    def open_inlet(self, inlet: Inlet[Any], take: Take) -> Callable[[], None]:
        """Subscribe, and return the function that ends the subscription."""

    @abstractmethod
    def later(self, call: Callable[[], None]) -> None:
        """Have the node's thread call this after all that has arrived."""

    @abstractmethod
    def resolve(self, name: str) -> str:
        """Return a topic's full name."""

    @abstractmethod
    def call(self, name: str, service: Service[Request, Response], request: Request) -> Response:
        """Call another node's service, from any thread but this node's."""

    @abstractmethod
    def now(self) -> int:
        """Return the graph's time in nanoseconds."""

    @abstractmethod
    def log(self, level: Level, text: str) -> None:
        """Tell the user."""

    def adopt(self, stage: S, wait_for: str) -> None:
        """Take on a stage. A device waits for the nodes in `wait_for`, or they miss its start."""
        self.stage, self._peers = stage, set(wait_for.split())
        stage.now, stage.namespace, stage.call = self.now, self.namespace, self.call
        for outlet in stage.outlets:
            self.open_outlet(outlet)

    def inlets(self) -> list[Inlet[Any]]:
        """Return the stage's inlets that are to be subscribed to."""
        return self.stage.inlets

    def restore(self) -> None:
        """Give the stage the state of its last life, if it had one."""

    def close(self) -> None:
        """Called once after the last input, if the stage started."""
        self.stage.stop()

    def prepare(self) -> None:
        self.open_outlet(self._diagnostics)
        self._attempt(self.configure)

    def begin(self) -> None:
        self._attempt(self._start)

    def check(self) -> None:
        health = Health()
        if self.failure:
            health.report("start", self.failure)
        else:
            health = self.stage.health
            self.stage.maintain()
            for source in self._inputs:
                source.check()
            if isinstance(self.stage, Driver):
                self._check_device(self.stage)
        hardware = "" if self.failure else getattr(self.stage, "device_name", "")
        if status := self._reporter.due_status(health, hardware):
            self._diagnostics.publish(DiagnosticArray(Header(self.now()), [status]))

    @property
    def has_finished(self) -> bool:
        """Whether the stage is a source that has given all that it had."""
        return bool(self._device and not self._device.is_alive())

    def halt(self) -> None:
        """Stop the device, so that the other nodes can take its last samples."""
        self._device_due = inf
        if self._device and isinstance(self.stage, Driver):
            self.stage.stopping.set()
            self._device.join(_DRIVER_STOP_SECONDS)

    def end(self) -> None:
        if not self.failure:
            self.close()

    def _attempt(self, step: Callable[[], None]) -> None:
        if not self.failure:
            try:
                step()
            except (GazegraphError, OSError) as error:
                self.failure = f"{CANNOT_START}: {error}"

    def _start(self) -> None:
        stage = self.stage
        self.restore()
        stage.start()
        self._inputs = [Input(self, stage, inlet) for inlet in self.inlets()]
        self.open_outlet(self._settings)
        self._settings.publish(settings(stage, self.name, self.executable, self.now()))
        if isinstance(stage, Driver):
            self._device_due = time.monotonic() + (_PEER_SECONDS if self._peers else 0)
            self._stop_waiting = self.open_inlet(Inlet(topics.SETTINGS, self._hear), self._hear)

    def _hear(self, data: Any) -> None:
        peer = deserialize(data, Settings) if isinstance(data, bytes) else data
        self._peers.discard(peer.node)
        if not self._peers and self._device_due < inf:
            self._device_due = min(self._device_due, time.monotonic() + self.match_seconds)

    def _check_device(self, driver: Driver[Any]) -> None:
        if time.monotonic() >= self._device_due:
            self._device_due = inf
            self._stop_waiting()
            self._device = threading.Thread(target=driver.run, daemon=True)
            self._device.start()
        if self.has_finished and not driver.stopping.is_set():
            raise SystemExit(f"{self.name}: the device thread failed")
        driver.check_silence()


def settings(stage: Stage[Any], name: str, executable: str, stamp: int) -> Settings:
    """Return what a node says about itself when it starts."""
    values = json.dumps(dataclasses.asdict(stage.parameters))
    outlets = [outlet.topic.name for outlet in stage.outlets]
    return Settings(
        Header(stamp), name, executable, __version__, values, outlets, list(stage.endpoints)
    )
