"""The recorder's node. It takes the fast topics as bytes, in batches, past the executor."""

from operator import itemgetter
from typing import Any

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from gazegraph.graph import topics
from gazegraph.graph.stage import Inlet
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.nodes import wire
from gazegraph.nodes.shell import StageNode
from gazegraph.stages.recorder import Recorder

_DRAIN_SECONDS = 0.1
_IMAGE_DEPTH = 120


class RecorderNode(StageNode[Recorder]):
    """Waking for each message would cost more than storing it."""

    linger_seconds = 0.5

    def configure(self) -> None:
        super().configure()
        self.stage.catch_up = self._catch_up
        # No executor has this node, so messages wait in DDS until they are taken.
        self._inbox = Node(
            f"_{self.node.get_name()}_inbox",
            context=self.node.context,
            namespace=self.node.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._subscriptions: dict[Topic[Any], Any] = {}
        self._bag = ""
        self._simulated_time = self.node.get_parameter("use_sim_time").value
        self._listen_if_wanted()
        self.every(_DRAIN_SECONDS, self._tick)

    def inlets(self) -> list[Inlet[Any]]:
        return [inlet for inlet in self.stage.inlets if inlet not in self.stage.streams]

    def close(self) -> None:
        self._drain()
        super().close()
        self._show_state()
        self._inbox.destroy_node()

    def _catch_up(self) -> None:
        self._drain()
        self.later(self._listen_if_wanted)  # the call under way may start a recording

    def _tick(self) -> None:
        self.stage.maintain()
        self._drain()
        self._show_state()
        self._listen_if_wanted()

    def _listen_if_wanted(self) -> None:
        for inlet in self.stage.streams:
            if not inlet.when():
                if subscription := self._subscriptions.pop(inlet.topic, None):
                    self._inbox.destroy_subscription(subscription)
            elif inlet.topic not in self._subscriptions:
                self._subscriptions[inlet.topic] = self._subscribe(inlet.topic)

    def _show_state(self) -> None:
        bag, log = self.stage.session.bag, self.node.get_logger()
        if bag == self._bag:
            return
        if self._bag:
            log.info(f"closed {self._bag}")
        if bag:
            log.info(f"\N{BLACK CIRCLE} RECORDING into {bag}")
        self._bag = bag

    def _subscribe(self, topic: Topic[Any]) -> Any:
        qos = wire.qos(topic, publishing=False)
        if topic.delivery is Delivery.IMAGES:
            qos.depth = _IMAGE_DEPTH
        if topic is topics.EYE_IMAGE:
            qos.reliability = ReliabilityPolicy.RELIABLE
        kind = wire.ros_class(topic.kind.ROS_TYPE)
        name = self.node.resolve_topic_name(topic.name)
        return self._inbox.create_subscription(kind, name, lambda _: None, qos, raw=True)

    def _drain(self) -> None:
        batch = []
        for topic, subscription in self._subscriptions.items():
            take, kind = subscription.handle.take_message, subscription.msg_type
            while taken := take(kind, True):
                batch.append((taken[1]["received_timestamp"], topic, taken[0]))
        now = self.now()
        for received, topic, data in sorted(batch, key=itemgetter(0)):
            self.stage.write_data(topic, data, now if self._simulated_time else received or now)
