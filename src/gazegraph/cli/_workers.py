"""What the commands on many files share: the choice of workers, and the report of each file."""

import argparse
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

from gazegraph.files.spread import Outcome, Workers, tell

T = TypeVar("T")


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="processes for many files; by default one a core")
    add("--cluster", metavar="ADDRESS", help="a Dask scheduler, whose workers see the same files")


def workers(options: argparse.Namespace) -> Workers | None:
    chosen: Workers | None = options.cluster or options.workers
    return chosen


def print_outcomes(outcomes: Iterable[Outcome[T]]) -> int:
    """Print each file's value or error, and return the exit status."""
    status = 0
    for outcome in outcomes:
        if outcome.error:
            tell(f"gazegraph: {outcome.error}")
            status = 1
        elif outcome.value is not None:
            tqdm.write(str(outcome.value))
    return status
