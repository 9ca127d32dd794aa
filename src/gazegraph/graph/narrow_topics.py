"""The topics of each of a rig's narrow cameras."""

from dataclasses import replace
from typing import NamedTuple

from gazegraph.graph import topics
from gazegraph.graph.topics import Topic
from gazegraph.messages.camera import CameraInfo, Image, Window
from gazegraph.messages.lens import LensState


class NarrowTopics(NamedTuple):
    image: Topic[Image]
    info: Topic[CameraInfo]
    window: Topic[Window]
    lens_state: Topic[LensState]


def narrow_topics(camera: str) -> NarrowTopics:
    """Return the topics under a camera's name.

    >>> [topic.name for topic in narrow_topics("narrow2")]
    ['narrow2/image_raw', 'narrow2/camera_info', 'narrow2/window', 'narrow2/lens/state']
    """
    lens = topics.LENS_STATE
    return NarrowTopics(
        replace(topics.NARROW_IMAGE, name=f"{camera}/image_raw"),
        replace(topics.NARROW_INFO, name=f"{camera}/camera_info"),
        replace(topics.NARROW_WINDOW, name=f"{camera}/window"),
        lens if camera == "narrow" else replace(lens, name=f"{camera}/{lens.name}"),
    )
