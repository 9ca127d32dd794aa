"""A day in the lab: cables come loose, nodes die and the computer is busy."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support.expectations import wait_for
from support.faults import FAULTS, SOURCES, lab, lens_faults
from support.live import need_ros

from gazegraph.graph import topics
from gazegraph.graph.leftovers import SHARED_MEMORY, reclaim
from gazegraph.messages import services
from gazegraph.messages.base import SECOND, Status
from gazegraph.nodes.network import unused_domain

pytestmark = pytest.mark.live


@pytest.mark.parametrize("rig", ["infrared", "screen"])
def test_sources_that_fail_are_named_and_come_back(rig, tmp_path):
    (node,) = SOURCES[rig]
    with lab(rig, tmp_path, absent=[node], consumers="false") as bench:
        bench.complaint(node)
        bench.set_fault(node, "none")
        bench.valid_gaze()
        bench.recovery(node)
        for fault in FAULTS:
            bench.break_source(node, fault)
        assert not any(running.restarts for running in bench.graph.supervisor.running)


@pytest.mark.parametrize("controller", ["scf4", "grbl"])
def test_a_lens_that_fails_is_named_and_homed_again(controller, tmp_path):
    assert [fault for fault, *_ in lens_faults(controller, tmp_path)] == ["absent", *FAULTS]


def test_any_process_may_be_killed(tmp_path):
    with lab("corneal", tmp_path) as bench:
        bench.valid_gaze()
        for running in bench.graph.supervisor.running:
            bench.kill(running.nodes[0].name)
        assert {running.restarts for running in bench.graph.supervisor.running} == {1}


def test_a_restarted_node_keeps_its_calibration_and_a_new_session_drops_it(tmp_path):
    with lab("infrared", tmp_path, mapping="", record=tmp_path / "bags") as bench:
        call, wait = bench.graph.client.call, bench.graph.wait
        wait(lambda: bench.gazes and bench.gazes[-1].status == Status.UNCALIBRATED)
        refused = call("gaze_mapper/add_point", services.ADD_POINT, services.PointRequest(side=7))
        assert (refused.success, refused.message) == (False, "7 is not a valid Side")
        request = services.FileRequest(str(tmp_path / "mapping.yaml"))
        assert call("gaze_mapper/load", services.FILE, request).success
        bench.valid_gaze()
        bench.kill("gaze_mapper")
        next_child = services.SessionRequest("next")
        assert call("recorder/start_session", services.START_SESSION, next_child).success
        wait(lambda: bench.gazes[-1].status == Status.UNCALIBRATED)


def test_a_stalled_node_drops_old_images_instead_of_falling_behind(tmp_path):
    with lab("corneal", tmp_path, consumers="false") as bench:
        frames = bench.graph.client.collect(topics.TRUTH)
        bench.valid_gaze()
        tracker = bench.graph.pid("limbus_tracker")
        os.kill(tracker, signal.SIGSTOP)
        first = len(frames)
        bench.graph.wait(lambda: len(frames) > first + 60)
        missed = {frame.header.stamp for frame in frames[first:]}
        os.kill(tracker, signal.SIGCONT)
        bench.valid_gaze()
        stamps = [gaze.header.stamp for gaze in bench.gazes]
        assert len(missed.intersection(stamps)) < len(missed) / 3
        assert stamps == sorted(set(stamps))
        assert max(stamps) - min(missed) > SECOND


@pytest.mark.parametrize("victims", ["launcher", "all"])
def test_a_killed_graph_leaves_nothing_behind(victims):
    need_ros()
    command = [
        sys.executable,
        "-m",
        "gazegraph",
        "launch",
        "screen",
        "source:=sim",
        "monitor_port:=0",
    ]
    environment = os.environ | {"ROS_DOMAIN_ID": str(unused_domain())}
    with subprocess.Popen(command, env=environment) as launcher:

        def segments():
            nodes = psutil.Process(launcher.pid).children()
            held = [[f.path for f in n.open_files() if f.path.endswith("_el")] for n in nodes]
            return len(nodes) >= 3 and all(held) and (nodes, held)

        wait_for(segments)
        time.sleep(2.5)  # segments younger than this may still be being set up, and are spared
        nodes, held = segments()
        for process in [launcher, *(nodes if victims == "all" else [])]:
            process.kill()
    wait_for(lambda: all(not n.is_running() or n.status() == psutil.STATUS_ZOMBIE for n in nodes))
    ours = {path.removesuffix("_el") for paths in held for path in paths if "port" not in path}
    assert len(ours) == len(nodes)
    # A process shows as a zombie a moment before its last thread lets go of the lock.
    wait_for(lambda: ours.isdisjoint(map(str, SHARED_MEMORY.iterdir())), meanwhile=reclaim)
