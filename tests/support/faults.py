"""Faults done to a running graph. Tests check the outcome, and a benchmark takes the times."""

import os
import signal
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from support.expectations import arguments_without_hardware
from support.live import live_graph

from gazegraph.files.storage import read_yaml, write_yaml
from gazegraph.graph import topics
from gazegraph.messages.base import Status
from gazegraph.messages.diagnostics import Level
from gazegraph.messages.lens import LensMode
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.lens import SimulatedLens

SOURCES = {
    "corneal": {"wide_camera": "wide_source", "narrow_camera": "narrow_source"},
    "screen": {"tobii_driver": "source"},
    "infrared": {"narrow_camera": "source"},
}
FAULTS = ("unplugged", "silent", "babbling")


class Lab:
    """A simulated rig whose devices and nodes can be broken."""

    def __init__(self, graph, scratch):
        self.graph, self.scratch = graph, scratch
        self.gazes = graph.client.collect(topics.GAZE)

    def valid_gaze(self):
        """Wait for a valid gaze captured from now on; return the seconds that took."""
        start, seen = time.time_ns(), len(self.gazes)
        self.graph.wait(
            lambda: any(
                g.status == Status.VALID and g.header.stamp > start for g in self.gazes[seen:]
            )
        )
        return (time.time_ns() - start) / 1e9

    def complains(self, node):
        status = self.graph.health(node)
        return status and status.level == Level.ERROR and status.hardware_id in status.message

    def complaint(self, node):
        """Wait until a node reports an error of its device; return the seconds that took."""
        start = time.monotonic()
        self.graph.wait(lambda: self.complains(node))
        return time.monotonic() - start

    def recovery(self, node):
        self.graph.wait(lambda: not self.complains(node))

    def set_fault(self, node, fault):
        path = self.scratch / node
        write_yaml(path, read_yaml(path) | {"fault": fault})

    def break_source(self, node, fault):
        """Return the seconds until diagnostics name the fault, and until gaze is back."""
        self.set_fault(node, fault)
        named = self.complaint(node)
        self.set_fault(node, "none")
        back = self.valid_gaze()
        self.recovery(node)
        return named, back

    def kill(self, node):
        """Return the seconds until the node reports again and gaze flows."""
        start, pid = time.monotonic(), self.graph.pid(node)
        os.kill(pid, signal.SIGKILL)
        self.graph.wait(lambda: self.graph.pid(node) != pid)
        self.graph.diagnostics.clear()
        self.graph.wait(lambda: self.graph.health(node))
        self.valid_gaze()
        return time.monotonic() - start


@contextmanager
def lab(rig, scratch, absent=(), **arguments):
    arguments = arguments_without_hardware(rig, scratch) | arguments
    for node, source in SOURCES[rig].items():
        scene, _, shared = arguments[source].partition(":")
        settings = read_yaml(Path(shared)) if shared else {}
        write_yaml(scratch / node, settings | {"fault": "absent" if node in absent else "none"})
        arguments[source] = f"{scene}:{scratch / node}"
    with live_graph(rig, **arguments) as graph:
        yield Lab(graph, scratch)


def lens_faults(controller, scratch):
    """Yield each fault, the seconds until it is named, and until the lens is ready again."""
    port = scratch / "lens"
    lens = SimulatedLens(port, controller, load_rig().camera("narrow"))
    arguments = {"lens_port": port, "lens_controller": controller}
    with live_graph("corneal", only={"autofocus"}, **arguments) as graph:
        states, bench = graph.client.collect(topics.LENS_STATE), Lab(graph, scratch)
        graph.wait(lambda: graph.health("autofocus"))
        faults = {
            "absent": (lambda: None, lens.plug),
            "unplugged": (lens.unplug, lens.plug),
            "silent": [partial(setattr, lens, "silent", on) for on in (True, False)],
            "babbling": [partial(setattr, lens, "garbled", on) for on in (True, False)],
        }
        try:
            for fault, (begin, end) in faults.items():
                begin()
                named = bench.complaint("autofocus")
                end()
                start = time.monotonic()
                states.clear()
                graph.wait(lambda: any(state.mode == LensMode.READY for state in states))
                yield fault, named, time.monotonic() - start
                bench.recovery("autofocus")
            states.clear()
            lens.reboot()
            graph.wait(lambda: any(state.mode == LensMode.HOMING for state in states))
            graph.wait(lambda: states[-1].mode == LensMode.READY)
        finally:
            lens.unplug()
