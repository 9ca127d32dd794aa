"""What every benchmark shares: a row of the table, stopwatches, and the reading of labels."""

import csv
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from pathlib import Path

# A child's rusage would count this large process's memory from before the exec.
_METERED = """
import time, gazegraph.cli
assert gazegraph.cli.main() == 0
print(time.process_time(), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@dataclass(frozen=True)
class Figure:
    """A measured value, with the range that it should lie in if it has a target."""

    name: str
    value: float
    unit: str = ""
    at_least: float = -inf
    at_most: float = inf

    @property
    def holds(self) -> bool:
        return self.at_least <= self.value <= self.at_most


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Return the least CPU time of several runs, which other load disturbs least."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def command_cost(*words: object, cwd: Path | None = None) -> tuple[float, float]:
    """Return the CPU seconds and peak megabytes of ``gazegraph WORDS``."""
    command = [sys.executable, "-c", _METERED, *map(str, words)]
    seconds, kilobytes = subprocess.check_output(command, cwd=cwd).split()[-2:]
    return float(seconds), int(kilobytes) / 1024


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))
