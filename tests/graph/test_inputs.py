"""An inlet in a running graph: silence, and more images than the stage can take."""

import time
from collections import deque

import numpy as np

from gazegraph.graph import inputs, topics
from gazegraph.graph.inputs import Input
from gazegraph.graph.parameters import Parameters
from gazegraph.graph.stage import Stage
from gazegraph.messages.base import Header
from gazegraph.messages.images import from_array


class Node:
    """A stage that takes frames, and its transport."""

    def __init__(self):
        self.stage, self.taken, self.tasks = Stage(Parameters()), [], deque()
        self.later = self.tasks.append
        self.stage.subscribe(topics.WIDE_COLOR, self.taken.append, required=True)
        self.input = Input(self, self.stage, self.stage.inlets[0])

    def open_inlet(self, inlet, take):
        self._take = take
        return lambda: None

    def resolve(self, name):
        return f"/realsense/{name}"

    def arrive(self, *stamps):
        for stamp in stamps:
            self._take(from_array(Header(stamp), np.zeros((2, 2), np.uint8)))
        while self.tasks:
            self.tasks.popleft()()

    def complaint(self):
        self.input.check()
        return self.stage.health.summary()[1]


def test_silence_names_the_topic_as_it_was_remapped(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    node = Node()
    assert "realsense" not in node.complaint()
    now[0] += inputs.FIRST_MESSAGE_SECONDS
    assert "nothing has arrived on /realsense/wide/color/image_raw" in node.complaint()
    node.arrive(1)
    assert "realsense" not in node.complaint()
    now[0] += inputs.SILENCE_SECONDS
    assert "has stopped" in node.complaint()


def test_a_stage_that_is_behind_takes_the_newest_frames_and_counts_the_rest():
    node = Node()
    node.arrive(*range(10))
    assert [frame.header.stamp for frame in node.taken] == [7, 8, 9]
    assert node.stage.health.values["wide/color/image_raw dropped"] == 7
