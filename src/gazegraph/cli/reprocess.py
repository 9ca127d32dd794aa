"""``gazegraph reprocess``: bags computed again, with other parameters or a later calibration."""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import get_type_hints

from gazegraph.cli._bags import add_bag_options, bag_opener
from gazegraph.cli._workers import add_worker_options, print_outcomes, workers
from gazegraph.errors import InputError
from gazegraph.files.storage import Document, parse_yaml
from gazegraph.graph.stage import stage_type
from gazegraph.launching.changes import Changes
from gazegraph.launching.reprocess_study import reprocess_study

_EACH = "; for several people, a folder of <participant>.yaml"
_FILES = {
    "profile": ("gaze_estimator", "profile", "a person's profile, for the whole recording" + _EACH),
    "mapping": ("gaze_mapper", "mapping", "a person's mapping, for the whole recording" + _EACH),
    "warp": ("recalibrator", "warp", "a saved correction to start from" + _EACH),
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
        metavar="NODE",
        help="keep the recorded results of the nodes before this one",
    )
    parser.add_argument("--rig", help="the launch file's name, if the topics do not tell")
    add_bag_options(parser)
    add_worker_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    changes = Changes(_parameters(options), options.params_file, options.rig, options.first_node)
    return print_outcomes(
        reprocess_study(options.bags, options.out, changes, bag_opener(options), workers(options))
    )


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
