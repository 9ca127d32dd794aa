"""``gazegraph session``: one participant after another on a running graph."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gazegraph.graph import topics
from gazegraph.graph.recorder_control import RecorderControl
from gazegraph.nodes.context import require_ros

if TYPE_CHECKING:
    from gazegraph.nodes.client import GraphClient

CONSENT_HELP = "confirm that the participant or their guardian agreed to be recorded"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    start = actions.add_parser("start", help="reset every calibration and open a new bag")
    start.add_argument("participant", metavar="ID", help="the study's identifier for the person")
    start.add_argument("--consent", action="store_true", help=CONSENT_HELP)
    start.set_defaults(run=start_session)
    stop = actions.add_parser("stop", help="close the bag")
    stop.set_defaults(run=stop_session)
    for action in (start, stop):
        action.add_argument("--namespace", default="", help="the graph's namespace")


def start_session(options: argparse.Namespace) -> None:
    with joined(options.namespace) as graph:
        bag = RecorderControl(graph.call).start_session(
            options.participant, consent=options.consent
        )
        print(f"\N{BLACK CIRCLE} recording {options.participant} into {bag}")


def stop_session(options: argparse.Namespace) -> None:
    with joined(options.namespace) as graph:
        print(f"stopped: {RecorderControl(graph.call).stop()}")


@contextmanager
def joined(namespace: str) -> Iterator["GraphClient"]:
    """Join the running graph, and show its tracker's attribution if there is one."""
    require_ros()
    from gazegraph.nodes.client import graph_client

    with graph_client(namespace) as graph:
        graph.listen(topics.TERMS, lambda terms: print(terms.attribution))
        yield graph
