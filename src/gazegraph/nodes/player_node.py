"""The player's node. It publishes a bag's bytes as they are."""

from gazegraph.nodes.shell import StageNode
from gazegraph.recordings.bag_reader import Source
from gazegraph.stages.player import Player


class PlayerNode(StageNode[Player]):
    """Decodes only compressed images, and ends with an error if the bag is damaged."""

    def configure(self) -> None:
        super().configure()
        publishers = {publisher.topic_name: publisher for publisher in self.node.publishers}
        self._publishers = {
            topic.name: publishers[self.node.resolve_topic_name(topic.name)]
            for topic in self.stage.topics
        }
        self.stage.publish = self._publish

    def close(self) -> None:
        super().close()
        if self.stage.failure:
            raise self.stage.failure

    def _publish(self, source: Source, data: bytes) -> None:
        if source.stored is source.topic:
            self._publishers[source.topic.name].publish(data)
        else:
            self.stage.publish_decoded(source, data)
