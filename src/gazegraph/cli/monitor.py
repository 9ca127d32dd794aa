"""``gazegraph monitor``: click calibration points in a bag, or find the live page."""

import argparse
import sys
import threading
from contextlib import suppress
from pathlib import Path

from gazegraph.cli._bags import add_bag_options
from gazegraph.cli.launch import parse
from gazegraph.errors import InputError
from gazegraph.views.monitor.access import DEFAULT_PORT, address, live_ports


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
        help="default: any free one for a bag, and that of each running live page",
    )
    add_bag_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if not 0 <= (options.port or 0) < 2**16:
        raise InputError("--port must be 1 to 65535")
    if not options.bag:
        if not (ports := [options.port] if options.port else live_ports()):
            print("no monitor is running; by default its address will be:", file=sys.stderr)
        print(*map(address, ports or [DEFAULT_PORT]), sep="\n")
        return
    if not options.out:
        raise InputError("say where the result goes, with --out PROFILE.yaml or --out POINTS.csv")
    from gazegraph.recordings.bag_reader import Bag
    from gazegraph.views.monitor.bag_points import bag_page

    with (
        Bag(options.bag, options.namespace, parse(options.remap)) as bag,
        bag_page(bag, options.out, options.port or 0) as page,
        suppress(KeyboardInterrupt),
    ):
        print(f"Open {page}\nPress Ctrl-C when you are done.", flush=True)
        threading.Event().wait()
