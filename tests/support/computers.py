"""Two computers, as two network namespaces joined by a cable."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.expectations import arguments_without_hardware, need_namespaces, wait_for
from support.live import need_ros

_WITHOUT_IPV6 = "f=/proc/sys/net/ipv6/conf/cable/disable_ipv6; [ ! -e $f ] || echo 1 >$f"


def ip(*words):
    return subprocess.check_output(["ip", *words], text=True)


class Computer:
    """A network namespace with shared memory of its own."""

    def __init__(self, name, stack, scratch):
        self.name = f"gazegraph{os.getpid()}{name}"
        self._stack, self._scratch = stack, scratch / name
        self._memory = Path("/dev/shm", self.name)
        for folder in (self._scratch, self._memory):
            folder.mkdir()
        stack.callback(shutil.rmtree, self._memory)
        ip("netns", "add", self.name)
        stack.callback(ip, "netns", "delete", self.name)
        ip("-n", self.name, "link", "set", "lo", "up")

    def plug(self, address):
        # Without IPv6, which greets its neighbours, any packet on the cable is the graph's.
        ip("netns", "exec", self.name, "sh", "-c", _WITHOUT_IPV6)
        ip("-n", self.name, "address", "add", f"{address}/24", "dev", "cable")
        self.link("up")

    def link(self, state):
        ip("-n", self.name, "link", "set", "cable", state)

    def packets_sent(self):
        (cable,) = json.loads(ip("-j", "-s", "-n", self.name, "link", "show", "cable"))
        return cable["stats64"]["tx"]["packets"]

    def addresses_in_use(self):
        """Return the addresses at which any of its sockets listens."""
        lines = ip("netns", "exec", self.name, "ss", "-Hlntu").splitlines()
        return {line.split()[4].rpartition(":")[0] for line in lines}

    def start(self, *command, **variables):
        """Start Python with these environment variables."""
        log = self._scratch / f"{len(list(self._scratch.iterdir()))}.log"
        own_memory = ["sh", "-c", 'mount --bind "$0" /dev/shm && exec "$@"', self._memory]
        stock = {k: v for k, v in os.environ.items() if not k.startswith(("FAST", "ROS_AUTO"))}
        process = subprocess.Popen(
            ["ip", "netns", "exec", self.name, *own_memory, sys.executable, *command],
            stdout=self._stack.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
            env=stock | variables,
        )
        self._stack.callback(process.wait)
        self._stack.callback(process.terminate)
        return Program(process, log)

    def launch(self, rig, variables=None, **arguments):
        arguments = arguments_without_hardware(rig, self._scratch) | arguments
        words = (f"{name}:={value}" for name, value in arguments.items())
        return self.start("-m", "gazegraph", "launch", rig, *words, **variables or {})

    def listen(self, maker="stock", **variables):
        """Start a subscriber with its maker's default settings."""
        return self.start(Path(__file__).with_name(f"{maker}_listener.py"), **variables)


class Program:
    def __init__(self, process, log):
        self.process, self.printed = process, log.read_text

    def heard(self):
        return set(self.printed().split())

    def gazes(self):
        return self.printed().split().count("gaze")

    def hears(self, names=(), gazes=0):
        wait_for(lambda: self.heard() >= {*names} and self.gazes() >= gazes, explain=self.heard)


@contextmanager
def two_computers(scratch):
    need_ros()
    need_namespaces()
    with ExitStack() as stack:
        rig, robot = Computer("rig", stack, scratch), Computer("robot", stack, scratch)
        cable = "cable", "type", "veth", "peer", "cable", "netns", robot.name
        ip("-n", rig.name, "link", "add", *cable)
        rig.plug("192.0.2.1")
        robot.plug("192.0.2.2")
        # The kernel reports the carrier up to a second late, and DDS passes over a dead interface.
        wait_for(lambda: all("state UP" in ip("-n", c.name, "link") for c in (rig, robot)))
        yield rig, robot
