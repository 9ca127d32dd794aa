"""Long runs

Simulated. Each graph is recorded for `SOAK_MINUTES`, to see whether gaze is lost between the nodes
or memory grows.
"""

import os
from pathlib import Path

from graphs import demo
from harness import Figure

MINUTES = float(os.environ.get("SOAK_MINUTES", "30"))
RATES = {"camera": 30, "corneal": 30, "screen": 1200}
WARM_UP_SECONDS = 45


def measure(_: Path) -> list[Figure]:
    found = []
    for rig, rate in RATES.items():
        result = demo(rig, rate, WARM_UP_SECONDS, 60 * MINUTES)
        name = f"{rig}, {rate} Hz, {MINUTES:g} min"
        growth = 100 * (result.last_memory / result.first_memory - 1)
        found += [
            Figure(f"{name} | samples", result.samples),
            Figure(f"{name} | gaze samples lost", result.lost_gaze, at_most=0),
            Figure(f"{name} | growth of memory", growth, "%", at_most=5),
        ]
    return found
