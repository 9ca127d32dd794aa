"""Each rig's stages run on the simulator, frame by frame without a clock, into a bag."""

import dataclasses
import json
from contextlib import contextmanager

import numpy as np
from support.bags import START, at

from gazegraph.graph import topics
from gazegraph.graph.launch_file import find_launch_file, read_launch_file
from gazegraph.graph.pipeline import Pipeline
from gazegraph.launching.simulated_rigs import simulated_rig
from gazegraph.messages.base import Header, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.recalibration import Anchor
from gazegraph.messages.study import Settings
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Conditions, Viewer

LEFT_OUT = {"monitor", "robot_bridge", "autofocus", "tobii_driver"}


class Simulation:
    def __init__(self, stages, pipeline, rate):
        self.stages, self.pipeline, self.rate = stages, pipeline, rate
        self.frame, self.stamp = 0, START
        self.viewer = Viewer(USUAL_SCREEN, Conditions(), 0)
        stages["recorder"].now = lambda: self.stamp

    def call(self, name, request):
        node, service = name.split("/")
        outcome = self.stages[node].endpoints[service].call(request)
        self.pipeline.drain()
        assert outcome.success, outcome.message

    def run(self, seconds):
        times = (self.frame + np.arange(round(seconds * self.rate))) / self.rate
        self.frame += len(times)
        cameras = [self.stages[n] for n in ("wide_camera", "narrow_camera") if n in self.stages]
        if not cameras:
            self._track(times)
        for time in times if cameras else []:
            self.stamp = at(time)
            for camera in cameras:
                camera.emit(self.stamp)
                self.pipeline.drain()

    def _track(self, times):
        seen, screen, send = self.viewer.take(times), USUAL_SCREEN, self.pipeline.send
        send(topics.SCREEN, screen.to_message(self.stamp))
        points = {topics.GAZE_RAW: seen.points.mean(axis=0), topics.TRUTH: seen.truth}
        anchors = list(seen.anchors)
        for index, time in enumerate(times):
            self.stamp = at(time)
            header = Header(self.stamp, screen.frame_id)
            for topic, values in points.items():
                x, y = values[index].tolist()
                gaze = Gaze(header, Status.VALID, screen.viewer, screen.ray(x, y), 0.03, x, y)
                send(topic, Gaze(header, Status.BLINK) if seen.closed[index] else gaze)
            while anchors and anchors[0][1] <= time:
                start, end, x, y = anchors.pop(0)
                send(topics.ANCHORS, Anchor(header, at(start), at(end), x, y))


@contextmanager
def simulation(rig, bag, rate=None, parameters=None):
    """Yield a `Simulation` that records into `bag`; files that it needs lie beside that."""
    arguments = simulated_rig(rig, bag.parent) | {"record": str(bag)}
    if "lens_port" in arguments:
        arguments["lens_port"] = ""
    stages = {}
    for node in read_launch_file(find_launch_file(rig), arguments).nodes:
        if node.name not in LEFT_OUT:
            node.parameter_sources.append((parameters or {}).get(node.name, {}))
            stages[node.name] = node.stage()
    pipeline = Pipeline(sorted(stages.values(), key=lambda stage: stage is stages["recorder"]))
    running = Simulation(stages, pipeline, rate or float(arguments["rate"]))
    with pipeline:
        for name, stage in stages.items():
            values = json.dumps(dataclasses.asdict(stage.parameters))
            pipeline.send(topics.SETTINGS, Settings(Header(START), name, name, "0", values))
        yield running
