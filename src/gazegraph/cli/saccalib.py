"""``gazegraph saccalib``"""

import argparse
from pathlib import Path

import numpy as np

from gazegraph.cli.gaze_options import add_gaze_options, gaze_options
from gazegraph.errors import InputError, naming
from gazegraph.files.storage import protect_inputs
from gazegraph.recalibration.selection import write_forest
from gazegraph.recalibration.training import TargetSession, label_saccades, train_forest
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeRecording
from gazegraph.sim.tobii_viewer import Viewer

_SIMULATED_PEOPLE = 12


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
    options = gaze_options(arguments)
    sessions = [_recorded(read_gaze_file(file, options)) for file in arguments.files]
    _train(sessions, arguments.latency, arguments.out)


def run_simulate(arguments: argparse.Namespace) -> None:
    _train([_simulated(seed) for seed in range(_SIMULATED_PEOPLE)], False, arguments.out)


def _recorded(recording: GazeRecording) -> TargetSession:
    if recording.targets is None:
        raise InputError(f"{recording.path} has no targets; add target_x_px and target_y_px")
    samples = recording.screen, recording.times, recording.points, recording.targets
    with naming(recording.path):
        return TargetSession.from_samples(*samples)


def _simulated(seed: int) -> TargetSession:
    viewer, times = Viewer(seed=seed), np.arange(40 * 300) / 300
    measured = viewer.take(times)
    return TargetSession.from_samples(viewer.screen, times, measured.points.mean(0), measured.truth)


def _train(sessions: list[TargetSession], latency: bool, out: Path) -> None:
    suitable = np.concatenate([label_saccades(session) for session in sessions])
    attributes = [row for session in sessions for row in session.attributes]
    forest, importances = train_forest(attributes, suitable, latency)
    write_forest(out, forest)
    print(f"{out}: {suitable.sum()} of {len(suitable)} saccades suit the warp. Importance:")
    for name in sorted(importances, key=importances.__getitem__, reverse=True):
        print(f"  {name:16} {importances[name]:.2f}")
