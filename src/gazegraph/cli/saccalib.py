"""``gazegraph saccalib``"""

import argparse
from pathlib import Path

from gazegraph.analysis.saccalib import train_saccalib
from gazegraph.cli.gaze_options import add_gaze_options, gaze_options
from gazegraph.files.storage import protect_inputs
from gazegraph.recalibration.training import Trained, train_on
from gazegraph.sim.target_sessions import simulated_sessions


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    train = actions.add_parser("train", help="train a forest on gaze files with target columns")
    add_gaze_options(train)
    train.add_argument(
        "--latency",
        action="store_true",
        help="also use the time since a target went; the forest then needs stimulus times",
    )
    train.set_defaults(run=run_train)
    simulate = actions.add_parser(
        "simulate", help="train as the stock forest was: on the simulator"
    )
    simulate.set_defaults(run=run_simulate)
    for action in (train, simulate):
        action.add_argument("--out", type=Path, required=True, metavar="JSON", help="the forest")


def run_train(arguments: argparse.Namespace) -> None:
    protect_inputs(arguments.out, [*arguments.files, arguments.screen])
    options = vars(gaze_options(arguments))
    _write(train_saccalib(arguments.files, latency=arguments.latency, **options), arguments.out)


def run_simulate(arguments: argparse.Namespace) -> None:
    _write(train_on(simulated_sessions()), arguments.out)


def _write(trained: Trained, out: Path) -> None:
    trained.save(out)
    print(f"{out}: {trained.suitable} of {trained.saccades} saccades suit the warp. Importance:")
    for name, importance in trained.to_frame().rows():
        print(f"  {name:16} {importance:.2f}")
