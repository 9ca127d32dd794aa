"""``gazegraph record``: has a running graph's recorder record until Ctrl-C."""

import argparse
import math
import sys
import time
from datetime import timedelta
from pathlib import Path

from gazegraph.cli.launch import interruption
from gazegraph.cli.session import CONSENT_HELP, joined
from gazegraph.graph import topics
from gazegraph.graph.recorder_control import RecorderControl


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", type=Path, help="where to record (default: the recorder's folder)"
    )
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after this long")
    parser.add_argument("--consent", action="store_true", help=CONSENT_HELP)
    parser.add_argument("--namespace", default="", help="the graph's namespace")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    with joined(options.namespace) as graph:
        sessions = graph.collect(topics.SESSION)
        recorder = RecorderControl(graph.call)
        bag = recorder.record(options.directory, consent=options.consent)
        interrupted, began = interruption(), time.monotonic()
        print(f"\N{BLACK CIRCLE} recording into {bag}; Ctrl-C stops", flush=True)
        while (elapsed := time.monotonic() - began) < options.seconds and not interrupted.wait(0.1):
            if sys.stderr.isatty() and sessions:
                state = "\N{BLACK CIRCLE} REC" if sessions[-1].recording else "NOT RECORDING"
                print(
                    f"\r{state} {timedelta(seconds=int(elapsed))}".ljust(24),
                    end="",
                    file=sys.stderr,
                )
        print(f"\rstopped: {recorder.stop()}".ljust(24))
