"""Who can hear a graph: nodes on its own computer and on another."""

import importlib.util
import os
import time

import pytest
from support.computers import two_computers
from support.expectations import PATIENCE_SECONDS, unavailable, wait_for

from gazegraph.nodes.network import plan_reach

pytestmark = pytest.mark.live
IMAGES = {"eye/image", "narrow/image_raw", "wide/color/image_raw", "cornea/view"}
AS_ROS_SETS_CYCLONE = "<Discovery><ParticipantIndex>auto</ParticipantIndex></Discovery>"


@pytest.fixture
def computers(tmp_path):
    with two_computers(tmp_path) as both:
        yield both


def test_by_default_nothing_leaves_the_computer(computers):
    rig, robot = computers
    graph, far = rig.launch("corneal"), robot.listen()
    graph.hears({"[robot_bridge]:"})
    far.hears({"listening"})
    asked = robot.packets_sent()
    wait_for(lambda: robot.packets_sent() > asked)  # an announcement, which a leak would answer
    time.sleep(1.5)
    assert (rig.packets_sent(), rig.addresses_in_use()) == (0, {"127.0.0.1"})
    rig.listen().hears(IMAGES, gazes=30)
    assert far.heard() == {"listening"}


def test_stock_cyclone_nodes_hear_gaze_on_this_computer_alone(computers):
    if not importlib.util.find_spec("cyclonedds"):
        unavailable("cyclonedds is not installed")
    rig, robot = computers
    rig.launch("screen", consumers="false")
    far = robot.listen("cyclone")
    rig.listen("cyclone").hears(gazes=30)
    # Two readers are sent their data by multicast.
    for node in [rig.listen("cyclone", CYCLONEDDS_URI=AS_ROS_SETS_CYCLONE) for _ in range(2)]:
        node.hears(gazes=30)
    assert far.gazes() == 0


def test_a_profile_that_fast_dds_rejects_stops_the_graph(computers):
    """The other major version's name for one tag makes it discard the whole profile."""
    is_older = "heartbeatPeriod" in plan_reach([], os.environ).variant.write().read_text()
    wrong = {"ROS_DISTRO": "lyrical" if is_older else "jazzy"}
    graph = computers[0].launch("screen", wrong, consumers="false")
    assert graph.process.wait(PATIENCE_SECONDS) == 1
    assert "refusing to run" in graph.printed()
    assert "which network:=local forbids" in graph.printed()
    assert not computers[0].addresses_in_use()


def test_network_gaze_shares_gaze_and_no_image(computers):
    rig, robot = computers
    rig.launch("corneal", network="gaze")
    near, far = rig.listen(), robot.listen()
    near.hears(IMAGES)
    far.hears(gazes=far.gazes() + 45)
    assert far.heard() == {"listening", "gaze"}


def test_cameras_here_and_estimation_there_with_a_cut_cable(computers):
    rig, robot = computers
    rig.launch("corneal", network="all", estimation="false", consumers="false")
    robot.launch("corneal", network="all", capture="false", consumers="false")
    far = robot.listen()
    far.hears(gazes=30)
    rig.link("down")
    time.sleep(11)  # longer than the lease, so that each side forgets the other
    before = far.gazes()
    rig.link("up")
    far.hears(gazes=before + 30)
