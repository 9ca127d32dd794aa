"""Half an hour of each graph, recorded: no gaze sample lost, and flat memory."""

import os
from pathlib import Path

from graphs import demo
from harness import Figure

MINUTES = float(os.environ.get("SOAK_MINUTES", "30"))
RATES = {"corneal": 30, "screen": 1200, "infrared": 60}
WARM_UP_SECONDS = 120


def measure(_: Path) -> list[Figure]:
    found = []
    for rig in os.environ.get("SOAK_RIGS", " ".join(RATES)).split():
        result = demo(rig, RATES[rig], WARM_UP_SECONDS, 60 * MINUTES)
        name = f"{rig}, {RATES[rig]} Hz, {MINUTES:g} min"
        growth = 100 * (result.last_memory / result.first_memory - 1)
        found += [
            Figure(f"{name}: samples", result.samples),
            Figure(f"{name}: gaze samples lost", result.lost_gaze, at_most=0),
            Figure(f"{name}: frames dropped", result.unanswered - result.lost_gaze),
            Figure(f"{name}: growth of memory", growth, "%", at_most=5),
        ]
    return found
