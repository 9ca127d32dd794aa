"""``gazegraph export``: bags as CSV tables and video."""

import argparse
from functools import partial
from pathlib import Path

from gazegraph.analysis import export
from gazegraph.analysis.looking import Looking
from gazegraph.analysis.recording import Recording
from gazegraph.cli._bags import add_bag_options, bag_opener, for_each_bag, named_bags
from gazegraph.recordings.bag_reader import Bag
from gazegraph.views.video import write_video


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bags", nargs="+", type=Path, metavar="BAG", help="bags, or folders of them"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for results")
    parser.add_argument("--video", action="store_true", help="also write video with overlays")
    parser.add_argument(
        "--summary-only", action="store_true", help="leave out each bag's samples and events"
    )
    add_bag_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    work = partial(_export, options.out, options.video, options.summary_only)
    rows, status = for_each_bag(work, named_bags(options.bags), bag_opener(options))
    if rows:
        export.write_study_tables(rows, options.out)
        print(f"exported {len(rows)} bag{'s' * (len(rows) > 1)} to {options.out}")
    return status


def _export(
    out: Path, video: bool, summary_only: bool, name: str, bag: Bag
) -> dict[str, list[export.Row]]:
    recording = Recording(bag, () if summary_only else export.FIELDS)
    looking = Looking(recording)
    if not summary_only:
        export.write_bag_tables(recording, looking, out / name)
    if video:
        write_video(bag, recording, looking, out / name / "video.mp4")
    return export.study_rows(recording, looking, name)
