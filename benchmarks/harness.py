"""What every benchmark shares: a row of the table, and a stopwatch."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf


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
