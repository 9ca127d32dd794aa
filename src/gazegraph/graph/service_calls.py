"""Calling a node's service, whichever way the graph is reached."""

from collections.abc import Callable
from typing import Any

from gazegraph.errors import GazegraphError
from gazegraph.messages.services import Request, Response, Service

Call = Callable[[str, Service[Any, Any], Any], Any]
"""Given a name such as ``recorder/stop``, its type and a request, it returns the response."""


def ask(call: Call, name: str, service: Service[Request, Response], request: Request) -> Response:
    """Return a service's response, or raise its refusal."""
    response: Response = call(name, service, request)
    if not response.success:
        raise GazegraphError(response.message)
    return response
