"""One place knows the rigs, and an outside package can add one."""

import os
import subprocess
import sys

import pytest
from support.live import WITHOUT_ROS, need_ros

from gazegraph.errors import InputError
from gazegraph.graph.launch_file import read_launch_file
from gazegraph.graph.rigs import find_rig, rig_of_topics, rigs
from gazegraph.graph.stage import in_flow_order, stage_type
from gazegraph.nodes.network import unused_domain

TOY_STAGES = """
from gazegraph.graph.driver import Driver
from gazegraph.graph.parameters import Parameters
from gazegraph.graph.stage import Stage
from gazegraph.graph.topics import GAZE, Topic
from gazegraph.messages.base import Header, Status
from gazegraph.messages.gaze import Gaze

TOY = Topic("toy/gaze", Gaze)

class Source(Driver):
    parameters_type, device_name = Parameters, "toy"
    def __init__(self, parameters):
        super().__init__(parameters)
        self.out = self.advertise(TOY)
    def poll(self):
        self.stopping.wait(0.02)
        self.out.publish(Gaze(Header(self.now(), "toy"), Status.VALID, (0, 0, 1), (0, 0, -1), 0.1))
    connect = disconnect = lambda self: None

class Tracker(Stage):
    parameters_type = Parameters
    def __init__(self, parameters):
        super().__init__(parameters)
        out = self.advertise(GAZE)
        self.subscribe(TOY, lambda gaze: out.publish(gaze), required=True)
"""
TOY_LAUNCH = """
launch:
  - group:
      - include:
          file: $(find-pkg-share gazegraph_ros)/launch/include/common.launch.yaml
          arg: [{name: rig_kind, value: toy}, {name: rig_topics, value: toy/gaze}]
      - node: {pkg: gazegraph_ros, exec: container, args: toy_source toy_tracker}
"""
STUDY = """
import time, gazegraph
from gazegraph.cli import main
from gazegraph.graph.plugins import all_topics
from gazegraph.recordings.bag_reader import Bag

with gazegraph.Experiment("toy", study="study", monitor_port=0) as study:
    bag = study.start_session("P01")
    time.sleep(0.5)
assert main(["reprocess", str(bag), "--out", "again"]) == 0
for path in (bag, next(bag.parents[1].glob("again/**/metadata.yaml")).parent):
    with Bag(path) as opened:
        counts = [opened.count(all_topics()[name]) for name in ("toy/gaze", "gaze")]
        print("found", opened.rig, min(counts) > 5)
"""


@pytest.mark.parametrize("name", rigs())
def test_a_launch_file_tells_the_truth_about_its_rig(name):
    rig = find_rig(name)
    stages = {node.name: node.stage() for node in rig.nodes()}
    assert "add_point" in stages[rig.calibrated_node].endpoints
    published = {outlet.topic.name for stage in stages.values() for outlet in stage.outlets}
    assert rig.topics <= published
    assert rig_of_topics(rig.topics | {"gaze"}) == rig
    seen = set()
    for stage in in_flow_order(stages.values()):
        assert seen.issuperset(stage.needs)
        seen |= {outlet.topic for outlet in stage.outlets}


@pytest.mark.parametrize("name", rigs())
def test_results_never_share_a_process_with_pictures(name):
    for nodes in read_launch_file(find_rig(name).path, {"lsl": "true"}).processes():
        assert len({stage_type(node.executable).shares_results for node in nodes}) == 1


def test_an_unknown_rig_is_refused_with_the_names():
    with pytest.raises(InputError, match="the rigs are camera, corneal"):
        find_rig("replay")


@pytest.mark.parametrize("ros", [pytest.param(True, marks=pytest.mark.live), False])
def test_an_outside_packages_rig_runs_and_is_recorded_and_reprocessed(ros, tmp_path):
    if ros:
        need_ros()
    files = {
        "toy/__init__.py": TOY_STAGES,
        "toy/launch/toy.launch.yaml": TOY_LAUNCH,
        "toy-1.dist-info/METADATA": "Name: toy\nVersion: 1\n",
        "toy-1.dist-info/entry_points.txt": (
            "[gazegraph.stages]\ntoy_source = toy:Source\ntoy_tracker = toy:Tracker\n"
        ),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    paths = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"PYTHONPATH": paths}
    if ros:
        environment["ROS_DOMAIN_ID"] = str(unused_domain())
    command = [sys.executable, "-c", ("" if ros else WITHOUT_ROS) + STUDY]
    output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert output.count("found toy True") == 2
