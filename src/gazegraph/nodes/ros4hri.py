"""Faces and who looks at whom, as REP-155 has them. Importing this needs ``hri_msgs``."""

from collections.abc import Mapping
from typing import Any

from hri_msgs.msg import Gaze, IdsList, NormalizedRegionOfInterest2D

from gazegraph.messages.base import Header
from gazegraph.nodes import wire

_FACES = "/humans/faces"


class Ros4Hri:
    """`persons` holds the ids that the robot's person manager tracks."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self.persons: list[str] = []
        self.gazing = node.create_publisher(Gaze, "/humans/interactions/gazing", 10)
        self.faces = node.create_publisher(IdsList, f"{_FACES}/tracked", 1)
        self._regions: dict[str, Any] = {}
        node.create_subscription(IdsList, "/humans/persons/tracked", self._on_persons, 1)

    def send_gaze(self, header: Header, sender: str, receiver: str) -> None:
        self.gazing.publish(_stamped(Gaze(sender=sender, receiver=receiver), header))

    def send_faces(self, header: Header, regions: Mapping[str, tuple[float, ...]]) -> None:
        """Take each face's left, top, right and bottom, from 0 to 1."""
        # Each list replaces the last, so a second source would make all faces flicker.
        if self._node.count_publishers(f"{_FACES}/tracked") > 1:
            return
        for gone in self._regions.keys() - regions:
            self._node.destroy_publisher(self._regions.pop(gone))
        self.faces.publish(_stamped(IdsList(ids=list(regions)), header))
        for face, (left, top, right, bottom) in regions.items():
            kind = NormalizedRegionOfInterest2D
            if face not in self._regions:
                self._regions[face] = self._node.create_publisher(kind, f"{_FACES}/{face}/roi", 1)
            region = kind(xmin=left, ymin=top, xmax=right, ymax=bottom, c=1.0)
            self._regions[face].publish(_stamped(region, header))

    def _on_persons(self, tracked: Any) -> None:
        self.persons = list(tracked.ids)


def _stamped(message: Any, header: Header) -> Any:
    message.header = wire.to_rclpy(header, type(message.header))
    return message
