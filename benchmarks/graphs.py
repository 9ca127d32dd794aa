"""Load, latency and memory of the live graphs, and the start-up time of commands."""

import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import psutil
from harness import Figure
from support.expectations import arguments_without_hardware
from support.live import live_graph
from support.outside_driver import LAUNCH_ARGUMENTS, outside_driver

from gazegraph.graph import topics
from gazegraph.messages.codec import header_stamp
from gazegraph.recordings.bag_reader import Bag

SECONDS = 15
WARM_UP_SECONDS = 8
SIMULATOR_AND_MONITOR = ("wide_camera", "narrow_camera", "tobii_driver", "monitor")


class Run:
    """A recorded graph. No client listens, since that would add to the load."""

    def __init__(self, graph):
        self.graph = graph
        names = [running.node.name for running in graph.supervisor.processes.values()]
        self.processes = {name: psutil.Process(graph.pid(name)) for name in names}

    def memory_mb(self) -> float:
        return sum(p.memory_full_info().pss for p in self.processes.values()) / 1e6

    def cpu_seconds(self) -> float:
        working = (p for name, p in self.processes.items() if name not in SIMULATOR_AND_MONITOR)
        return sum(sum(process.cpu_times()[:2]) for process in working)

    def observe(self, warm_up: float, seconds: float) -> None:
        time.sleep(warm_up)
        self.start, cpu, self.first_memory = time.time_ns(), self.cpu_seconds(), self.memory_mb()
        time.sleep(seconds)
        self.end, self.cores = time.time_ns(), (self.cpu_seconds() - cpu) / seconds
        self.last_memory = self.memory_mb()

    def read(self, path: Path) -> None:
        """Count the truth's samples that have a gaze, and time each from capture to recorder."""
        with Bag(path) as bag:
            truth = bag.columns(topics.TRUTH, "header.stamp")["header.stamp"]
            received = np.fromiter(
                ((header_stamp(data), logged) for _, logged, data in bag.records(topics.GAZE)),
                dtype=(np.int64, 2),
            )
            # Images may be dropped, but from here on every sample must arrive.
            measured = topics.GAZE_RAW if topics.GAZE_RAW in bag else topics.EYE_LIMBUS
            owed = bag.columns(measured, "header.stamp")["header.stamp"]
        truth, owed = (t[(t > self.start) & (t < self.end)] for t in (truth, owed))
        received = received[np.isin(received[:, 0], truth)]
        self.samples, self.unanswered = len(truth), len(truth) - len(received)
        self.lost_gaze = np.count_nonzero(~np.isin(owed, received[:, 0]))
        self.latency_ms = np.diff(received).ravel() / 1e6


def run(rig, rate, warm_up=WARM_UP_SECONDS, seconds=SECONDS, outside=False) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        arguments = arguments_without_hardware(rig, scratch)
        arguments |= LAUNCH_ARGUMENTS if outside else {}
        arguments |= {"rate": rate, "record": scratch / "bag"}
        with (
            live_graph(rig, **arguments) as graph,
            outside_driver(graph.domain) if outside else nullcontext(),
        ):
            result = Run(graph)
            result.observe(warm_up, seconds)
        result.read(scratch / "bag")
    return result


def figures(name: str, result: Run, rate: float, cores=np.inf, latency=33.0) -> list[Figure]:
    answered = 100 * len(result.latency_ms) / (rate * SECONDS)
    return [
        Figure(f"{name}: samples answered", min(answered, 100), "%", at_least=97),
        Figure(
            f"{name}: capture to gaze, median", np.median(result.latency_ms), "ms", at_most=latency
        ),
        Figure(f"{name}: capture to gaze, p99", np.percentile(result.latency_ms, 99), "ms"),
        Figure(f"{name}: without simulator and monitor", result.cores, "cores", at_most=cores),
        Figure(f"{name}: memory of all nodes (PSS)", result.last_memory, "MB", at_most=1200),
    ]


def start_up_seconds(*command: object) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def measure(_: Path) -> list[Figure]:
    command = Path(sys.executable).with_name("gazegraph")
    return [
        Figure("gazegraph --help", start_up_seconds(command, "--help"), "s", at_most=0.3),
        *figures("corneal, 30 Hz", run("corneal", 30), 30, cores=1),
        *figures("corneal, 60 Hz", run("corneal", 60), 60),
        *figures("corneal, whole frames", run("corneal", 30, outside=True), 30),
        *figures("screen, 1200 Hz", run("screen", 1200), 1200, latency=2),
        *figures("infrared, 60 Hz", run("infrared", 60), 60),
    ]
