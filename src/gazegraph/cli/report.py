"""``gazegraph report``: one HTML page about a bag."""

import argparse
from pathlib import Path

from gazegraph.cli._bags import add_bag_options, bag_opener
from gazegraph.errors import InputError
from gazegraph.recordings.bag_files import find_bags


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a bag's folder, or a .mcap or .db3 file")
    parser.add_argument(
        "--out", type=Path, default=Path("report.html"), metavar="HTML", help="default: report.html"
    )
    add_bag_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    first, *others = find_bags([options.bag])
    if others and first != options.bag:
        raise InputError(f"{options.bag} holds several bags; give one, such as {first}")
    from gazegraph.views.report import write_report  # Matplotlib takes half a second to load

    with bag_opener(options)(first) as bag:
        write_report(bag, options.out)
    print(f"wrote {options.out}")
    for other in others:
        print(f"not included, as it is a bag of its own: {other}")
