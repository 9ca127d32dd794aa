"""Long runs

Simulated. Three graphs are recorded side by side for `SOAK_MINUTES`. Growth compares the least
memory in the last third of that time with the least in the first.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from graphs import demo
from harness import Figure

MINUTES = int(os.environ.get("SOAK_MINUTES", "30"))
RATES = {"camera": 30, "corneal": 30, "screen": 1200}
WARM_UP_SECONDS = 40


def measure(_: Path) -> list[Figure]:
    found = []
    with ThreadPoolExecutor(len(RATES)) as pool:
        runs = [pool.submit(demo, *rig, WARM_UP_SECONDS, 60 * MINUTES) for rig in RATES.items()]
    for (rig, rate), run in zip(RATES.items(), runs, strict=True):
        name, result, third = f"{rig}, {rate} Hz, {MINUTES} min", run.result(), 20 * MINUTES
        growth = 100 * (min(result.heaps[-third:]) / min(result.heaps[:third]) - 1)
        found += [
            Figure(f"{name} | samples", result.samples),
            Figure(f"{name} | gaze samples lost", result.lost_gaze, at_most=0),
            Figure(f"{name} | growth of memory", growth, "%", at_most=5),
        ]
    return found
