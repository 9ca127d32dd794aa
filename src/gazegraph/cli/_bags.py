"""What the commands on bags share: options, names for results, and work on all cores."""

import argparse
import multiprocessing
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TypeVar

import psutil
from tqdm import tqdm

from gazegraph.errors import GazegraphError, InputError
from gazegraph.recordings.bag_files import find_bags
from gazegraph.recordings.bag_reader import Bag, NoDataError, parse_remappings

T = TypeVar("T")
Opener = Callable[[Path], Bag]

_BYTES_PER_WORKER = 4 * 2**30


def add_bag_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", help="the rig to read, if a bag holds several")
    parser.add_argument(
        "--remap",
        action="append",
        default=[],
        metavar="TOPIC:=RECORDED",
        help="read one of our topics from another name in the bag; may be repeated",
    )


def bag_opener(options: argparse.Namespace) -> Opener:
    return partial(Bag, namespace=options.namespace, remap=parse_remappings(options.remap))


def named_bags(paths: Sequence[Path]) -> dict[str, Path]:
    """Return the bags at and below `paths`, under as little of their paths as tells them apart."""
    bags = find_bags(paths)
    parts = [bag.resolve().parts[1:] for bag in bags]
    for depth in range(1, max(map(len, parts)) + 1):
        names = ["_".join(part[-depth:]) for part in parts]
        if len(set(names)) == len(bags):
            return dict(zip(names, bags, strict=True))
    raise InputError("two bags have nearly the same path; rename one")


def for_each_bag(
    work: Callable[[str, Bag], T], bags: Mapping[str, Path], opener: Opener
) -> tuple[list[T], int]:
    """Return the results and an exit status. One bad bag does not hold up the others."""
    if len(bags) == 1:
        return [_work_on(work, opener, *item) for item in bags.items()], 0
    room = psutil.virtual_memory().available // _BYTES_PER_WORKER
    workers = max(min(len(bags), os.cpu_count() or 1, room), 1)
    results, status = [], 0
    with ExitStack() as stack:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
        stack.callback(pool.shutdown, cancel_futures=True)
        futures = [pool.submit(_work_on, work, opener, name, bags[name]) for name in bags]
        for future in tqdm(futures, unit="bag", disable=None):
            try:
                results.append(future.result())
            except NoDataError as error:
                tqdm.write(f"gazegraph: passed over: {error}", sys.stderr)
            except (GazegraphError, OSError) as error:
                tqdm.write(f"gazegraph: {error}", sys.stderr)
                status = 1
    return results, status if results else 1


def _work_on(work: Callable[[str, Bag], T], opener: Opener, name: str, path: Path) -> T:
    with opener(path) as bag:
        return work(name, bag)
