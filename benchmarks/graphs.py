"""Live graphs: load, memory and latency

Simulated. Each rig runs as `gazegraph demo` does, as ROS 2 processes with the recorder and with no
monitor page open. Cores and memory (PSS) are those of all its nodes, the simulator's too. Latency
runs from capture until the gaze reaches the recorder. One core is too little for the corneal rig at
60 Hz, so that row shows overload. "Whole frames" come from a stand-in for outside drivers, which is
not counted.

Release 0.1.0 runs the same demos in turn with ours, if `GAZEGRAPH_BASELINE` names its checkout.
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

SECONDS = 8
WARM_UP_SECONDS = 3
OWN = Path(sys.executable).with_name("gazegraph")
COMPARED = ("corneal", 30, 600), ("screen", 1200, np.inf)
ROUNDS = 3


@dataclass
class Run:
    """The load of a recorded graph. No client listens, since that would add to it."""

    processes: list[psutil.Process]

    def memory_mb(self) -> float:
        return sum(p.memory_full_info().pss for p in self.processes) / 1e6

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    def keep_on_one_core(self) -> None:
        for thread in (thread for process in self.processes for thread in process.threads()):
            os.sched_setaffinity(thread.id, [min(os.sched_getaffinity(0))])

    def heap_bytes(self) -> int:
        """Unlike PSS, this does not depend on what else has loaded the same libraries."""
        return sum(m.rss - m.shared for m in map(psutil.Process.memory_info, self.processes))

    def observe(self, warm_up: float, seconds: int) -> None:
        time.sleep(warm_up)
        self.start, cpu, self.heaps = time.time_ns(), self.cpu_seconds(), []
        for _ in range(seconds):
            time.sleep(1)
            self.heaps.append(self.heap_bytes())
        self.end, cpu = time.time_ns(), self.cpu_seconds() - cpu
        self.cores, self.last_memory = 1e9 * cpu / (self.end - self.start), self.memory_mb()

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
        self.samples = len(truth)
        self.lost_gaze = np.count_nonzero(~np.isin(owed, received[:, 0]))
        self.latency_ms = np.diff(received).ravel() / 1e6


def demo(rig, rate, warm_up=WARM_UP_SECONDS, seconds=SECONDS, command=OWN, one_core=False) -> Run:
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
                if one_core:
                    result.keep_on_one_core()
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


def figures(name: str, runs: list[Run], rate: float, megabytes=np.inf, share=97) -> list[Figure]:
    latency = np.concatenate([run.latency_ms for run in runs])
    answered = min(100 * len(latency) / (rate * SECONDS * len(runs)), 100)
    return [
        Figure(f"{name} | answered", answered, "%", at_least=share),
        Figure(f"{name} | latency, median", np.median(latency), "ms"),
        Figure(f"{name} | latency, p99", np.percentile(latency, 99), "ms"),
        *cost(name, runs, megabytes),
    ]


def cost(name: str, runs: list[Run], megabytes=np.inf) -> list[Figure]:
    return [
        Figure(f"{name} | load", load(runs), "cores"),
        Figure(f"{name} | memory", max(run.last_memory for run in runs), "MB", at_most=megabytes),
    ]


def load(runs: list[Run]) -> float:
    return float(np.median([run.cores for run in runs]))


def compared(rig: str, rate: int, megabytes: float) -> Iterator[Figure]:
    name, ours, theirs = f"{rig}, {rate} Hz", [], []
    for _ in range(ROUNDS):
        ours.append(demo(rig, rate))
        if baseline := os.environ.get("GAZEGRAPH_BASELINE"):
            theirs.append(demo(rig, rate, command=Path(baseline, ".venv", "bin", "gazegraph")))
    yield from figures(name, ours, rate, megabytes)
    if theirs:
        yield from cost(f"{name}, release 0.1.0", theirs)
        ratio = load(ours) / load(theirs)
        yield Figure(f"{rig}: load against release 0.1.0", ratio, "times", at_most=0.5)


def measure(_: Path) -> Iterator[Figure]:
    for rig in COMPARED:
        yield from compared(*rig)
    two_people = demo("camera", 30, one_core=True)
    yield from figures("camera, two people, one core, 30 Hz", [two_people], 30, 700)
    yield from figures("infrared, 60 Hz", [demo("infrared", 60)], 60)
    yield from figures("corneal, 60 Hz", [demo("corneal", 60)], 60)
    busy = demo("corneal", 60, one_core=True)
    yield from figures("corneal, one core, 60 Hz", [busy], 60, share=-np.inf)
    yield from figures("corneal, whole frames, 30 Hz", [whole_frames()], 30)
