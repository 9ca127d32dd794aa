"""The options that ``export`` and ``report`` share."""

import argparse
from pathlib import Path
from typing import Any

from gazegraph.analysis.options import BIN_SECONDS
from gazegraph.analysis.pupil import BASELINE_SECONDS
from gazegraph.cli._bags import add_bag_options
from gazegraph.cli._workers import add_worker_options, workers
from gazegraph.cli.gaze_options import add_gaze_options, gaze_options
from gazegraph.recordings.bag_reader import parse_remappings

_PLAIN = (
    *("targets", "sides", "trials", "trial_start", "trial_end", "stimuli"),
    *("bin_s", "baseline_s", "min_tracked", "max_error_deg"),
)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="gaze files, bags, results of track, or folders of them",
    )
    add_gaze_options(parser, files=False)
    add_bag_options(parser)
    add_worker_options(parser)


def input_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        "gaze": gaze_options(arguments),
        "namespace": arguments.namespace,
        "remap": parse_remappings(arguments.remap),
        "workers": workers(arguments),
    }


def add_study_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the study").add_argument
    add("--targets", type=Path, metavar="YAML", help="areas and targets, also for each stimulus")
    add("--sides", action="store_true", help="for results of track: the targets are left and right")
    add(
        "--trials",
        type=Path,
        metavar="CSV",
        help="file, trial, stimulus, start_s, end_s and conditions",
    )
    add(
        "--trial-start",
        default="",
        metavar="WORDS",
        help="begin the message that starts a trial; the rest names its stimulus",
    )
    add("--trial-end", default="", metavar="WORDS", help="begin the message that ends it")
    add("--stimuli", type=Path, metavar="DIR", help="pictures named like the stimuli, to draw over")
    add(
        "--bin-s",
        type=float,
        default=BIN_SECONDS,
        metavar="S",
        help="of time courses; default: %(default)s",
    )
    add(
        "--baseline-s",
        type=float,
        nargs=2,
        default=BASELINE_SECONDS,
        metavar=("FROM", "TO"),
        help="of the pupil, from a trial's start; default: {:g} {:g}".format(*BASELINE_SECONDS),
    )
    add(
        "--min-tracked",
        type=float,
        default=0.0,
        metavar="SHARE",
        help="leave out trials with less usable time, from 0 to 1",
    )
    add(
        "--max-error-deg",
        type=float,
        metavar="DEG",
        help="leave out recordings whose accuracy is worse, or unknown",
    )
    add_inputs(parser)


def study_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in _PLAIN} | input_options(arguments)
