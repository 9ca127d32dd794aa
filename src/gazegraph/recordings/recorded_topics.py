"""What a bag holds, and what is kept out of it."""

from typing import Any

from gazegraph.graph import topics
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.plugins import all_topics
from gazegraph.graph.topics import Topic
from gazegraph.messages.camera import CameraInfo, Image
from gazegraph.messages.codec import deserialize, serialize
from gazegraph.recordings.transport import compressed_topic

ROOM_VIDEO = compressed_topic(topics.WIDE_COLOR)
_ROOM_QUALITY = 80


def recorded_topics(rig_file: str, *, room_video: bool) -> list[Topic[Any]]:
    """Return every topic but whole frames, and the face tracker's memory of its subject."""
    wanted = [
        topic
        for topic in all_topics().values()
        if topic.kind not in (Image, CameraInfo) and topic is not topics.SUBJECT
    ]
    if room_video:
        wanted += topics.WIDE_COLOR, topics.WIDE_COLOR_INFO
    if rig_file:
        from gazegraph.rig.rig_file import load_rig  # OpenCV, only for rigs that have a file

        for own in (narrow_topics(camera.name) for camera in load_rig(rig_file).narrow):
            wanted += own.window, own.lens_state
    return list(dict.fromkeys(wanted))


def as_room_video(data: bytes) -> bytes:
    """Turn the CDR bytes of a wide image into those of `ROOM_VIDEO`."""
    from gazegraph.messages.images import compress, to_pixels  # OpenCV, only for room video

    image = deserialize(data, Image)
    return serialize(compress(image.header, to_pixels(image), _ROOM_QUALITY))
