"""A bag's eye pictures, each joined with the results of its frame."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND
from gazegraph.messages.camera import Image
from gazegraph.messages.face import EyeImage
from gazegraph.messages.features import EyeFeatures
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.images import to_pixels
from gazegraph.messages.limbus import Limbus
from gazegraph.recordings.bag_reader import Bag
from gazegraph.views import overlays

_RESULTS_WITHIN = SECOND
_MAX_RESULTS = 4096


@dataclass
class EyeFrame:
    """The crops of one frame, or all of it if the bag holds no crops."""

    image: EyeImage | Image
    limbus: Limbus | None
    gaze: Gaze | None
    features: EyeFeatures | None

    @property
    def stamp(self) -> int:
        return self.image.header.stamp

    def pictures(self) -> list[Pixels]:
        """Return the overlaid pictures, with the person's right eye first, as one faces them."""
        if isinstance(self.image, EyeImage):
            crops = sorted(self.image.crops, key=lambda crop: -crop.view.side)
            return [overlays.eye_picture(c, self.limbus, self.gaze, self.features) for c in crops]
        picture = overlays.canvas(np.ascontiguousarray(to_pixels(self.image)))
        if self.features:
            overlays.draw_features(picture, self.features)
        return [picture]


def has_eye_frames(bag: Bag) -> bool:
    return topics.EYE_IMAGE in bag or topics.NARROW_IMAGE in bag


def eye_frames(bag: Bag, start: int = 0) -> Iterator[EyeFrame]:
    """Yield the frames logged from `start` (ns) on."""
    if not has_eye_frames(bag):
        return
    images = topics.EYE_IMAGE if topics.EYE_IMAGE in bag else topics.NARROW_IMAGE
    kinds = topics.EYE_LIMBUS, topics.GAZE, topics.EYE_FEATURES
    waiting: deque[tuple[int, Any]] = deque()
    results: dict[tuple[str, int], Any] = {}

    def oldest() -> EyeFrame:
        image = waiting.popleft()[1]
        limbus, gaze, features = (results.pop((t.name, image.header.stamp), None) for t in kinds)
        return EyeFrame(image, limbus, gaze, features)

    for source, time, data in bag.records(images, *kinds, start=max(start - _RESULTS_WITHIN, 0)):
        if source.topic is not images:
            result = source.decode(data)
            results[source.topic.name, result.header.stamp] = result
        elif time >= start:
            waiting.append((time, source.decode(data)))
        if len(results) > _MAX_RESULTS:
            del results[next(iter(results))]
        while waiting and waiting[0][0] < time - _RESULTS_WITHIN:
            yield oldest()
    while waiting:
        yield oldest()
