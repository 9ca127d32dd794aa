"""``gazegraph session``: one participant after another on a running graph."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gazegraph.errors import GazegraphError
from gazegraph.graph import topics
from gazegraph.messages import services
from gazegraph.messages.services import Empty, Outcome, Request, Service, SessionRequest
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
        request = SessionRequest(options.participant, options.consent)
        bag = ask_recorder(graph, "start_session", services.START_SESSION, request)
        print(f"\N{BLACK CIRCLE} recording {options.participant} into {bag}")


def stop_session(options: argparse.Namespace) -> None:
    with joined(options.namespace) as graph:
        print(f"stopped: {ask_recorder(graph, 'stop', services.TRIGGER, Empty())}")


@contextmanager
def joined(namespace: str) -> Iterator["GraphClient"]:
    """Join the running graph, and show its tracker's attribution if there is one."""
    require_ros()
    from gazegraph.nodes.client import graph_client

    with graph_client(namespace) as graph:
        graph.listen(topics.TERMS, lambda terms: print(terms.attribution))
        yield graph


def ask_recorder(
    graph: "GraphClient", name: str, service: Service[Request, Outcome], request: Request
) -> str:
    """Return the recorder's answer, or raise its refusal."""
    outcome = graph.call(f"recorder/{name}", service, request)
    if not outcome.success:
        raise GazegraphError(outcome.message)
    return outcome.message
