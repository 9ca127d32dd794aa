"""Recordings

A **simulated** bag of each rig, with the commands called inside one Python process. Speeds are
multiples of real time, by CPU time; for `reprocess`, that of the busier of its processes.

`Bag.columns` takes fields straight from the bytes of many messages. It is kept in place of
`rosbags`, which builds an object for each message, because with that `export` at 1200 Hz would be
under 30 times real time. That figure is `export`'s time with the one reading exchanged for the
other.
"""

import contextlib
import io
import itertools
import os
import tempfile
from pathlib import Path

import numpy as np
from harness import Figure, cpu_seconds
from rosbags.highlevel import AnyReader
from support.simulated_bags import simulation

from gazegraph.cli import main
from gazegraph.graph import topics
from gazegraph.recordings.bag_reader import Bag

RUNS = {"corneal": (30, 10), "screen": (1200, 20), "infrared": (60, 8)}
"""Samples a second, and seconds."""
GAZE_TOPICS = topics.GAZE, topics.GAZE_RAW, topics.TRUTH


def gaze_by_us(path: Path) -> np.ndarray:
    with Bag(path) as bag:
        columns, _ = bag.read(dict.fromkeys(GAZE_TOPICS, ("screen_x",)))
    return np.concatenate([own["screen_x"] for own in columns.values()])


def gaze_by_rosbags(path: Path) -> np.ndarray:
    found = {f"/{topic.name}": [] for topic in GAZE_TOPICS}
    with AnyReader([path]) as reader:
        wanted = [connection for connection in reader.connections if connection.topic in found]
        for connection, _, data in reader.messages(wanted):
            found[connection.topic].append(reader.deserialize(data, connection.msgtype).screen_x)
    return np.concatenate(list(found.values()))


def measure(_: Path) -> list[Figure]:
    figures, exports = [], {}
    with tempfile.TemporaryDirectory() as scratch:
        outputs = (Path(scratch, str(number)) for number in itertools.count())

        def command(*words: object, suffix: str = "", repeats: int = 1) -> float:
            def run() -> None:
                assert not main([*map(str, words), "--out", f"{next(outputs)}{suffix}"])

            children = os.times().children_user
            with contextlib.redirect_stdout(io.StringIO()):
                return max(cpu_seconds(run, repeats), os.times().children_user - children)

        for rig, (rate, seconds) in RUNS.items():
            bag, name = Path(scratch, rig), f"{rig}, {rate} Hz"
            with simulation(rig, bag, rate) as running:
                running.run(seconds)
            size = sum(file.stat().st_size for file in bag.iterdir()) / seconds * 3600 / 1e9
            figures.append(Figure(f"bag | {name}", size, "GB/h", at_most=5))
            exports[rig] = command("export", bag, repeats=3)
            costs = {
                "reprocess": command("reprocess", bag),
                "export": exports[rig],
                "export --video": command("export", bag, "--video"),
                "report": command("report", bag, suffix=".html", repeats=2),
            }
            figures += [
                Figure(f"{job} | {name}", seconds / cost, "x") for job, cost in costs.items()
            ]
        bag = Path(scratch, "screen")
        np.testing.assert_array_equal(gaze_by_us(bag), gaze_by_rosbags(bag))
        ours, theirs = (
            cpu_seconds(lambda: gaze_by_us(bag)),
            cpu_seconds(lambda: gaze_by_rosbags(bag)),
        )
    slower = RUNS["screen"][1] / (exports["screen"] - ours + theirs)
    return [
        *figures,
        Figure("gaze as arrays, against rosbags' messages", theirs / ours, "x", at_least=2),
        Figure("export of the screen rig, had it used those", slower, "x"),
    ]
