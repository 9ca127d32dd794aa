"""The ``monitor`` node."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from gazegraph.graph import topics
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.stage import Stage
from gazegraph.graph.target_run import Link
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages.calibration import Validation
from gazegraph.views.monitor.access import DEFAULT_PORT, address, list_port, unlist_port
from gazegraph.views.monitor.calibration_state import CALIBRATION_TOPICS, calibration_topic
from gazegraph.views.monitor.latest import SHOWN, Latest

if TYPE_CHECKING:
    from gazegraph.views.monitor.live_page import LivePage
    from gazegraph.views.monitor.server import Server


@dataclass(frozen=True)
class MonitorParameters(Parameters):
    port: int = parameter(
        DEFAULT_PORT, "Port of the page on 127.0.0.1; 0 turns it off", minimum=0, maximum=65535
    )
    rig: str = parameter("", "The rig's name, for the page's title")


class Monitor(Stage[MonitorParameters]):
    """Serves the page from which an experimenter watches, calibrates and records.

    It shows what the graph's nodes publish and offer. Unless a page is open and visible, it
    subscribes to latched topics alone.
    """

    parameters_type = MonitorParameters
    kept = topics.VALIDATION

    def __init__(self, parameters: MonitorParameters) -> None:
        super().__init__(parameters)
        self.latest = latest = Latest()
        self._page: LivePage | None = None
        self._server: Server | None = None
        sent: list[Topic[Any]] = [topics.MARKERS, topics.TARGETS, topics.RUN, topics.VALIDATION]
        self._outlets = {topic: self.advertise(topic) for topic in sent}
        self.subscribe(topics.SETTINGS, latest.roster.keep_settings)
        follow = partial(self.subscribe, when=latest.is_watched)
        follow(topics.GAZE, latest.keep_gaze, wants=latest.wants_gaze)
        follow(
            topics.DIAGNOSTICS, lambda said: latest.roster.keep_diagnostics(self.namespace, said)
        )
        for topic in SHOWN:
            listen = self.subscribe if topic.delivery is Delivery.LATCHED else follow
            listen(topic, partial(latest.keep, topic))
        for topic in CALIBRATION_TOPICS:
            self.subscribe(topic, partial(latest.keep, topic), when=partial(self._shows, topic))

    @property
    def page(self) -> "LivePage":
        """Made at the first request, as drawing needs OpenCV."""
        if self._page is None:
            from gazegraph.views.monitor.live_page import LivePage

            rig, namespace = self.parameters.rig, self.namespace.strip("/")
            title = f"{rig and f'{rig} rig'}{namespace and f' in /{namespace}'}"
            self._page = self._page or LivePage(title, self.latest, self._link)
        return self._page

    def restore(self, message: Validation) -> None:
        self.latest.keep(topics.VALIDATION, message)

    def start(self) -> None:
        if port := self.parameters.port:
            from gazegraph.views.monitor.server import Server

            self._server = Server("live.html", lambda: self.page.actions, port)
            list_port(port)
            # Not through the logger, which would publish the key on /rosout.
            print(f"monitor: {address(port)}", flush=True)

    def maintain(self) -> None:
        if self._page:
            self._page.runs.cancel_if_abandoned()

    def stop(self) -> None:
        if self._server:
            unlist_port(self._server.port)
            self._server.close()

    def _shows(self, topic: Topic[Any]) -> bool:
        return topic is calibration_topic(self.latest)

    def _link(self) -> Link:
        calibrated = self.latest.roster.offering("add_point")
        node = calibrated.node if calibrated else ""
        return Link(self.call, self._send, self.now, self.latest.trace, self.latest.last, node)

    def _send(self, topic: Topic[Any], message: Any) -> None:
        self._outlets[topic].publish(message)
