"""Every launch file under upstream ROS 2 launch, included as a robot would.

colcon test runs this with launch_test.
"""

import os
import sys
import tempfile
import unittest
from pathlib import Path

import launch_testing
import launch_testing.actions
import launch_testing.asserts
from ament_index_python import get_package_share_directory
from launch_ros.actions import PushRosNamespace, SetParameter

import launch

sys.path.append(str(Path(__file__).resolve().parents[1]))
from support import expectations

from gazegraph.graph.launch_file import read_launch_file
from gazegraph.nodes.client import graph_client
from gazegraph.nodes.network import unused_domain

NAMESPACE = "head"
SCRATCH = tempfile.TemporaryDirectory()


@launch_testing.parametrize("name", expectations.LAUNCH_FILES)
def generate_test_description(name):
    os.environ["ROS_DOMAIN_ID"] = str(unused_domain())
    path = Path(get_package_share_directory("gazegraph_ros"), "launch", f"{name}.launch.yaml")
    scratch = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    arguments = expectations.arguments_without_hardware(name, scratch)
    source = launch.launch_description_sources.AnyLaunchDescriptionSource(str(path))
    actions = [
        PushRosNamespace(NAMESPACE),
        SetParameter("wheel_base", 0.3),
        launch.actions.IncludeLaunchDescription(source, launch_arguments=arguments.items()),
        launch_testing.actions.ReadyToTest(),
    ]
    graph = read_launch_file(path, arguments)
    return launch.LaunchDescription(actions), {"graph": graph, "launch_file": name}


class TestRunningGraph(unittest.TestCase):
    def test_data_and_health(self, launch_file, graph, proc_info):
        with graph_client(NAMESPACE) as client:
            expectations.assert_does_its_job(launch_file, client)
            expectations.assert_healthy(client, [f"/{NAMESPACE}/{n.name}" for n in graph.nodes])
        assert len(proc_info.processes()) == len(graph.processes()), "the two readers disagree"


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
