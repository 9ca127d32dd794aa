"""Live graphs: load, memory and latency

Simulated. Each rig runs as `gazegraph demo` does, as ROS 2 processes with the simulator and the
recorder, and with no monitor page open. Cores and memory (PSS) are those of all its nodes, the
simulator's too. Latency runs from the stamp of capture until the gaze reaches the recorder.
"Whole frames" has another process stand in for outside drivers, and leaves that one out.

If `GAZEGRAPH_BASELINE` names another checkout, its `.venv` runs the same demos in the same run.
The stored ratios are against release 0.1.0.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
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

SECONDS = 10
WARM_UP_SECONDS = 3
OWN = Path(sys.executable).with_name("gazegraph")
COMPARED = ("corneal", 30), ("screen", 1200)
OTHERS = ("corneal", 60), ("camera", 30), ("infrared", 60)
MEMORY_LIMITS = {"corneal": 600}


@dataclass
class Run:
    """The load of a recorded graph. No client listens, since that would add to it."""

    processes: list[psutil.Process]

    def memory_mb(self) -> float:
        return sum(p.memory_full_info().pss for p in self.processes) / 1e6

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    def observe(self, warm_up: float, seconds: float) -> None:
        time.sleep(warm_up)
        self.first_memory, self.start, cpu = self.memory_mb(), time.time_ns(), self.cpu_seconds()
        time.sleep(seconds)
        self.end, self.cores = time.time_ns(), (self.cpu_seconds() - cpu) / seconds
        self.last_memory = self.memory_mb()

    def read(self, path: Path) -> None:
        """Count the truth's samples that have a gaze, and time each from capture to recorder."""

        def stamps(topic) -> np.ndarray:
            found = [(header_stamp(data), logged) for _, logged, data in bag.records(topic)]
            found = np.array(found, dtype=np.int64).reshape(-1, 2)
            return found[(found[:, 0] > self.start) & (found[:, 0] < self.end)]

        with Bag(path) as bag:
            truth, received = stamps(topics.TRUTH)[:, 0], stamps(topics.GAZE)
            # Images may be dropped, but from here on every sample must arrive.
            measured = topics.GAZE_RAW, topics.EYE_LIMBUS, topics.FACE
            owed = stamps(next(topic for topic in measured if topic in bag))[:, 0]
        received = received[np.isin(received[:, 0], truth)]
        self.samples, self.unanswered = len(truth), len(truth) - len(received)
        self.lost_gaze = np.count_nonzero(~np.isin(owed, received[:, 0]))
        self.latency_ms = np.diff(received).ravel() / 1e6


def demo(rig, rate, warm_up=WARM_UP_SECONDS, seconds=SECONDS, command=OWN) -> Run:
    with tempfile.TemporaryDirectory() as out:
        words = [command, "demo", "--rig", rig, "--rate", str(rate), "--seconds", "1e5"]
        # Another checkout's interpreter must look for ROS's libraries anew.
        environment = {k: v for k, v in os.environ.items() if "_ROS_WHEELS" not in k}
        if command != OWN:
            environment.pop("LD_LIBRARY_PATH", None)
        with subprocess.Popen(
            [*words, "--out", out], stdout=subprocess.PIPE, text=True, env=environment
        ) as process:
            try:
                assert any("Stopping after" in line for line in process.stdout)
                result = Run(psutil.Process(process.pid).children())
                result.observe(warm_up, seconds)
            finally:
                process.send_signal(signal.SIGINT)
                process.communicate()
        result.read(Path(out, "bag"))
    return result


def whole_frames() -> Run:
    with tempfile.TemporaryDirectory() as folder:
        arguments = arguments_without_hardware("corneal", Path(folder)) | LAUNCH_ARGUMENTS
        with ExitStack() as stack:
            graph = stack.enter_context(live_graph("corneal", record=f"{folder}/bag", **arguments))
            stack.enter_context(outside_driver(graph.domain))
            graph.wait(lambda: graph.health("face_tracker"))
            result = Run([psutil.Process(r.process.pid) for r in graph.supervisor.running])
            result.observe(2 * WARM_UP_SECONDS, SECONDS)
        result.read(Path(folder, "bag"))
    return result


def figures(name: str, result: Run, rate: float, megabytes: float = np.inf) -> Iterator[Figure]:
    answered = min(100 * len(result.latency_ms) / (rate * SECONDS), 100)
    yield Figure(f"{name} | answered", answered, "%", at_least=97)
    yield Figure(f"{name} | latency, median", np.median(result.latency_ms), "ms", at_most=33)
    yield Figure(f"{name} | latency, p99", np.percentile(result.latency_ms, 99), "ms")
    yield Figure(f"{name} | load", result.cores, "cores")
    yield Figure(f"{name} | memory", result.last_memory, "MB", at_most=megabytes)


def measure(_: Path) -> Iterator[Figure]:
    baseline = os.environ.get("GAZEGRAPH_BASELINE")
    for rig, rate in (*COMPARED, *OTHERS):
        name, result = f"{rig}{', two people' * (rig == 'camera')}, {rate} Hz", demo(rig, rate)
        yield from figures(name, result, rate, MEMORY_LIMITS.get(rig, np.inf))
        if baseline and (rig, rate) in COMPARED:
            other = demo(rig, rate, command=Path(baseline, ".venv", "bin", "gazegraph"))
            yield Figure(f"{name}, baseline | load", other.cores, "cores")
            yield Figure(f"{name}, baseline | memory", other.last_memory, "MB")
            ratio = result.cores / other.cores
            yield Figure(f"{name} | load against baseline", ratio, "times", at_most=0.5)
    yield from figures("corneal, whole frames, 30 Hz", whole_frames(), 30)
