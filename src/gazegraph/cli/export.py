"""``gazegraph export``: a study as CSV tables, pictures, video and BIDS."""

import argparse
from pathlib import Path

from gazegraph.cli._study import add_study_options, study_options
from gazegraph.views.export import export

_OWN = "summary_only", "video", "pictures", "bids", "task"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="folder for results")
    add("--summary-only", action="store_true", help="leave out each one's samples and events")
    add("--video", action="store_true", help="also write video with overlays")
    add("--pictures", action="store_true", help="also draw heat maps and scan paths")
    add("--bids", type=Path, metavar="DIR", help="also write the study as a BIDS data set")
    add("--task", default="gaze", metavar="NAME", help="of that data set; default: %(default)s")
    add_study_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    own = {name: getattr(arguments, name) for name in _OWN}
    written = export(arguments.paths, arguments.out, **own, **study_options(arguments))
    print(f"exported {written} to {arguments.out}")
    return int(bool(written.failures))
