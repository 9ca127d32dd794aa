"""``gazegraph split``: a table of several recordings as one file for each."""

import argparse
from pathlib import Path

from gazegraph.cli.gaze_options import add_column_option
from gazegraph.recordings.gaze_samples import GazeOptions
from gazegraph.recordings.gaze_split import split_recordings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the table, which is not changed")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets the files")
    add_column_option(parser.add_argument)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    options = GazeOptions(columns=dict(arguments.column))
    files = split_recordings(arguments.file, arguments.out, options)
    print(f"wrote {len(files)} files to {arguments.out}")
