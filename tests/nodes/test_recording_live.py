"""The recorder and the player as real nodes, driven by their commands."""

import os
import resource
import signal
import subprocess
import sys

import pytest
from rosbags.highlevel import AnyReader
from support.bags import study, write_bag
from support.live import live_graph

from gazegraph.graph import topics
from gazegraph.messages.base import SECOND
from gazegraph.recordings.bag_files import find_bags
from gazegraph.recordings.bag_reader import Bag
from gazegraph.stages.player import CLOCK

pytestmark = pytest.mark.live


def command(graph, *words):
    environment = os.environ | {"ROS_DOMAIN_ID": str(graph.domain)}
    arguments = [sys.executable, "-m", "gazegraph", *map(str, words)]
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout


def stamps(path):
    with Bag(path) as bag:
        return bag.columns(topics.GAZE_RAW, "header.stamp")["header.stamp"].tolist()


def recorded(path):
    """Return the count in the metadata of a bag that is being written."""
    metadata = path / "metadata.yaml"
    return metadata.exists() and "gaze_raw" in metadata.read_text()


def test_sessions_and_faults_of_the_recorder(tmp_path):
    nodes = {"tobii_driver", "recorder"}
    arguments = {"source": "sim", "rate": 300, "record": tmp_path, "namespace": "rig"}
    with live_graph("screen", only=nodes, **arguments) as graph:
        sessions, sent = graph.client.collect(topics.SESSION), graph.client.collect(topics.GAZE_RAW)

        def next_bag():
            seen = set(bags)
            bag = graph.wait(lambda: {tmp_path / s.bag for s in sessions if s.bag} - seen).pop()
            graph.wait(lambda: recorded(bag))
            bags.append(bag)

        bags = []
        next_bag()
        assert "P01_" in command(graph, "session", "start", "P01", "--namespace", "rig")
        next_bag()
        os.kill(graph.pid("recorder"), signal.SIGKILL)
        next_bag()
        # A limit on file size makes the kernel refuse writes as a full disk does.
        size, unlimited = (bags[-1] / "bag_0.mcap").stat().st_size, resource.RLIM_INFINITY
        resource.prlimit(graph.pid("recorder"), resource.RLIMIT_FSIZE, (size + 200_000, unlimited))
        graph.wait(lambda: "cannot write" in graph.log)
        resource.prlimit(graph.pid("recorder"), resource.RLIMIT_FSIZE, (unlimited, unlimited))
        next_bag()
        assert bags[-1].name in command(graph, "session", "stop", "--namespace", "rig")
        command(graph, "record", tmp_path / "extra", "--seconds", 1, "--namespace", "rig")
        assert len({session.id for session in sessions if session.participant}) == 1
    assert {*bags, tmp_path / "extra"} == set(find_bags([tmp_path]))
    everything = [gaze.header.stamp for gaze in sent]
    for bag in bags[1:]:
        held = stamps(bag)
        first = everything.index(held[0])
        assert held == everything[first : first + len(held)]
    assert SECOND / 10 < stamps(bags[1])[0] - stamps(bags[0])[-1] < 3 * SECOND
    with AnyReader([bags[2]]) as reader:
        assert {"/rig/screen", "/rig/settings", "/rig/gaze_raw"} <= reader.topics.keys()


def test_a_played_bag_reaches_ros_with_its_clock(tmp_path):
    bag = write_bag(tmp_path / "bag", study(), namespace="rig")
    with live_graph("screen", only={"recorder"}, namespace="rig") as graph:
        gaze, clock = graph.client.collect(topics.GAZE), graph.client.collect(CLOCK)
        command(graph, "play", bag, "--rate", 4)
        graph.wait(lambda: len(gaze) == 700)
    assert clock[-1].clock >= gaze[-1].header.stamp
