"""Lab Streaming Layer: clock error

Real liblsl, simulated tracker. In a network namespace, which needs root, one process plays another
maker's tracker and a stimulus program, and reads what the screen rig publishes. Each figure is the
worst difference from the moment at which the sample was stamped by its sender. Both ends share a
clock here; between computers, the error of LSL's own synchronisation comes on top.
"""

from pathlib import Path

from harness import Figure
from support import lsl_lab


def measure(_: Path) -> list[Figure]:
    seen = lsl_lab.in_a_namespace(seconds=10)
    return [
        Figure("gaze from LSL, in the bag", seen["in_ms"], "ms", at_most=1),
        Figure("the same, published on LSL again", seen["through_ms"], "ms", at_most=1),
        Figure("a marker from LSL, in the bag", seen["marker_ms"], "ms", at_most=1),
    ]
