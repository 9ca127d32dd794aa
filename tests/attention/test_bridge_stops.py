import os
import signal

import pytest
from support.live import need_ros

from gazegraph.graph.launch_file import find_launch_file, read_launch_file
from gazegraph.launching.supervisor import Supervisor
from gazegraph.nodes.network import unused_domain


@pytest.mark.live
def test_a_node_that_is_still_starting_stops_under_a_background_shell(capfd):
    """Such a shell has SIGINT ignored. No test waits for the bridge, so it was the one hit."""
    need_ros()
    description = read_launch_file(find_launch_file("screen"), {})
    description.nodes = [node for node in description.nodes if node.name == "robot_bridge"]
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with Supervisor(description, os.environ | {"ROS_DOMAIN_ID": str(unused_domain())}):
            pass
    finally:
        signal.signal(signal.SIGINT, usual)
    assert "did not stop" not in capfd.readouterr().err
