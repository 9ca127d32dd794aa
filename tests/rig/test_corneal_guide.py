"""The guide's commands, in one process."""

import threading

from support.guides import commands_of

from gazegraph.graph import topics
from gazegraph.graph.launch_file import find_launch_file, read_launch_file
from gazegraph.recordings.bag_reader import Bag
from gazegraph.rig.rig_file import load_rig


def test_the_guide(gazegraph, tmp_path, monkeypatch):
    monkeypatch.setattr("gazegraph.live.graph.ros_is_installed", lambda: False)
    monkeypatch.setattr("gazegraph.cli.demo.interruption", threading.Event)
    monkeypatch.chdir(tmp_path)
    demo, plan, launch = commands_of("docs/guides/corneal.md")

    gazegraph(*demo, "--rate", 10, "--seconds", 2, "--out", "demo", "monitor_port:=0")
    with Bag(tmp_path / "demo/bag") as bag:
        assert any(not gaze.status for gaze in bag.messages(topics.GAZE))

    assert "with a lamp" in gazegraph(*plan)
    assert len(load_rig("planned.yaml").narrow) == 1

    arguments = dict(word.split(":=") for word in launch[2:])
    nodes = read_launch_file(find_launch_file(launch[1]), arguments).nodes
    assert all(node.stage_parameters() for node in nodes)
