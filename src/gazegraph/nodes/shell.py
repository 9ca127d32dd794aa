"""The ROS 2 node round any stage."""

import dataclasses
import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from gazegraph import __version__
from gazegraph.errors import GazegraphError
from gazegraph.files.storage import atomic_write
from gazegraph.graph import topics
from gazegraph.graph.driver import Driver
from gazegraph.graph.health import Health
from gazegraph.graph.leftovers import LAUNCHED_VARIABLE, launch_directory
from gazegraph.graph.stage import Endpoint, Inlet, Outlet, Stage, stage_type
from gazegraph.messages.base import Header, Message
from gazegraph.messages.codec import deserialize, serialize, service_types
from gazegraph.messages.study import Settings
from gazegraph.nodes import ros_parameters, wire
from gazegraph.nodes.context import new_executor
from gazegraph.nodes.diagnostics import Diagnostics
from gazegraph.nodes.inputs import Input

S = TypeVar("S", bound=Stage[Any])

TICK_SECONDS = 0.2
_PEER_SECONDS = 8.0
_MATCH_SECONDS = 0.3
_DRIVER_STOP_SECONDS = 3.0


class StageNode(Generic[S]):
    """Gives a stage its parameters, topics, services, diagnostics and state after a restart.

    A node that needs more of ROS extends this in ``nodes/<name>_node.py`` as ``<Name>Node``.
    """

    stage: S
    linger_seconds = 0.2
    """How long it goes on after the drivers were told to stop, so that no sample is cut off."""

    def __init__(self, executable: str, context: Any) -> None:
        self.executable = executable
        self.node = Node(
            executable, context=context, automatically_declare_parameters_from_overrides=True
        )
        self.executor = new_executor(context)
        self.executor.add_node(self.node)
        self.finished = threading.Event()
        """Set it to end the process."""
        self._diagnostics = Diagnostics(self.node)
        self._inputs: list[Input] = []
        self._launcher = os.getppid() if os.environ.get(LAUNCHED_VARIABLE) else None

    def configure(self) -> None:
        """Build and connect the stage. Extend this to add to `node`; `stage.start` follows."""
        values = ros_parameters.take_overrides(self.node)
        self._peers = set(str(values.pop("wait_for", "")).split())
        kind = stage_type(self.executable)
        parameters = ros_parameters.declare(self.node, kind.parameters_type, values)
        self.stage = stage = kind(parameters)  # type: ignore[assignment]
        if isinstance(stage, Driver):
            stage.now = self.now
        for outlet in stage.outlets:
            self._connect(outlet)
        self._inputs = [Input(self.node, stage, inlet) for inlet in self.inlets()]
        for name, endpoint in stage.endpoints.items():
            generated = wire.ros_class(endpoint.service.ros_type)
            self.node.create_service(generated, f"~/{name}", partial(_answer, endpoint))

    def inlets(self) -> list[Inlet[Any]]:
        """Return the stage's inlets that the shell is to subscribe to."""
        return self.stage.inlets

    def close(self) -> None:
        """Called once after the last callback."""
        self.stage.stop()

    def now(self) -> int:
        """Return ROS time in nanoseconds."""
        return int(self.node.get_clock().now().nanoseconds)

    def every(self, seconds: float, call: Callable[[], None]) -> Any:
        """Return a timer that also runs while simulated time stands still."""
        return self.node.create_timer(seconds, call, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def run(self) -> None:
        """Serve until `finished` is set."""
        try:
            self.configure()
            self._restore()
            self.stage.start()
        except (GazegraphError, OSError) as error:
            # Exiting would only make the launcher restart the node and repeat the message.
            health = Health()
            health.report("start", f"cannot start: {error}")
            while not self.finished.wait(TICK_SECONDS):
                self._report(health)
            return
        self._publish_settings()
        self.every(TICK_SECONDS, self._check)
        try:
            if isinstance(self.stage, Driver):
                self._drive(self.stage)
            else:
                self._spin(until=self.finished.is_set)
                self._spin(seconds=self.linger_seconds)
        finally:
            self.close()

    def _spin(self, until: Callable[[], bool] = lambda: False, seconds: float = 1e12) -> None:
        deadline = time.monotonic() + seconds
        while not until() and time.monotonic() < deadline:
            self.executor.spin_once(timeout_sec=0.05)

    def _drive(self, driver: Driver[Any]) -> None:
        self._await_peers()
        thread = threading.Thread(target=driver.run, daemon=True)
        thread.start()
        try:
            self._spin(until=lambda: self.finished.is_set() or not thread.is_alive())
            if not self.finished.is_set() and not driver.stopping.is_set():
                raise SystemExit(f"{self.executable}: the device thread failed")
        finally:
            driver.stopping.set()
            thread.join(_DRIVER_STOP_SECONDS)

    def _await_peers(self) -> None:
        """Hold data back until the nodes in ``wait_for`` are up, or they would miss its start."""
        if not self._peers:
            return
        subscription = wire.create_subscription(
            self.node, topics.SETTINGS, lambda b: self._peers.discard(deserialize(b, Settings).node)
        )
        self._spin(lambda: self.finished.is_set() or not self._peers, _PEER_SECONDS)
        self._spin(self.finished.is_set, _MATCH_SECONDS)
        self.node.destroy_subscription(subscription)

    def _connect(self, outlet: Outlet[Any]) -> None:
        publisher = wire.create_publisher(self.node, outlet.topic)
        state = self._state_file() if outlet.topic == self.stage.kept else None

        def publish(message: Message) -> None:
            data = serialize(message)
            publisher.publish(data)
            if state:
                # A full disk may cost the restart its state, but must not stop the gaze.
                with suppress(OSError), atomic_write(state) as partial_state:
                    partial_state.write_bytes(data)

        outlet.publish = publish
        outlet.is_watched = lambda: bool(publisher.get_subscription_count())

    def _state_file(self) -> Path | None:
        name = self.node.get_fully_qualified_name().replace("/", ".")
        return launch_directory() / f"{name}.cdr" if self._launcher else None

    def _restore(self) -> None:
        state = self._state_file()
        if self.stage.kept and state and state.exists():
            self.stage.restore(deserialize(state.read_bytes(), self.stage.kept.kind))

    def _publish_settings(self) -> None:
        values = json.dumps(dataclasses.asdict(self.stage.parameters))
        name = self.node.get_name()
        settings = Settings(Header(self.now()), name, self.executable, __version__, values)
        wire.create_publisher(self.node, topics.SETTINGS).publish(serialize(settings))

    def _check(self) -> None:
        if self.finished.is_set():
            return
        for source in self._inputs:
            source.check()
        if isinstance(self.stage, Driver):
            self.stage.check_silence()
        self._report(self.stage.health, getattr(self.stage, "device_name", ""))

    def _report(self, health: Health, hardware: str = "") -> None:
        self._diagnostics.update(health, hardware)
        # A launcher that was killed must not leave its nodes holding the devices.
        if self._launcher and os.getppid() != self._launcher:
            self.finished.set()


def _answer(endpoint: Endpoint[Any, Any], request: Any, response: Any) -> Any:
    request_type, response_type = service_types(endpoint.service.ros_type)
    try:
        decoded = wire.from_rclpy(request, endpoint.service.request, request_type)
    except ValueError as error:  # a number that is none of its field's constants
        answer = endpoint.service.response(success=False, message=str(error))
    else:
        answer = endpoint.call(decoded)
    return wire.to_rclpy(answer, type(response), response_type)
