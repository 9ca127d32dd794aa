"""Bags: their size, and how fast they are written, read, reprocessed and reported on."""

import contextlib
import io
import itertools
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import Figure, cpu_seconds
from rosbags.highlevel import AnyReader
from support.simulated_bags import simulation

from gazegraph.cli import main
from gazegraph.graph import topics
from gazegraph.recordings.bag_reader import Bag

RUNS = {"corneal": (30, 30), "screen": (1200, 30), "infrared": (60, 15)}
"""Samples a second, and seconds."""
LATER = "--from", "gaze_estimator"


def gaze_by_us(path: Path) -> np.ndarray:
    with Bag(path) as bag:
        return np.column_stack([*bag.columns(topics.GAZE, "screen_x", "screen_y").values()])


def gaze_by_rosbags(path: Path) -> np.ndarray:
    with AnyReader([path]) as reader:
        wanted = [connection for connection in reader.connections if connection.topic == "/gaze"]
        messages = (reader.deserialize(data, c.msgtype) for c, _, data in reader.messages(wanted))
        return np.array([(message.screen_x, message.screen_y) for message in messages])


def measure(_: Path) -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory() as scratch:
        outputs = (Path(scratch, str(number)) for number in itertools.count())

        def command(*words: object, suffix: str = "") -> float:
            arguments = [*map(str, words), "--out", f"{next(outputs)}{suffix}"]
            with contextlib.redirect_stdout(io.StringIO()):
                return cpu_seconds(lambda: main(arguments), repeats=1)

        for rig, (rate, seconds) in RUNS.items():
            bag, name = Path(scratch, rig), f"{rig}, {rate} Hz"
            with simulation(rig, bag, rate) as running:
                running.run(seconds)
            size = sum(file.stat().st_size for file in bag.iterdir()) / seconds * 3600 / 1e9
            began, children = time.perf_counter(), os.times().children_user
            costs = {"reprocess": command("reprocess", bag)}
            if rig == "corneal":
                # Other load lowers the figure by the clock on the wall, but hardly that by CPU.
                speed = seconds / (time.perf_counter() - began)
                figures.append(Figure(f"{name}: reprocess, two cores", speed, "x real", at_least=5))
                busier = max(costs.pop("reprocess"), os.times().children_user - children)
                costs["reprocess, by the busier process's CPU"] = busier
                costs["reprocess --from gaze_estimator"] = command("reprocess", bag, *LATER)
            costs["export"] = command("export", bag)
            costs["export with video"] = command("export", bag, "--video")
            costs["report"] = command("report", bag, suffix=".html")
            figures += [
                Figure(f"{name}: {work}", seconds / costs[work], "x real") for work in costs
            ]
            figures.append(Figure(f"{name}: bag", size, "GB/h", at_most=5))
        bag = Path(scratch, "screen")
        np.testing.assert_array_equal(gaze_by_us(bag), gaze_by_rosbags(bag))
        ratio = cpu_seconds(lambda: gaze_by_rosbags(bag)) / cpu_seconds(lambda: gaze_by_us(bag))
    return [*figures, Figure("gaze as arrays, against rosbags' messages", ratio, "x", at_least=2)]
