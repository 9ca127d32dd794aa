"""Faults in a live graph

Simulated devices are unplugged, fall silent and babble, and each process is killed. The times are
the worst until diagnostics name the fault, and from its end until gaze or the lens is back.
"""

import tempfile
from pathlib import Path

from harness import Figure
from support.faults import FAULTS, SOURCES, lab, lens_faults


def worst(name: str, times: list[tuple[float, float]]) -> list[Figure]:
    named, back = map(max, zip(*times, strict=True))
    return [
        Figure(f"{name} | named after", named, "s", at_most=2),
        Figure(f"{name} | back after", back, "s", at_most=5),
    ]


def measure(_: Path) -> list[Figure]:
    found = []
    for rig in ("corneal", "screen"):
        with tempfile.TemporaryDirectory() as scratch, lab(rig, Path(scratch)) as bench:
            bench.valid_gaze()
            for node in SOURCES[rig]:
                found += worst(node, [bench.break_source(node, fault) for fault in FAULTS])
            nodes = [running.nodes[0].name for running in bench.graph.supervisor.running]
            slowest = max(bench.kill(node) for node in nodes)
            found.append(Figure(f"{rig}, a killed process | back after", slowest, "s"))
    for controller in ("scf4", "grbl"):
        with tempfile.TemporaryDirectory() as scratch:
            times = [times for _, *times in lens_faults(controller, Path(scratch))]
        found += worst(f"{controller} lens", times)
    return found
