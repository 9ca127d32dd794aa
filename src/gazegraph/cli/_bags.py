"""The options of the commands on bags."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gazegraph.recordings.bag_reader import Bag, parse_remappings


def add_bag_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", help="the rig to read, if a bag holds several")
    parser.add_argument(
        "--remap",
        action="append",
        default=[],
        metavar="TOPIC:=RECORDED",
        help="read one of our topics from another name in the bag; may be repeated",
    )


def bag_opener(options: argparse.Namespace) -> Callable[[Path], Bag]:
    return partial(Bag, namespace=options.namespace, remap=parse_remappings(options.remap))
