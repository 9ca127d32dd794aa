"""``gazegraph reprocess``: bags computed again, with other parameters or a later calibration."""

import argparse
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import get_type_hints

import cv2

from gazegraph.cli._bags import add_bag_options, bag_opener, for_each_bag, named_bags
from gazegraph.errors import InputError
from gazegraph.files.storage import Document, parse_yaml
from gazegraph.graph.stage import stage_type
from gazegraph.launching.reprocess import INPUTS, Changes, reprocess
from gazegraph.recordings.bag_reader import Bag

_FILES = {
    "profile": ("gaze_estimator", "profile", "a person's profile, for the whole recording"),
    "mapping": ("gaze_mapper", "mapping", "a person's mapping, for the whole recording"),
    "warp": ("recalibrator", "warp", "a saved correction to start from"),
    "targets": ("attention", "targets_file", "other things that may be looked at"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bags", nargs="+", type=Path, metavar="BAG", help="bags, or folders of them"
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="the new bag, or a folder for several",
    )
    for option, (_, _, description) in _FILES.items():
        parser.add_argument(f"--{option}", type=Path, metavar="YAML", help=description)
    parser.add_argument("--params-file", type=Path, metavar="YAML", help="a ROS parameter file")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NODE.NAME=VALUE",
        help="one parameter; may be repeated",
    )
    parser.add_argument(
        "--from",
        dest="first_node",
        choices=INPUTS,
        metavar="NODE",
        help="keep the recorded results of the nodes before this one",
    )
    parser.add_argument("--rig", help="corneal, screen or infrared, if the topics do not tell")
    add_bag_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    changes = Changes(_parameters(options), options.params_file, options.rig, options.first_node)
    bags = named_bags(options.bags)
    work = partial(_reprocess, changes, options.out, len(bags) == 1)
    return for_each_bag(work, bags, bag_opener(options))[1]


def _parameters(options: argparse.Namespace) -> dict[str, Document]:
    parameters: dict[str, Document] = defaultdict(dict)
    for option, (node, name, _) in _FILES.items():
        if path := getattr(options, option):
            parameters[node][name] = str(path.resolve())
    for word in options.set:
        target, equals, value = word.replace(":=", "=", 1).partition("=")
        node, _, name = target.partition(".")
        if not (equals and name):
            raise InputError(f"write --set NODE.NAME=VALUE, not {word!r}")
        is_text = get_type_hints(stage_type(node).parameters_type).get(name) is str
        parameters[node][name] = value if is_text else parse_yaml(f"value: {value}", word)["value"]
    return parameters


def _reprocess(changes: Changes, out: Path, alone: bool, name: str, bag: Bag) -> None:
    cv2.setNumThreads(1)  # as in the nodes; the cores are shared out by process
    out = out if alone else out / name
    for error in reprocess(bag, out, changes, alone):
        print(f"gazegraph: {name}: {error}", file=sys.stderr)
    print(f"wrote {out}")
