"""``gazegraph recalibrate``"""

import argparse
from pathlib import Path

from gazegraph.analysis.anchors import AnchorTable
from gazegraph.analysis.recalibrated import OWN_TARGETS, RecalibrateFile
from gazegraph.cli._workers import add_worker_options, print_outcomes, workers
from gazegraph.cli.gaze_options import add_gaze_options, gaze_options
from gazegraph.files.spread import spread, table_jobs
from gazegraph.recordings.gaze_files import find_gaze_files

_BYTES_WORTH_A_PROCESS = 2**22


def configure(parser: argparse.ArgumentParser) -> None:
    add_gaze_options(parser)
    add = parser.add_argument
    add(
        "--anchors",
        metavar="CSV|targets",
        help="likely looks: a table of file, t_start_s, t_end_s, x_px, y_px, or each file's own "
        "targets (a bag has its own anchors)",
    )
    add("--causal", action="store_true", help="use only the past, as the node does")
    add(
        "--method",
        choices=("default", "paper"),
        default="default",
        help="paper is SacCalib as published: no anchors, and no check against harm",
    )
    add("--forest", type=Path, metavar="JSON", help="for --method paper: from saccalib train")
    add("--out", type=Path, required=True, metavar="DIR", help="gets <stem>.csv for each file")
    add_worker_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    table = Path(arguments.anchors) if arguments.anchors not in (None, OWN_TARGETS) else None
    anchors = AnchorTable.read(table) if table else arguments.anchors
    files = find_gaze_files(arguments.files, gaze_options(arguments))
    jobs = table_jobs(files, arguments.out, arguments.screen, table, arguments.forest)
    work = RecalibrateFile(
        gaze_options(arguments), anchors, arguments.method, arguments.causal, arguments.forest
    )
    return print_outcomes(
        spread(work, jobs, workers(arguments), bytes_worth_a_process=_BYTES_WORTH_A_PROCESS)
    )
