"""A rig as a real graph, on the simulator or on a camera or video, with its bag and report."""

import socket
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gazegraph.errors import GazegraphError, InputError
from gazegraph.graph import topics
from gazegraph.graph.launch_file import read_launch_file
from gazegraph.graph.rigs import find_rig
from gazegraph.launching.simulated_rigs import real_rig, simulated_rig
from gazegraph.live.graph import LiveGraph, start_graph
from gazegraph.messages.base import Status
from gazegraph.messages.gaze import Gaze
from gazegraph.sim.settings import SimulatedSource
from gazegraph.views.monitor.access import DEFAULT_PORT, HOST, address

_READY_SECONDS = 60
_STEP_SECONDS = 0.05


@dataclass(frozen=True)
class Demo:
    """What a demo left behind. `accuracy` is a line on its error, where the truth is known."""

    bag: Path
    report: Path
    accuracy: str


def run_demo(
    rig: str,
    out: str | Path,
    seconds: float,
    arguments: Mapping[str, str] | None = None,
    say: Callable[[str], None] = print,
    interrupted: threading.Event | None = None,
) -> Demo:
    """Run `rig` for `seconds` from its first gaze; write ``bag/`` and ``report.html`` in `out`.

    `arguments` go to its launch file. The simulator stands behind it, unless they name another
    ``source``. Raises `InputError` if there is a bag already, `GazegraphError` if no gaze comes.
    """
    bag, report, given = Path(out) / "bag", Path(out) / "report.html", dict(arguments or {})
    if bag.exists():
        raise InputError(f"{bag} exists, and a recording is never replaced; choose another --out")
    interrupted, source = interrupted or threading.Event(), given.get("source", "sim")
    with tempfile.TemporaryDirectory(prefix="gazegraph-demo-") as scratch:
        real = None if SimulatedSource.of(source) else real_rig(rig, given)
        chosen = real or simulated_rig(rig, Path(scratch), given=given)
        chosen = {"monitor_port": str(_free_port()), **chosen, "record": str(bag.resolve())}
        description = read_launch_file(find_rig(rig).path, chosen)
        # A node with a bad parameter would stay up to report it, and the demo wait in vain.
        for node in description.nodes:
            node.stage_parameters()
        say(f"The {rig} rig, with {source if real else 'simulated people and devices'}.")
        with start_graph(description, isolated=True) as graph:
            _await_gaze(graph, interrupted, must_be_valid=not real)
            say(graph.summary)
            if port := int(chosen["monitor_port"]):
                say(f"Watch and calibrate at {address(port)}")
            say(f"Stopping after {seconds:g} s, or at Ctrl-C.")
            _wait(graph, seconds, interrupted.is_set)

    from gazegraph.views.report import report as write_report

    accuracy = "\n".join(map(str, write_report(bag, report).truth_errors))
    return Demo(bag, report, accuracy or ("" if real else "No gaze was measured."))


def _await_gaze(graph: LiveGraph, interrupted: threading.Event, must_be_valid: bool) -> None:
    ready = threading.Event()

    def notice(gaze: Gaze) -> None:
        if gaze.status == Status.VALID or not must_be_valid:
            ready.set()

    stop_listening = graph.connect().listen(topics.GAZE, notice)
    _wait(graph, _READY_SECONDS, lambda: ready.is_set() or interrupted.is_set())
    stop_listening()
    if interrupted.is_set():
        raise KeyboardInterrupt
    if not ready.is_set():
        raise GazegraphError(
            f"no valid gaze came within {_READY_SECONDS} s; see the messages above, and run "
            "gazegraph doctor"
        )


def _wait(graph: LiveGraph, seconds: float, done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not (done() or graph.ended.is_set()):
        time.sleep(_STEP_SECONDS)
    graph.check()


def _free_port() -> int:
    """Prefer the usual port, but do not clash with a rig or another demo."""
    try:
        probe = socket.create_server((HOST, DEFAULT_PORT))
    except OSError:
        probe = socket.create_server((HOST, 0))
    with probe:
        return int(probe.getsockname()[1])
