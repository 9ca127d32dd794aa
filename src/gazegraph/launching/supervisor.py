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

from gazegraph.files.storage import write_text
from gazegraph.graph.launch_file import LaunchDescription, NodeDescription, package_prefix
from gazegraph.graph.leftovers import launch_directory
from gazegraph.paths import ROS_PACKAGE

_SHUTDOWN_SECONDS = 10


@dataclass
class NodeProcess:
    """A node's current process, and how often it has had to be started again."""

    node: NodeDescription
    process: "subprocess.Popen[bytes]"
    restarts: int = 0
    restart_at: float = inf


class Supervisor:
    """A context manager round a running graph. Call `wait`, or `poll` now and then."""

    def __init__(
        self,
        description: LaunchDescription,
        environment: Mapping[str, str] = os.environ,
        log: IO[bytes] | None = None,
    ) -> None:
        self._nodes = description.nodes
        self._environment = environment
        self._log = log
        self._directory = launch_directory(os.getpid())
        self.processes: dict[str, NodeProcess] = {}

    def __enter__(self) -> "Supervisor":
        # Every parameter file is read first, so that a bad one starts nothing.
        self._commands = {node.full_name: self._command(node) for node in self._nodes}
        for node in self._nodes:
            self.processes[node.full_name] = NodeProcess(node, self._spawn(node))
        return self

    def __exit__(self, *_: object) -> None:
        for running in self.processes.values():
            running.process.send_signal(signal.SIGINT)
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        for name, running in self.processes.items():
            try:
                running.process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                print(f"gazegraph: {name} did not stop and was killed", file=sys.stderr)
                running.process.kill()
                running.process.wait()
        shutil.rmtree(self._directory, ignore_errors=True)

    def poll(self) -> bool:
        """Restart the nodes that have ended and ask for it; return whether any node is left."""
        now = time.monotonic()
        for name, running in self.processes.items():
            if running.process.poll() is None or not running.node.respawn:
                continue
            if running.restart_at == inf:
                status = running.process.returncode
                print(f"gazegraph: {name} ended with status {status}; restarting", file=sys.stderr)
                running.restart_at = now + running.node.respawn_delay
            if now >= running.restart_at:
                running.process, running.restart_at = self._spawn(running.node), inf
                running.restarts += 1
        return any(r.node.respawn or r.process.poll() is None for r in self.processes.values())

    def wait(self, interrupted: threading.Event) -> None:
        """Keep the graph running until no node is left, or until it is interrupted."""
        while self.poll() and not interrupted.wait(0.05):
            pass

    def _command(self, node: NodeDescription) -> list[str | Path]:
        command: list[str | Path] = (
            [sys.executable, "-m", "gazegraph.nodes.main", node.executable]
            if node.package == ROS_PACKAGE
            else [package_prefix(node.package) / "lib" / node.package / node.executable]
        )
        command += ["--ros-args"]
        if values := node.parameters():
            path = self._directory / f"{node.full_name.replace('/', '.')}.yaml"
            # JSON quotes all text; ROS would read a bare y or 1e3 as another type.
            content = {"/**": {"ros__parameters": values}}
            write_text(path, json.dumps(content, ensure_ascii=False, default=str))
            command += ["--params-file", path]
        names = {"__node": node.name, "__ns": "/" + node.namespace.strip("/")}
        for source, target in (names | node.remappings).items():
            command += ["--remap", f"{source}:={target}"]
        return command

    def _spawn(self, node: NodeDescription) -> "subprocess.Popen[bytes]":
        # In a session of its own, a node gets one SIGINT from us rather than two with Ctrl-C.
        return subprocess.Popen(
            self._commands[node.full_name],
            env={**self._environment, **node.environment},
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )
