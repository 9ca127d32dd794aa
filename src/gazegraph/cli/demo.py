"""``gazegraph demo``: a simulated rig as a real graph, with its bag and report."""

import argparse
import os
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from gazegraph.cli.launch import interruption, parse
from gazegraph.errors import GazegraphError, InputError
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.launching.launch_file import LaunchDescription, find_launch_file, read_launch_file
from gazegraph.launching.simulated_rigs import simulated_rig, usual_rates
from gazegraph.launching.supervisor import Supervisor
from gazegraph.messages.base import Status
from gazegraph.messages.gaze import Gaze
from gazegraph.nodes.context import ros_is_installed
from gazegraph.nodes.network import unused_domain
from gazegraph.views.monitor.access import DEFAULT_PORT, HOST, address

_READY_SECONDS = 60
_ATTENDED_SECONDS, _UNATTENDED_SECONDS = 600, 15
_STEP_SECONDS = 0.05
_NEED_ROS = ("monitor", "robot_bridge")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rig", choices=usual_rates(), default="corneal", help="default: corneal")
    usual = ", ".join(f"{rig} {rate:g}" for rig, rate in usual_rates().items())
    parser.add_argument("--rate", type=_positive, metavar="HZ", help=f"default: {usual}")
    parser.add_argument(
        "--seconds",
        type=_positive,
        metavar="N",
        help=f"counted from the first valid gaze; default: {_UNATTENDED_SECONDS}, or in a terminal "
        f"until Ctrl-C and at most {_ATTENDED_SECONDS}",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="gets bag/ and report.html; default: demo_<time>"
    )
    parser.add_argument("arguments", nargs="*", metavar="NAME:=VALUE", help="launch arguments")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    out = options.out or Path(time.strftime("demo_%Y-%m-%d_%H%M%S"))
    bag, report = out / "bag", out / "report.html"
    if bag.exists():
        raise InputError(f"{bag} exists, and a recording is never replaced; choose another --out")
    seconds = options.seconds or (_ATTENDED_SECONDS if sys.stdin.isatty() else _UNATTENDED_SECONDS)
    with tempfile.TemporaryDirectory(prefix="gazegraph-demo-") as scratch:
        arguments = simulated_rig(
            options.rig, Path(scratch), options.rate, parse(options.arguments)
        )
        arguments.setdefault("monitor_port", str(_free_port()))
        arguments["record"] = str(bag.resolve())
        description = read_launch_file(find_launch_file(options.rig), arguments)
        # A node with a bad parameter would stay up to report it, and the demo wait in vain.
        for node in description.nodes:
            node.stage_parameters()
        print(f"The {options.rig} rig, with a simulated person and simulated devices.", flush=True)
        if ros_is_installed():
            _run_graph(description, seconds, arguments)
        else:
            _run_in_process(description, seconds)

    from gazegraph.analysis.accuracy import truth_error
    from gazegraph.views.report import write_report

    print(truth_error(write_report(bag, report)) or "No gaze was measured.")
    print(f"Bag:    {bag}\nReport: {report}")


def _run_graph(description: LaunchDescription, seconds: float, arguments: dict[str, str]) -> None:
    from gazegraph.nodes.client import graph_client

    domain, interrupted, ready = unused_domain(), interruption(), threading.Event()
    with Supervisor(description, os.environ | {"ROS_DOMAIN_ID": str(domain)}) as graph:

        def step() -> None:
            graph.poll()
            time.sleep(_STEP_SECONDS)

        with graph_client(arguments.get("namespace", ""), domain) as client:
            client.listen(topics.GAZE, _setter(ready))
            _await_gaze(step, ready, interrupted)
        print(f"{len(graph.processes)} nodes are running with ROS_DOMAIN_ID={domain}.")
        if port := int(arguments["monitor_port"]):
            print(f"Watch and calibrate at {address(port)}")
        print(f"Stopping after {seconds:g} s, or at Ctrl-C.", flush=True)
        _repeat(step, seconds, interrupted.is_set)


def _run_in_process(description: LaunchDescription, seconds: float) -> None:
    print("ROS 2 is not installed: the stages run in one process, without the monitor.")
    interrupted, ready = interruption(), threading.Event()
    pipeline = Pipeline(n.stage() for n in description.nodes if n.executable not in _NEED_ROS)
    pipeline.listen(topics.GAZE, _setter(ready))
    with pipeline, pipeline.driving():
        _await_gaze(lambda: pipeline.spin(_STEP_SECONDS), ready, interrupted)
        _repeat(lambda: pipeline.spin(_STEP_SECONDS), seconds, interrupted.is_set)


def _setter(ready: threading.Event) -> Callable[[Gaze], None]:
    return lambda gaze: ready.set() if gaze.status == Status.VALID else None


def _await_gaze(
    step: Callable[[], None], ready: threading.Event, interrupted: threading.Event
) -> None:
    _repeat(step, _READY_SECONDS, lambda: ready.is_set() or interrupted.is_set())
    if interrupted.is_set():
        raise KeyboardInterrupt
    if not ready.is_set():
        raise GazegraphError(
            f"no valid gaze came within {_READY_SECONDS} s; see the messages above, and run "
            "gazegraph doctor"
        )


def _repeat(step: Callable[[], None], seconds: float, done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not done():
        step()


def _free_port() -> int:
    """Prefer the usual port, but do not clash with a rig or another demo."""
    try:
        probe = socket.create_server((HOST, DEFAULT_PORT))
    except OSError:
        probe = socket.create_server((HOST, 0))
    with probe:
        return int(probe.getsockname()[1])


def _positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be a number above zero")
    return float(text)
