"""Whether the frames of the camera drivers that are running arrive whole and usable."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND
from gazegraph.messages.camera import CameraInfo, Image
from gazegraph.messages.diagnostics import Level
from gazegraph.messages.images import to_pixels
from gazegraph.nodes.dds_profile import PROFILE

if TYPE_CHECKING:
    from gazegraph.nodes.client import GraphClient

DISCOVERY_SECONDS = 1.5
LISTENING_SECONDS = 2.0
_IMAGE = "/image_raw"
_FEWEST_ARRIVING = 0.9


@dataclass
class Heard:
    """What came from one camera. Its infos are small and arrive, so they count its frames."""

    stamps: list[int] = field(default_factory=list)
    last: Image | None = None
    infos: list[CameraInfo] = field(default_factory=list)

    def keep(self, image: Image) -> None:
        self.stamps.append(image.header.stamp)
        self.last = image

    def verdict(self) -> tuple[Level, str]:
        sent = {info.header.stamp for info in self.infos[1:-1]}
        if not (self.last and self.infos) or len(self.stamps) < 2:
            if not self.infos:
                return (
                    Level.ERROR,
                    "no camera_info arrives beside it; give the driver a calibration",
                )
            return Level.ERROR, f"no frames arrive; start the driver with {PROFILE}"
        share = len(sent.intersection(self.stamps)) / max(len(sent), 1)
        if share < _FEWEST_ARRIVING:
            return Level.ERROR, f"{share:.0%} of its frames arrive; start the driver with {PROFILE}"
        if not self.infos[-1].k[0]:
            return Level.ERROR, "it is not calibrated; give the driver a calibration"
        try:
            to_pixels(self.last)
        except InputError as error:
            return Level.ERROR, str(error)
        rate = (len(self.stamps) - 1) * SECOND / max(self.stamps[-1] - self.stamps[0], 1)
        size = f"{self.last.width}x{self.last.height} {self.last.encoding}"
        return Level.OK, f"{size} at {rate:.0f} Hz, in the frame {self.last.header.frame_id}"


def check_cameras(client: "GraphClient") -> Iterator[tuple[Level, str]]:
    """Listen to each ``image_raw`` in turn, and yield what is right or wrong with it."""
    time.sleep(DISCOVERY_SECONDS)
    found = client.node.get_topic_names_and_types()
    names = [name for name, kinds in found if name.endswith(_IMAGE) and Image.ROS_TYPE in kinds]
    names = [name for name in names if client.node.count_publishers(name)]
    if not names:
        yield Level.OK, "no camera driver is running; start an outside one to have it checked"
    for name in names:
        heard, info_name = Heard(), name.removesuffix(_IMAGE) + "/camera_info"
        subscriptions = (
            client.listen(replace(topics.WIDE_COLOR, name=name), heard.keep),
            client.listen(replace(topics.WIDE_COLOR_INFO, name=info_name), heard.infos.append),
        )
        time.sleep(LISTENING_SECONDS)
        for subscription in subscriptions:
            client.stop_listening(subscription)
        level, text = heard.verdict()
        yield level, f"{name}: {text}"
