"""Attention

Simulated; no real person's looks have been scored. The person looks from one to another of nine
points, 5 degrees apart, for 0.7 s each, and blinks about every 4 s. A look counts if `attention`
names its target within 150 ms of the eye's arrival, and names no other afterwards; a blink just
then is a miss. Delays are by the samples' stamps, so the graph's latency comes on top. The rigs run
the stages of their launch files on rendered frames, in focus, after a calibration on nine points.
The stage's cost leaves out ROS's delivery.
"""

import math
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from harness import Figure, cpu_seconds

from gazegraph.arrays import angle_between, unit
from gazegraph.geometry.screen import ScreenGeometry, read_screen
from gazegraph.graph import topics
from gazegraph.graph.launch_file import find_launch_file, read_launch_file
from gazegraph.graph.pipeline import Pipeline
from gazegraph.graph.rigs import find_rig
from gazegraph.launching.simulated_rigs import simulated_rig
from gazegraph.messages.attention import Target, Targets
from gazegraph.messages.base import SECOND, Header, Pose, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.services import Empty, PointRequest
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.sim.scene import INFRARED_CAMERA, Scene
from gazegraph.stages.attention import Attention, AttentionParameters

START = 1000 * SECOND
LOOK = 7 * SECOND // 10
DEADLINE = 150 * SECOND // 1000
SEED = 3
_CAMERAS = "wide_camera", "narrow_camera"
_LEFT_OUT = "autofocus", "corneal_view", "monitor", "recorder", "robot_bridge"


class Trial:
    """Shows stimuli to a simulated person. `capture(stamp)` publishes truth and gaze."""

    def __init__(
        self,
        pipeline: Pipeline,
        screen: ScreenGeometry,
        rate: float,
        capture: Callable[[int], None],
    ) -> None:
        self.pipeline, self.screen, self.capture = pipeline, screen, capture
        self.step, self.now = round(SECOND / rate), START

    def show(self, point: np.ndarray, duration: int = LOOK) -> None:
        self.pipeline.send(
            topics.MARKERS, Marker(Header(self.now), MarkerKind.STIMULUS_ON, "", *point)
        )
        for _ in range(duration // self.step):
            self.capture(self.now)
            self.now += self.step

    def score(self, name: str, looks: int) -> list[Figure]:
        """A look begins with the first sample in which the open eye has reached the target."""
        middle = self.screen.to_degrees(np.array([0.5, 0.5]))
        points = self.screen.from_degrees(middle + list(product((-5, 0, 5), repeat=2)))
        places = self.screen.positions(points)
        targets = [Target(str(i), pose=Pose(tuple(place))) for i, place in enumerate(places)]
        self.pipeline.send(topics.TARGETS, Targets(Header(), targets))
        truths, states = (
            self.pipeline.collect(topics.TRUTH),
            self.pipeline.collect(topics.ATTENTION),
        )
        delays = []
        for index in np.cumsum(np.random.default_rng(SEED).integers(1, 9, looks)) % 9:
            del truths[:], states[:]
            self.show(points[index])
            landed = next(
                truth.header.stamp
                for truth in truths
                if angle_between(np.array(truth.direction), places[index] - truth.origin) < 0.01
            )
            others = [state.header.stamp for state in states if state.target != str(index)]
            named = [s.header.stamp for s in states if s.header.stamp > max(others, default=0)]
            delays.append(named[0] - landed if named else math.inf)
        right = 100 * np.mean(np.array(delays) <= DEADLINE)
        return [
            Figure(f"{name} | looks named right within 150 ms", right, "%", at_least=95),
            Figure(f"{name} | median delay", np.median(delays) / 1e6, "ms", at_most=150),
        ]


def from_images(rig: str, looks: int, scratch: Path) -> list[Figure]:
    """Run the rig's own launch file on rendered frames, after a calibration on nine points."""
    without = "targets", "lens_port" if rig == "corneal" else "mapping"
    arguments = simulated_rig(rig, scratch, given=dict.fromkeys(without, ""))
    nodes = read_launch_file(find_launch_file(rig), arguments).nodes
    stages = {node.name: node.stage() for node in nodes if node.name not in _LEFT_OUT}
    calibrated = stages[find_rig(rig).calibrated_node].endpoints

    def capture(stamp: int) -> None:
        for camera in filter(stages.__contains__, _CAMERAS):
            stages[camera].emit(stamp)
            pipeline.drain()

    with Pipeline(stages.values()) as pipeline:
        trial = Trial(
            pipeline, read_screen(Path(arguments["screen_file"])), float(arguments["rate"]), capture
        )
        for x, y in product((0.5, 0.1, 0.9), repeat=2):
            trial.show(np.array([x, y]), SECOND)
            calibrated["add_point"].call(PointRequest(screen_x=x, screen_y=y))
        calibrated["solve"].handle(Empty())
        return trial.score(f"{rig} rig, from rendered images", looks)


def from_noisy_truth(looks: int) -> list[Figure]:
    """Stand for a screen tracker: true gaze, 1 degree off and with 0.3 degrees of noise."""
    scene, noise = Scene.infrared(SEED), np.random.default_rng(SEED)
    camera = scene.viewpoint(INFRARED_CAMERA)

    def capture(stamp: int) -> None:
        truth = scene.truth(scene.person.at(stamp), stamp, camera)
        ray = unit(truth.direction + np.radians(noise.normal((0.8, 0.6, 0), 0.3)))
        pipeline.send(topics.TRUTH, truth)
        pipeline.send(topics.GAZE, replace(truth, direction=tuple(ray), error95=math.radians(2)))

    with Pipeline([Attention(AttentionParameters())]) as pipeline:
        pipeline.listen(topics.MARKERS, scene.notice)
        return Trial(pipeline, scene.screen, 120, capture).score("gaze 1 degree off", looks)


def cost(count: int) -> Figure:
    seconds, rate = 5, 1200
    targets = [Target(str(i), pose=Pose((i / 50, 0, 0)), radius=0.01) for i in range(count)]
    samples = [
        Gaze(
            Header(START + i * SECOND // rate),
            Status.VALID,
            (0, 0, 0.6),
            (i // 600 / 30, 0, -1),
            0.02,
        )
        for i in range(seconds * rate)
    ]

    def work() -> None:
        with Pipeline([Attention(AttentionParameters())]) as pipeline:
            pipeline.send(topics.TARGETS, Targets(Header(), targets))
            for sample in samples:
                pipeline.send(topics.GAZE, sample)

    return Figure(
        f"stage at 1200 Hz, {count} targets", 100 * cpu_seconds(work) / seconds, "% of a core"
    )


def measure(_: Path) -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        rigs = from_images("corneal", 30, Path(scratch)) + from_images(
            "infrared", 20, Path(scratch)
        )
    return [
        *rigs,
        *from_noisy_truth(200),
        cost(10),
        cost(100),
    ]
