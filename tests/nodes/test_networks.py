"""Two computers, as two network namespaces joined by a cable."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.expectations import arguments_without_hardware, unavailable, wait_for
from support.live import need_ros

pytestmark = pytest.mark.live
LISTENER = Path(__file__).parents[1] / "support" / "stock_listener.py"
IMAGES = {"eye/image", "narrow/image_raw", "wide/color/image_raw", "cornea/view"}


def ip(*words):
    return subprocess.check_output(["ip", *words], text=True)


class Computer:
    """A network namespace with shared memory of its own."""

    def __init__(self, name, stack, scratch):
        self.name, self._stack, self._scratch = (
            f"gazegraph{os.getpid()}{name}",
            stack,
            scratch / name,
        )
        self._memory = Path("/dev/shm", self.name)
        for folder in (self._scratch, self._memory):
            folder.mkdir()
        stack.callback(shutil.rmtree, self._memory)
        ip("netns", "add", self.name)
        stack.callback(ip, "netns", "delete", self.name)
        ip("-n", self.name, "link", "set", "lo", "up")

    def plug(self, address):
        # Without IPv6, which greets its neighbours, any packet on the cable is the graph's.
        ip(
            "netns",
            "exec",
            self.name,
            "sh",
            "-c",
            "f=/proc/sys/net/ipv6/conf/cable/disable_ipv6; [ ! -e $f ] || echo 1 >$f",
        )
        ip("-n", self.name, "address", "add", f"{address}/24", "dev", "cable")
        self.link("up")

    def link(self, state):
        ip("-n", self.name, "link", "set", "cable", state)

    def packets_sent(self):
        return json.loads(ip("-j", "-s", "-n", self.name, "link", "show", "cable"))[0]["stats64"][
            "tx"
        ]["packets"]

    def start(self, *command):
        """Start Python; return a function that gives the lines printed since it was last called."""
        log = self._scratch / f"{len(list(self._scratch.iterdir()))}.log"
        own_memory = ["sh", "-c", 'mount --bind "$0" /dev/shm && exec "$@"', self._memory]
        environment = {
            k: v for k, v in os.environ.items() if not k.startswith(("FAST", "ROS_AUTO"))
        }
        process = subprocess.Popen(
            ["ip", "netns", "exec", self.name, *own_memory, sys.executable, *command],
            stdout=self._stack.enter_context(log.open("w")),
            env=environment,
        )
        self._stack.callback(process.wait)
        self._stack.callback(process.terminate)
        return self._stack.enter_context(log.open()).read

    def launch(self, **arguments):
        arguments = arguments_without_hardware("corneal", self._scratch) | arguments
        self.start(
            "-m", "gazegraph", "launch", "corneal", *(f"{k}:={v}" for k, v in arguments.items())
        )


class Listener:
    def __init__(self, computer):
        self._read, self.heard = computer.start(LISTENER), []
        self.hears({"listening"})

    def update(self):
        self.heard += self._read().split()
        return set(self.heard)

    def gazes(self):
        self.update()
        return self.heard.count("gaze")

    def hears(self, names, gazes=0):
        wait_for(
            lambda: self.update() >= names and self.gazes() >= gazes,
            explain=self.update,
        )


@pytest.fixture
def computers(tmp_path):
    need_ros()
    if not shutil.which("ip") or subprocess.run(["unshare", "--net", "true"]).returncode:
        unavailable("namespaces need root and iproute2")
    with ExitStack() as stack:
        rig, robot = Computer("rig", stack, tmp_path), Computer("robot", stack, tmp_path)
        ip(
            "-n",
            rig.name,
            "link",
            "add",
            "cable",
            "type",
            "veth",
            "peer",
            "cable",
            "netns",
            robot.name,
        )
        rig.plug("192.0.2.1")
        robot.plug("192.0.2.2")
        # The kernel reports the carrier up to a second late, and DDS passes over a dead interface.
        wait_for(lambda: all("state UP" in ip("-n", c.name, "link") for c in (rig, robot)))
        yield rig, robot


def test_by_default_nothing_leaves_the_computer(computers):
    rig, robot = computers
    rig.launch()
    far = Listener(robot)
    wait_for(lambda: len(ip("netns", "pids", rig.name).split()) > 8)
    time.sleep(8)  # several of the other computer's announcements, which a leak would answer
    assert rig.packets_sent() == 0
    Listener(rig).hears({"gaze", *IMAGES}, gazes=60)
    assert far.update() == {"listening"}


def test_network_gaze_shares_gaze_and_no_image(computers):
    rig, robot = computers
    rig.launch(network="gaze")
    near, far = Listener(rig), Listener(robot)
    near.hears(IMAGES)
    far.hears({"gaze"}, gazes=120)
    assert far.update() == {"listening", "gaze"}


def test_cameras_here_and_estimation_there_with_a_cut_cable(computers):
    rig, robot = computers
    rig.launch(network="all", estimation="false", consumers="false")
    robot.launch(network="all", capture="false", consumers="false")
    far = Listener(robot)
    far.hears({"gaze"}, gazes=30)
    rig.link("down")
    time.sleep(12)  # longer than the lease, so that each side forgets the other
    before = far.gazes()
    time.sleep(1)
    assert far.gazes() == before
    rig.link("up")
    far.hears({"gaze"}, gazes=before + 30)
