"""``gazegraph play``: the ``player`` node by itself."""

import argparse
from pathlib import Path

from gazegraph.cli._bags import add_bag_options
from gazegraph.cli.launch import interruption
from gazegraph.graph.launch_description import LaunchDescription, NodeDescription
from gazegraph.launching.supervisor import Supervisor
from gazegraph.nodes.context import require_ros
from gazegraph.paths import ROS_PACKAGE
from gazegraph.stages.player import Player, PlayerParameters


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a bag's folder, or a .mcap or .db3 file")
    parser.add_argument("--rate", type=float, default=1.0, help="multiple of real time (default 1)")
    parser.add_argument("--loop", action="store_true", help="start again at the end")
    parser.add_argument("--exclude", nargs="+", default=[], metavar="TOPIC", help="leave these out")
    parser.add_argument("--into", metavar="NAMESPACE", help="publish here (default: as recorded)")
    add_bag_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    values = {
        "bag": str(options.bag.resolve()),
        "rate": options.rate,
        "loop": options.loop,
        "exclude": " ".join(options.exclude),
        "bag_namespace": options.namespace or "",
        "remap": " ".join(options.remap),
    }
    # Building the stage here refuses a bad bag or option before anything starts.
    recorded = Player(PlayerParameters(**values)).recorded_namespace
    require_ros()
    namespace = recorded if options.into is None else options.into
    node = NodeDescription(ROS_PACKAGE, "player", "player", namespace, [values])
    interrupted = interruption()
    with Supervisor(LaunchDescription([node])) as graph:
        graph.wait(interrupted)
    return 0 if interrupted.is_set() else graph.processes[node.full_name].process.returncode
