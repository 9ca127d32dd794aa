"""``gazegraph pupil``: the pupil and the glints in infrared pictures and videos."""

import argparse
from pathlib import Path

from gazegraph.cli._frame_tables import write_frames
from gazegraph.cli._workers import add_worker_options, workers
from gazegraph.files.frames import picture_files
from gazegraph.files.storage import protect_inputs
from gazegraph.infrared.pupil import SMALLEST_PUPIL_PX
from gazegraph.infrared.pupil_table import find_pupils


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="IMAGE", help="pictures, videos or folders")
    add(
        "--smallest-pupil",
        type=float,
        default=SMALLEST_PUPIL_PX,
        metavar="PX",
        help="the narrowest pupil to look for (default: %(default)g)",
    )
    add("--out", type=Path, required=True, metavar="CSV", help="for 'gazegraph mapping'")
    add_worker_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    files = picture_files(arguments.files)
    protect_inputs(arguments.out, files)
    table = find_pupils(files, arguments.smallest_pupil, workers(arguments))
    write_frames(arguments.out, table, "pupil")
