"""Recordings

A **simulated** bag of each rig, with the commands called inside one Python process. Speeds are
multiples of real time, by CPU time; for `reprocess`, that of the busier of its processes.

`Bag.columns` takes fields straight from the bytes of many messages. The last figure is why it is
kept in place of `rosbags`, which builds an object for each: that is `export`
with one exchanged for the other.
"""

import contextlib
import io
import itertools
import os
import re
import tempfile
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import Figure, cpu_seconds
from support.simulated_bags import simulation

from gazegraph.cli import main
from gazegraph.messages.base import SECOND
from gazegraph.messages.codec import typestore
from gazegraph.recordings.columns import ColumnReader

RUNS = {"corneal": (30, 10), "screen": (1200, 20), "infrared": (60, 8)}
"""Samples a second, and seconds."""


class ByRosbags:
    """What `ColumnReader` would be on `rosbags`."""

    def __init__(self, ros_type: str, paths: list[str]) -> None:
        self._ros_type, self._empty = ros_type, ColumnReader(ros_type, paths).finish()
        self._getters, self._rows = [getter(*each) for each in self._empty.items()], []

    def add(self, data: bytes) -> None:
        message = typestore().deserialize_cdr(data, self._ros_type)
        self._rows.append([get(message) for get in self._getters])

    def finish(self) -> dict[str, np.ndarray]:
        return {
            path: np.array([row[index] for row in self._rows], empty.dtype)
            for index, (path, empty) in enumerate(self._empty.items())
        }


def getter(path: str, empty: np.ndarray) -> Callable:
    if path == "header.stamp":
        return lambda message: message.header.stamp.sec * SECOND + message.header.stamp.nanosec
    if not (listed := re.fullmatch(r"(\w+)\.(\d+)\.?(.*)", path)):
        return attrgetter(path)
    items, index, field = attrgetter(listed[1]), int(listed[2]), listed[3]
    inner = attrgetter(field) if field else lambda item: item
    absent = "" if empty.dtype == object else -1
    return lambda message: inner(items(message)[index]) if len(items(message)) > index else absent


def measure(_: Path) -> list[Figure]:
    figures = []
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
            costs = {
                "reprocess": command("reprocess", bag),
                "export": command("export", bag, repeats=3),
                "export --video": command("export", bag, "--video"),
                "report": command("report", bag, suffix=".html", repeats=2),
            }
            figures += [
                Figure(f"{job} | {name}", seconds / cost, "x") for job, cost in costs.items()
            ]
        with patch("gazegraph.recordings.bag_reader.ColumnReader", ByRosbags):
            slower = RUNS["screen"][1] / command("export", Path(scratch, "screen"), repeats=3)
    return [*figures, Figure("export of the screen rig, on rosbags", slower, "x")]
