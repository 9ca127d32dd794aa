"""``gazegraph report``: one HTML page about a recording or a study."""

import argparse
from pathlib import Path

from gazegraph.cli._study import add_study_options, study_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("report.html"), metavar="HTML", help="default: report.html"
    )
    add_study_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from gazegraph.views.report import report  # Matplotlib takes half a second to load

    written = report(arguments.paths, arguments.out, **study_options(arguments))
    print(f"wrote {arguments.out}, of {written}")
    return int(bool(written.failures))
