"""``gazegraph focus calibrate``: find the focus motor's mapping on a running graph."""

import argparse
from functools import partial
from pathlib import Path

from gazegraph.live.focus_sweeps import calibrate_focus
from gazegraph.live.graph import join_graph


def configure(parser: argparse.ArgumentParser) -> None:
    summary = "sweep the lens of a running graph while a person sits at a few distances"
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    action = actions.add_parser("calibrate", help=summary, description=summary)
    action.add_argument("--out", type=Path, required=True, help="the new rig file")
    action.add_argument("--camera", default="narrow", help="the lens's camera (default narrow)")
    action.add_argument("--namespace", default="", help="the graph's namespace")
    action.add_argument("--sweeps", type=int, default=20, help="give up after so many (default 20)")
    action.set_defaults(run=calibrate)


def calibrate(arguments: argparse.Namespace) -> None:
    with join_graph(arguments.namespace) as graph:
        say = partial(print, flush=True)
        fit = calibrate_focus(graph, arguments.out, arguments.camera, arguments.sweeps, say)
    print(
        f"at_infinity {fit.motor.at_infinity:.6g} and per_mm {fit.motor.per_mm:.5g} fit "
        f"{fit.peaks} peaks to {fit.error_px:.1f} px of blur; launch with rig_file:={arguments.out}"
    )
