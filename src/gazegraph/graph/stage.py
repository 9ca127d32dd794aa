"""A stage: the plain class inside a node, which runs the same with and without ROS."""

import importlib
import pkgutil
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any, ClassVar, Generic, TypeVar

from gazegraph.errors import GazegraphError, InputError
from gazegraph.graph.health import Health
from gazegraph.graph.parameters import Parameters
from gazegraph.graph.plugins import outside_module, outside_stages
from gazegraph.graph.topics import SESSION, Topic
from gazegraph.messages.base import Message
from gazegraph.messages.services import Request, Response, Service
from gazegraph.messages.study import Session

M = TypeVar("M", bound=Message)
P = TypeVar("P", bound=Parameters)
_STAGES = "gazegraph.stages"


class Outlet(Generic[M]):
    """A topic that a stage publishes. The runner connects both functions."""

    def __init__(self, topic: Topic[M]) -> None:
        self.topic = topic
        self.publish: Callable[[M], None] = lambda _: None
        self.is_watched: Callable[[], bool] = lambda: True


@dataclass(frozen=True)
class Inlet(Generic[M]):
    """A topic that a stage reads. `when` and `wants` only save work: a runner may ignore them."""

    topic: Topic[M]
    handle: Callable[[M], None]
    required: bool = False
    """Silence is reported as a fault."""
    when: Callable[[], bool] = lambda: True
    """The node is subscribed only while this holds."""
    wants: Callable[[int], bool] | None = None
    """Given the header's stamp; a message that is not wanted is not decoded."""


@dataclass(frozen=True)
class Endpoint(Generic[Request, Response]):
    """A service that a stage offers under its node's name."""

    service: Service[Request, Response]
    handle: Callable[[Request], Response]

    def call(self, request: Request) -> Response:
        """Answer a request; a user's error becomes a refusal."""
        try:
            return self.handle(request)
        except (GazegraphError, OSError) as error:
            return self.service.response(success=False, message=str(error))


class Stage(Generic[P]):
    """Declares its topics and services in ``__init__``, which opens no device.

    Handlers run one at a time and take time from their inputs' stamps. A `GazegraphError` that
    one raises is reported, and the node carries on.
    """

    parameters_type: type[P]
    kept: Topic[Any] | None = None
    """A latched topic whose last message is handed to `restore` after a restart."""
    shares_results: ClassVar[bool] = False
    """Other computers reach the node under ``network:=gaze``. It may then publish no picture."""
    publishes_frames: ClassVar[bool] = False
    """It publishes whole camera frames, and so needs the large segment of shared memory."""
    is_source: ClassVar[bool] = False
    """Its data come from outside the graph, as from a device or a bag."""

    def __init__(self, parameters: P) -> None:
        self.parameters = parameters
        self.health = Health()
        self.session_id = ""
        self.inlets: list[Inlet[Any]] = []
        self.outlets: list[Outlet[Any]] = []
        self.endpoints: dict[str, Endpoint[Any, Any]] = {}
        # A runner sets these three, for the stages that face the outside.
        self.now: Callable[[], int] = time.time_ns
        """The graph's time in nanoseconds. A stage that is reprocessed must not read it."""
        self.namespace = ""
        self.call: Callable[[str, Service[Any, Any], Any], Any] = _no_services
        """Calls a service such as ``recorder/stop``, from any thread but the handlers'."""

    @property
    def needs(self) -> list[Topic[Any]]:
        """The topics without which it gives nothing."""
        return [inlet.topic for inlet in self.inlets if inlet.required]

    @property
    def is_reprocessed(self) -> bool:
        """Whether its results follow from its inputs, so that it can run again on a bag."""
        return bool(self.needs and self.outlets) and not self.is_source

    @classmethod
    def calibration_parameter(cls) -> str:
        """Return the parameter that names a file of what `kept` holds, or "" if none does."""
        name = cls.kept.name.removeprefix("calibration/") if cls.kept else ""
        return name if name in cls.parameters_type.__dataclass_fields__ else ""

    def subscribe(
        self,
        topic: Topic[M],
        handle: Callable[[M], None],
        *,
        required: bool = False,
        when: Callable[[], bool] = lambda: True,
        wants: Callable[[int], bool] | None = None,
    ) -> None:
        self.inlets.append(Inlet(topic, handle, required, when, wants))

    def on_new_session(self, handle: Callable[[], None]) -> None:
        """Call `handle` when a session starts, with `session_id` set to it."""

        def compare(session: Session) -> None:
            # The latched message comes again after a restart and when recording stops.
            if session.id and session.id != self.session_id:
                self.session_id = session.id
                handle()

        self.subscribe(SESSION, compare)

    def advertise(self, topic: Topic[M]) -> Outlet[M]:
        outlet = Outlet(topic)
        self.outlets.append(outlet)
        return outlet

    def serve(
        self,
        name: str,
        service: Service[Request, Response],
        handle: Callable[[Request], Response],
    ) -> None:
        self.endpoints[name] = Endpoint(service, handle)

    def restore(self, message: Any) -> None:
        """Take up the state in a message of `kept`: before `start`, or from a bag."""

    def start(self) -> None:
        """Called once the outlets are connected, before any input."""

    def maintain(self) -> None:
        """Called several times a second, between handlers, in a running graph."""

    def stop(self) -> None:
        """Called once after the last input."""


def _no_services(name: str, service: Service[Any, Any], request: object) -> Any:
    raise GazegraphError(f"{name} cannot be reached, as no graph is running")


def stage_names() -> list[str]:
    """Return the names of all nodes, those of outside packages last."""
    return list(dict.fromkeys([*own_stage_names(), *outside_stages()]))


def own_stage_names() -> list[str]:
    """Return the names of this package's nodes."""
    modules = pkgutil.iter_modules(importlib.import_module(_STAGES).__path__)
    return [module.name for module in modules if not module.name.startswith("_")]


def stage_type(name: str) -> type[Stage[Any]]:
    """Import a node's stage: ``eye_cropper`` is ``stages.eye_cropper.EyeCropper``."""
    if name in own_stage_names():
        module, kind = importlib.import_module(f"{_STAGES}.{name}"), name.title().replace("_", "")
    elif name in outside_stages():
        module, kind = outside_module(name), outside_stages()[name].attr
    else:
        raise InputError(f"there is no node {name!r}; the nodes are {', '.join(stage_names())}")
    found: type[Stage[Any]] = getattr(module, kind)
    return found


def in_flow_order(stages: Iterable[Stage[Any]]) -> list[Stage[Any]]:
    """Return the stages so that each comes after those that publish what it needs."""
    gives = {stage: {outlet.topic for outlet in stage.outlets} for stage in stages}
    feeders = {stage: [s for s in gives if gives[s].intersection(stage.needs)] for stage in gives}
    return list(TopologicalSorter(feeders).static_order())
