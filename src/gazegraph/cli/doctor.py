"""``gazegraph doctor``: what this computer lacks, and how to fix it."""

import argparse

from gazegraph.live.checkup import check_computer
from gazegraph.messages.diagnostics import Level


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=run)


def run(_: argparse.Namespace) -> int:
    worst = Level.OK
    for level, subject, text in check_computer():
        print(f"{level.name:6}{subject}: {text}", flush=True)
        worst = max(worst, level)
    return int(worst == Level.ERROR)
