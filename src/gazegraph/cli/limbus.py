"""``gazegraph limbus``: the limbus in eye images and videos."""

import argparse
from functools import partial
from pathlib import Path

from gazegraph.cli._frame_tables import write_frames
from gazegraph.cli._workers import add_worker_options, workers
from gazegraph.corneal.limbus.limbus_table import find_limbus
from gazegraph.corneal.limbus.tracking import FINDERS
from gazegraph.errors import InputError
from gazegraph.files.frames import picture_files
from gazegraph.files.storage import protect_inputs
from gazegraph.views.limbus_overlay import write_overlay


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="IMAGE", help="eye images, videos or folders")
    add("--radius", type=float, metavar="PX", help="of the limbus, within 20 %%; else it is sought")
    add("--method", choices=FINDERS, default="default", help="paper: Hough search, particle filter")
    add("--overlays", type=Path, metavar="DIR", help="also draw each result on its image")
    add("--out", type=Path, required=True, metavar="CSV", help="one row for each image or frame")
    add_worker_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    files, overlays = picture_files(arguments.files), arguments.overlays
    protect_inputs(arguments.out, files)
    if overlays and any(overlays.resolve() == path.resolve().parent for path in files):
        raise InputError(f"{overlays} holds inputs; give --overlays a folder of its own")
    show = partial(write_overlay, overlays) if overlays else None
    table = find_limbus(files, arguments.radius, arguments.method, workers(arguments), show)
    write_frames(arguments.out, table, "limbus")
