"""The ``monitor`` node."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

from gazegraph.errors import GazegraphError
from gazegraph.files.storage import Document
from gazegraph.graph import topics
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.stage import Stage
from gazegraph.graph.topics import Topic
from gazegraph.messages.base import Side
from gazegraph.messages.services import Service
from gazegraph.messages.study import Session
from gazegraph.views.monitor import pictures, snapshot
from gazegraph.views.monitor.access import DEFAULT_PORT
from gazegraph.views.monitor.controls import Controls
from gazegraph.views.monitor.latest import Latest
from gazegraph.views.monitor.requests import Request

if TYPE_CHECKING:
    from gazegraph.views.monitor.server import Server

WATCHED_SECONDS = 3.0
"""How long after a page's last request the node stays subscribed."""
_CORNEAL: tuple[Topic[Any], ...] = (
    topics.WIDE_COLOR,
    topics.FACE,
    topics.EYE_IMAGE,
    topics.EYE_LIMBUS,
    topics.LENS_STATE,
    topics.CORNEA_VIEW,
    topics.CORNEA_FACES,
    topics.PROFILE,
)
_SCREEN: tuple[Topic[Any], ...] = topics.RECALIBRATION, topics.TERMS
_INFRARED = *_SCREEN, topics.EYE_IMAGE, topics.EYE_FEATURES, topics.MAPPING
_ANY: tuple[Topic[Any], ...] = (
    topics.ATTENTION,
    topics.SCREEN,
    topics.ALL_TARGETS,
    topics.TARGET_FRAMES,
)
_TOPICS = {
    "corneal": _CORNEAL,
    "screen": _SCREEN,
    "infrared": _INFRARED,
    "replay": _CORNEAL + _INFRARED,
}


@dataclass(frozen=True)
class MonitorParameters(Parameters):
    port: int = parameter(
        DEFAULT_PORT, "Port of the page on 127.0.0.1; 0 turns it off", minimum=0, maximum=65535
    )
    rig: str = parameter("corneal", "Which views and controls the page has", choices=tuple(_TOPICS))


class Monitor(Stage[MonitorParameters]):
    """Serves the page from which an experimenter watches, calibrates and records.

    It subscribes to nothing unless a page is open and visible.
    """

    parameters_type = MonitorParameters

    def __init__(self, parameters: MonitorParameters) -> None:
        super().__init__(parameters)
        self.latest = latest = Latest()
        markers, targets = self.advertise(topics.MARKERS), self.advertise(topics.TARGETS)
        self.controls = Controls(
            parameters.rig, latest, markers, targets, time.time_ns, _no_services
        )
        self._server: Server | None = None
        self._asked = -inf
        self.on_listening: Callable[[], None] = lambda: None
        self._keep_session = latest.keeper(topics.SESSION)
        follow = partial(self.subscribe, when=self.is_watched)
        follow(topics.GAZE, latest.keeper(topics.GAZE), wants=latest.wants_gaze)
        follow(topics.DIAGNOSTICS, latest.keep_diagnostics)
        follow(topics.SESSION, self._on_session)
        for topic in dict.fromkeys((*_ANY, *_TOPICS[parameters.rig])):
            follow(topic, latest.keeper(topic))

    def is_watched(self) -> bool:
        return time.monotonic() - self._asked < WATCHED_SECONDS

    def start(self) -> None:
        if not self.parameters.port:
            return
        from gazegraph.views.monitor.server import Server

        actions: dict[str, Callable[[Request], Any]] = {
            "overview": self._overview,
            "live": lambda request: snapshot.live(self.latest, request.stamp("after")),
            "room": partial(pictures.room, self.latest),
            "left_eye": partial(pictures.eye, self.latest, side=Side.LEFT),
            "right_eye": partial(pictures.eye, self.latest, side=Side.RIGHT),
            "own_view": partial(pictures.own_view, self.latest),
            "infrared": partial(pictures.infrared, self.latest),
            **self.controls.actions(),
        }
        self._server = Server("live.html", actions, self.parameters.port)
        self.on_listening()

    def stop(self) -> None:
        if self._server:
            self._server.close()

    def _overview(self, _: Request) -> Document:
        if not self.is_watched():
            self.latest.forget()
        self._asked = time.monotonic()
        return {"rig": self.parameters.rig, **snapshot.overview(self.latest)}

    def _on_session(self, session: Session) -> None:
        before = self.latest.last(topics.SESSION)
        if before and before.id != session.id:
            self.latest.forget()
        self._keep_session(session)


def _no_services(name: str, _: Service[Any, Any], request: object) -> Any:
    raise GazegraphError(f"{name} cannot be reached without ROS")
