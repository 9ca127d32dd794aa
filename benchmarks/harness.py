"""What every benchmark shares: a row of the table, stopwatches, and the reading of labels."""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, isfinite
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
# A child's rusage would count this large process's memory from before the exec.
_METERED = """
import time, gazegraph.cli
assert gazegraph.cli.main() == 0
print(time.process_time(), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@dataclass(frozen=True)
class Figure:
    """A measured value, with the range that it should lie in if it has a target.

    In the manual, figures whose names have the form ``row | column`` make a table together.
    """

    name: str
    value: float
    unit: str = ""
    at_least: float = -inf
    at_most: float = inf

    @property
    def holds(self) -> bool:
        return self.at_least <= self.value <= self.at_most

    @property
    def rounded(self) -> str:
        return f"{self.value:.3g}" if abs(self.value) < 999 else f"{self.value:,.0f}"

    @property
    def target(self) -> str:
        bounds = ((">=", self.at_least), ("<=", self.at_most))
        return ", ".join(f"{sign} {bound:g}" for sign, bound in bounds if isfinite(bound))


class MissingDataError(Exception):
    """A benchmark needs data that this computer lacks."""


def people() -> Path:
    """Return the folder of real people whose pictures may not be redistributed."""
    folder = os.environ.get("GAZEGRAPH_PEOPLE")
    if not folder:
        raise MissingDataError("set GAZEGRAPH_PEOPLE to the folder that get_people.py wrote")
    return Path(folder)


def store_results(topic: str, figures: Sequence[Figure]) -> None:
    """Write the figures, one a line, where ``docs/build_figures.py`` finds them."""
    rows = ([f.name, f.rounded, f.unit, f.target, bool(f.holds)] for f in figures)
    lines = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    (FOLDER / "results").mkdir(exist_ok=True)
    (FOLDER / "results" / f"{topic}.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")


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
