"""The launch files under gazegraph launch, and the demo."""

import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from mcap.reader import make_reader
from support import expectations
from support.live import WITHOUT_ROS, live_graph, need_ros
from support.outside_driver import LAUNCH_ARGUMENTS, outside_driver

from gazegraph.graph import topics
from gazegraph.messages.diagnostics import Level
from gazegraph.nodes.network import unused_domain
from gazegraph.recordings.bag_reader import Bag

pytestmark = pytest.mark.live


@pytest.mark.parametrize("name", expectations.LAUNCH_FILES)
def test_launch_file_works_on_loopback_and_ends_cleanly(name, tmp_path):
    arguments = expectations.arguments_without_hardware(name, tmp_path)
    with live_graph(name, **arguments) as graph:
        expectations.assert_does_its_job(name, graph.client)
        expectations.assert_healthy(graph.client, graph.supervisor.processes)
        processes = [running.process for running in graph.supervisor.running]
        sockets = [s for p in processes for s in psutil.Process(p.pid).net_connections()]
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
    assert {process.returncode for process in processes} == {0}


def test_under_upstream_launch():
    if not importlib.util.find_spec("launch_testing"):
        pytest.skip("launch_testing comes with a ROS distribution; colcon test runs this there")
    suite = Path(__file__).parents[1] / "colcon" / "launch_files.py"
    assert (
        subprocess.run([sys.executable, "-m", "launch_testing.launch_test", suite]).returncode == 0
    )


def test_an_outside_drivers_whole_frames_take_the_cameras_place():
    with (
        live_graph("corneal", consumers="false", **LAUNCH_ARGUMENTS) as graph,
        outside_driver(graph.domain),
    ):
        expectations.assert_gaze_follows_the_truth("corneal", graph.client)


def test_two_rigs_side_by_side_pass_over_a_robots_own_parameters(tmp_path):
    (robots := tmp_path / "robot.yaml").write_text("/**: {ros__parameters: {wheel_base: 0.3}}")
    shared = {"domain": unused_domain(), "source": "sim", "consumers": "false"}
    with (
        live_graph("screen", namespace="child", rate=60, params_file=robots, **shared) as child,
        live_graph("screen", namespace="parent", rate=120, **shared) as parent,
    ):
        heard = [graph.client.collect(topics.GAZE) for graph in (child, parent)]
        child.wait(lambda: min(map(len, heard)) > 60)
    for gazes, rate in zip(heard, (60, 120), strict=True):
        span = (gazes[-1].header.stamp - gazes[0].header.stamp) / 1e9
        assert (len(gazes) - 1) / span == pytest.approx(rate, rel=0.1)


def test_bad_input_gets_one_message_in_the_log_and_on_diagnostics(tmp_path):
    causes = {
        "limbus_tracker": "unknown parameter 'methd'; use method",
        "gaze_estimator": "absent.yaml",
        "narrow_camera": "absent.mp4",
        "autofocus": "ttyAbsent",
    }
    arguments = {
        "profile": tmp_path / "absent.yaml",
        "narrow_source": tmp_path / "absent.mp4",
        "lens_port": tmp_path / "ttyAbsent",
    }
    parameters = {"limbus_tracker": {"methd": "paper"}}
    with live_graph("corneal", only=causes, parameters=parameters, **arguments) as graph:
        for node, cause in causes.items():
            graph.wait(lambda n=node, c=cause: graph.health(n) and c in graph.health(n).message)
            assert graph.health(node).level == Level.ERROR
        lines = graph.log.splitlines()
    assert [sum(cause in line for line in lines) for cause in causes.values()] == [1] * len(causes)


def test_ctrl_c_ends_the_demo_with_a_whole_bag_and_a_report(tmp_path):
    need_ros()
    options = ["--rig", "screen", "--rate", "1200", "--seconds", "300", "--out", tmp_path]
    command = [sys.executable, "-m", "gazegraph", "demo", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as demo:
        assert any("Stopping after" in line for line in demo.stdout)
        nodes = psutil.Process(demo.pid).children()
        os.killpg(demo.pid, signal.SIGINT)
        assert "Report:" in demo.stdout.read()
    assert demo.returncode == 0
    assert not any(node.is_running() for node in nodes)
    with Bag(tmp_path / "bag") as bag:
        assert bag.count(topics.GAZE) == bag.count(topics.GAZE_RAW) == bag.count(topics.TRUTH) > 0
    with next((tmp_path / "bag").glob("*.mcap")).open("rb") as stream:
        assert make_reader(stream).get_summary().statistics.message_count > 0
    assert (tmp_path / "report.html").stat().st_size > 10_000


def test_demo_without_ros_runs_in_one_process_and_says_so(tmp_path):
    code = f"{WITHOUT_ROS}from gazegraph.cli import main; sys.exit(main())"
    options = ["--rig", "corneal", "--seconds", "1", "--out", tmp_path]
    output = subprocess.check_output([sys.executable, "-c", code, "demo", *options], text=True)
    assert "one process" in output
    with Bag(tmp_path / "bag") as bag:
        assert bag.count(topics.GAZE) > 10


def test_demo_never_replaces_a_recording(gazegraph, tmp_path):
    (tmp_path / "bag").mkdir()
    assert "never replaced" in gazegraph("demo", "--out", tmp_path, fails=True)
