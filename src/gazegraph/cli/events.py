"""``gazegraph events``"""

import argparse
from functools import partial
from pathlib import Path

from gazegraph.cli._workers import add_worker_options, print_outcomes, workers
from gazegraph.cli.gaze_options import add_gaze_options, gaze_options
from gazegraph.files.spread import spread, table_jobs
from gazegraph.recordings.gaze_events import BYTES_WORTH_A_PROCESS, write_events
from gazegraph.recordings.gaze_files import find_gaze_files
from gazegraph.saccades.events import METHODS


def configure(parser: argparse.ArgumentParser) -> None:
    add_gaze_options(parser)
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="default",
        help="paper is SacCalib's fixed-threshold I-VT",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="gets <stem>.csv for each file"
    )
    add_worker_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    options = gaze_options(arguments)
    jobs = table_jobs(find_gaze_files(arguments.files, options), arguments.out, arguments.screen)
    work = partial(write_events, options=options, method=arguments.method)
    return print_outcomes(
        spread(work, jobs, workers(arguments), bytes_worth_a_process=BYTES_WORTH_A_PROCESS)
    )
