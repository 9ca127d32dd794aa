"""``gazegraph report``: one HTML page about a bag."""

import argparse
from pathlib import Path

from gazegraph.cli._bags import add_bag_options, bag_opener
from gazegraph.views.report import write_report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a bag's folder, or a .mcap or .db3 file")
    parser.add_argument(
        "--out", type=Path, default=Path("report.html"), metavar="HTML", help="default: report.html"
    )
    add_bag_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    with bag_opener(options)(options.bag) as bag:
        write_report(bag, options.out)
    print(f"wrote {options.out}")
