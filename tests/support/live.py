"""A real graph for tests: launch file, processes and a client, in a domain of their own."""

import os
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.expectations import PATIENCE_SECONDS, unavailable, wait_for

from gazegraph.graph import topics
from gazegraph.graph.launch_file import find_launch_file, read_launch_file
from gazegraph.launching.supervisor import Supervisor
from gazegraph.nodes.context import ros_is_installed
from gazegraph.nodes.network import unused_domain

WITHOUT_ROS = """
import os, signal, sys
import asyncio, psutil, serial, subprocess  # which choose their own ways by the platform's name
sys.modules.update(dict.fromkeys(["rclpy", "fcntl", "termios", "tty", "pty", "resource"]))
del os.getuid, os.openpty, os.nice, os.sched_getaffinity, signal.SIGHUP
"""
"""Code that takes from a Python process ROS, and what Windows lacks of what we use."""


def need_ros():
    if not ros_is_installed():
        unavailable("ROS 2 is not installed")


@dataclass
class LiveGraph:
    supervisor: Supervisor
    client: object
    domain: int
    log_path: Path
    diagnostics: list

    @property
    def log(self):
        return self.log_path.read_text()

    def pid(self, node):
        running = self.supervisor.running
        return next(r.process.pid for r in running if any(n.name == node for n in r.nodes))

    def health(self, node):
        """Return a node's latest DiagnosticStatus, or None."""
        statuses = (status for array in reversed(self.diagnostics) for status in array.status)
        return next((status for status in statuses if status.name.endswith(f"/{node}")), None)

    def wait(self, condition, seconds=PATIENCE_SECONDS):
        """Return the condition's first true value, restarting killed nodes meanwhile."""
        return wait_for(condition, self.supervisor.poll, self.log_path.read_text, seconds)


@contextmanager
def live_graph(launch_file, only=None, domain=None, parameters=None, **arguments):
    """Run a launch file, or `only` some of its nodes, with further `parameters` by node name.

    A traceback in any node fails the test.
    """
    need_ros()
    from gazegraph.nodes.client import graph_client

    arguments = {name: str(value) for name, value in arguments.items()}
    description = read_launch_file(find_launch_file(str(launch_file)), arguments)
    if only:
        description.nodes = [node for node in description.nodes if node.name in only]
    for node in description.nodes:
        node.parameter_sources.append((parameters or {}).get(node.name, {}))
    domain = domain or unused_domain()
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.NamedTemporaryFile(suffix=".log"))
        client = stack.enter_context(graph_client(arguments.get("namespace", ""), domain))
        diagnostics = client.collect(topics.DIAGNOSTICS)
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
        with Supervisor(description, environment, log) as supervisor:
            graph = LiveGraph(supervisor, client, domain, Path(log.name), diagnostics)
            yield graph
        assert "Traceback" not in graph.log, graph.log
