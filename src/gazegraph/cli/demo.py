"""``gazegraph demo``: a rig as a real graph, with its bag and report."""

import argparse
import sys
import time
from functools import partial
from pathlib import Path

from gazegraph.cli.launch import interruption, parse
from gazegraph.launching.simulated_rigs import usual_rates
from gazegraph.live.demo import run_demo

_ATTENDED_SECONDS, _UNATTENDED_SECONDS = 600, 15


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rig", choices=usual_rates(), default="corneal", help="default: corneal")
    usual = ", ".join(f"{rig} {rate:g}" for rig, rate in usual_rates().items())
    parser.add_argument("--rate", type=_positive, metavar="HZ", help=f"default: {usual}")
    parser.add_argument(
        "--source", help="a webcam's number or a video, in place of the camera rig's simulator"
    )
    parser.add_argument(
        "--seconds",
        type=_positive,
        metavar="N",
        help=f"counted from the first valid gaze; default: {_UNATTENDED_SECONDS}, or in a terminal "
        f"until Ctrl-C and at most {_ATTENDED_SECONDS}",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="gets bag/ and report.html; default: demo_<time>"
    )
    parser.add_argument("arguments", nargs="*", metavar="NAME:=VALUE", help="launch arguments")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    out = options.out or Path(time.strftime("demo_%Y-%m-%d_%H%M%S"))
    seconds = options.seconds or (_ATTENDED_SECONDS if sys.stdin.isatty() else _UNATTENDED_SECONDS)
    chosen = {"rate": options.rate, "source": options.source}
    arguments = {name: str(value) for name, value in chosen.items() if value is not None}
    arguments |= parse(options.arguments)
    say = partial(print, flush=True)
    demo = run_demo(options.rig, out, seconds, arguments, say, interruption())
    if demo.accuracy:
        print(demo.accuracy)
    print(f"Bag:    {demo.bag}\nReport: {demo.report}")


def _positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be a number above zero")
    return float(text)
