"""Starts a launch description's nodes as processes, restarts them and ends them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import IO

from gazegraph.errors import GazegraphError
from gazegraph.files.storage import Document, write_text
from gazegraph.graph.launch_description import LaunchDescription, NodeDescription, package_prefix
from gazegraph.graph.leftovers import REFUSED, SUPERVISED_VARIABLE, launch_directory
from gazegraph.paths import ROS_PACKAGE

_SHUTDOWN_SECONDS = 10


@dataclass
class NodeProcess:
    """A process with its nodes, and how often it has had to be started again."""

    nodes: list[NodeDescription]
    command: list[str | Path]
    process: "subprocess.Popen[bytes]"
    restarts: int = 0
    restart_at: float = inf

    @property
    def name(self) -> str:
        return ", ".join(node.full_name for node in self.nodes)


class Supervisor:
    """A context manager round a running graph. Call `poll` now and then."""

    def __init__(
        self,
        description: LaunchDescription,
        environment: Mapping[str, str] = os.environ,
        log: IO[bytes] | None = None,
    ) -> None:
        self._description = description
        self._environment = {**environment, SUPERVISED_VARIABLE: "1"}
        self._log = log
        self._directory = launch_directory(os.getpid())
        self.running: list[NodeProcess] = []

    @property
    def processes(self) -> dict[str, NodeProcess]:
        """Each node's process, by the node's full name."""
        return {node.full_name: running for running in self.running for node in running.nodes}

    def __enter__(self) -> "Supervisor":
        # Every parameter file is read first, so that a bad one starts nothing.
        commands = [(nodes, self._command(nodes)) for nodes in self._description.processes()]
        for nodes, command in commands:
            self.running.append(NodeProcess(nodes, command, self._spawn(nodes[0], command)))
        return self

    def __exit__(self, *_: object) -> None:
        for running in self.running:
            # Python that is still starting may swallow SIGINT, or inherit that it is ignored.
            is_ours = running.nodes[0].package == ROS_PACKAGE
            running.process.send_signal(signal.SIGTERM if is_ours else signal.SIGINT)
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        for running in self.running:
            try:
                running.process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                print(f"gazegraph: {running.name} did not stop and was killed", file=sys.stderr)
                running.process.kill()
                running.process.wait()
        shutil.rmtree(self._directory, ignore_errors=True)

    def poll(self) -> bool:
        """Restart the nodes that have ended and ask for it; return whether any node is left.

        Raises `GazegraphError` if a node refuses to run.
        """
        now = time.monotonic()
        for running in self.running:
            node, status = running.nodes[0], running.process.poll()
            if status == REFUSED and node.package == ROS_PACKAGE:
                raise GazegraphError(f"the graph was stopped by {running.name}; see above")
            if status is None or not node.respawn:
                continue
            if running.restart_at == inf:
                news = f"{running.name} ended with status {status}; restarting"
                print(f"gazegraph: {news}", file=sys.stderr)
                running.restart_at = now + node.respawn_delay
            if now >= running.restart_at:
                running.process, running.restart_at = self._spawn(node, running.command), inf
                running.restarts += 1
        return any(r.nodes[0].respawn or r.process.poll() is None for r in self.running)

    def wait(self, interrupted: threading.Event) -> None:
        """Keep the graph running until no node is left, or until it is interrupted."""
        while self.poll() and not interrupted.wait(0.05):
            pass

    def _command(self, nodes: list[NodeDescription]) -> list[str | Path]:
        first = nodes[0]
        command: list[str | Path] = [*first.prefix]
        if first.package == ROS_PACKAGE:
            command += [sys.executable, "-m", "gazegraph.nodes.main"]
            command += [node.executable for node in nodes]
        else:
            command += [package_prefix(first.package) / "lib" / first.package / first.executable]
        command += [*first.arguments, "--ros-args"]
        if content := self._parameter_file(nodes):
            path = self._directory / f"{first.full_name.replace('/', '.')}.yaml"
            # JSON quotes all text; ROS would read a bare y or 1e3 as another type.
            write_text(path, json.dumps(content, ensure_ascii=False, default=str))
            command += ["--params-file", path]
        names = {"__ns": "/" + first.namespace.strip("/")}
        names |= {"__node": first.name} if len(nodes) == 1 else {}
        for source, target in (names | first.remappings).items():
            command += ["--remap", f"{source}:={target}"]
        return command

    def _parameter_file(self, nodes: list[NodeDescription]) -> Document:
        """What was given to all nodes stays so, since a node may pass over that alone."""
        sections: dict[str, Document] = {"/**": {}}
        for node in nodes:
            values, own = node.parameters(), node.parameters(known=())
            if "wait_for" in values:
                values["wait_for"] = self._description.peers(node)
            sections["/**"] |= {name: values[name] for name in values.keys() - own}
            sections[node.full_name] = {name: values[name] for name in own}
        return {key: {"ros__parameters": values} for key, values in sections.items() if values}

    def _spawn(self, node: NodeDescription, command: list[str | Path]) -> "subprocess.Popen[bytes]":
        # In a session of its own, a node gets one SIGINT from us rather than two with Ctrl-C.
        return subprocess.Popen(
            command,
            env={**self._environment, **node.environment},
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )
