"""``gazegraph monitor``: click calibration points in a bag, or find the live page."""

import argparse
import threading
from contextlib import closing, suppress
from pathlib import Path

from gazegraph.cli._bags import add_bag_options
from gazegraph.cli.launch import parse
from gazegraph.errors import InputError
from gazegraph.files.storage import protect_inputs
from gazegraph.views.monitor.access import DEFAULT_PORT, address


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bag",
        nargs="?",
        type=Path,
        help="a corneal rig's bag; without one, print the live page's address",
    )
    parser.add_argument(
        "--out", type=Path, help="a profile (.yaml), or a table (.csv) for 'corneal calibrate'"
    )
    parser.add_argument(
        "--port",
        type=int,
        help=f"default: any free one for a bag, {DEFAULT_PORT} for the live page",
    )
    add_bag_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if not 0 <= (options.port or 0) < 2**16:
        raise InputError("--port must be 1 to 65535")
    if not options.bag:
        print(address(options.port or DEFAULT_PORT))
        return
    if not options.out:
        raise InputError("say where the result goes, with --out PROFILE.yaml or --out POINTS.csv")
    from gazegraph.recordings.bag_reader import Bag
    from gazegraph.views.monitor.bag_points import BagPoints
    from gazegraph.views.monitor.server import Server

    protect_inputs(options.out, [options.bag, *options.bag.glob("*")])
    with Bag(options.bag, options.namespace, parse(options.remap)) as bag:
        actions = BagPoints(bag, options.out).actions()
        with closing(Server("bag.html", actions, options.port or 0)) as server:
            print(f"Open {address(server.port)}\nPress Ctrl-C when you are done.", flush=True)
            with suppress(KeyboardInterrupt):
                threading.Event().wait()
