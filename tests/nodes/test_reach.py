"""How a process joins ROS, by ``network:=`` and the robot's own settings."""

import socket
from pathlib import Path

import pytest

from gazegraph.errors import GazegraphError, InputError
from gazegraph.graph.stage import stage_type
from gazegraph.nodes.network import PROFILE_VARIABLES, plan_reach


def plan(*nodes, network="local", **variables):
    return plan_reach([stage_type(n) for n in nodes], {"GAZEGRAPH_NETWORK": network, **variables})


def profile(reach):
    return Path(reach.environment[PROFILE_VARIABLES[0]]).read_text()


@pytest.mark.parametrize(
    ("distribution", "tag"),
    [("humble", "heartbeatPeriod"), ("jazzy", "heartbeatPeriod"), ("lyrical", "heartbeat_period")],
)
def test_each_fast_dds_gets_its_own_spelling(distribution, tag):
    text = profile(plan("attention", ROS_DISTRO=distribution))
    assert text.count("<heartbeat") == text.count(f"<{tag}>") == 1


@pytest.mark.parametrize(
    ("network", "nodes", "is_confined"),
    [
        ("local", ["attention"], True),
        ("gaze", ["attention"], False),
        ("gaze", ["attention", "wide_camera"], True),
        ("gaze", [], True),
        ("all", ["wide_camera"], False),
    ],
)
def test_only_what_the_network_allows_is_let_off_loopback(network, nodes, is_confined):
    assert ("interfaceWhiteList" in profile(plan(*nodes, network=network))) == is_confined


def test_a_socket_out_of_place_is_refused():
    reach = plan("attention")
    port = reach.variant.discovery_port
    reach.verify({("127.0.0.1", port)})
    with pytest.raises(GazegraphError, match=r"listens on 0\.0\.0\.0:7400"):
        reach.verify({("127.0.0.1", port), ("0.0.0.0", 7400)})
    with pytest.raises(GazegraphError, match="does not listen on port"):
        plan("attention", network="all").verify({("0.0.0.0", 7400), ("0.0.0.0", 7410)})


def test_beside_cyclone_our_nodes_take_fast_dds_and_beside_zenoh_they_say_what_it_needs():
    changes = plan("attention", RMW_IMPLEMENTATION="rmw_cyclonedds_cpp").environment
    assert changes["RMW_IMPLEMENTATION"] == "rmw_fastrtps_cpp"
    with pytest.raises(InputError, match="network:=all"):
        plan("attention", RMW_IMPLEMENTATION="rmw_zenoh_cpp")
    assert not plan("attention", network="all", RMW_IMPLEMENTATION="rmw_zenoh_cpp").environment


def test_only_this_computers_discovery_server_is_joined():
    own = plan("attention", ROS_DISCOVERY_SERVER=f"192.0.2.9:11811;{socket.gethostname()}:11888")
    assert (own.environment["ROS_DISCOVERY_SERVER"], own.warning) == (";127.0.0.1:11888", "")
    far = plan("attention", ROS_DISCOVERY_SERVER="192.0.2.9:11811")
    assert far.environment["ROS_DISCOVERY_SERVER"] is None
    assert "its clients cannot see this graph" in far.warning
