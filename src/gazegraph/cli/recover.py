"""``gazegraph recover``: what is whole of a damaged bag, as a new one."""

import argparse
from pathlib import Path

from gazegraph.recordings.recovery import recover


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bag", type=Path, metavar="BAG", help="the damaged bag, which is not changed"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new bag")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    recovered = recover(options.bag, options.out)
    lost = list(recovered.spans()) or ["nothing was lost"]
    print(f"{options.out}: kept {recovered.kept} messages", *lost, sep="\n  ")
