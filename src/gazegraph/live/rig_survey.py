"""Finds the narrow cameras' poses on a running graph, from views of the printed target."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from gazegraph.errors import InputError, naming
from gazegraph.geometry.projection import check_calibration
from gazegraph.graph import topics
from gazegraph.graph.camera_input import CameraInput
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.topics import Topic
from gazegraph.live.graph import Connection
from gazegraph.messages import services
from gazegraph.messages.base import SECOND
from gazegraph.messages.camera import CameraInfo, Image
from gazegraph.messages.images import to_pixels
from gazegraph.rig.cameras import NarrowCamera, Rig
from gazegraph.rig.poses import Placement, PoseSurvey, place_target

_STEP_SECONDS = 0.3
_AT_REST_METRES = 0.0015
_TOGETHER = SECOND // 7


class _Camera:
    """The latest frame of a camera, whose topics an outside driver may put under `prefix`."""

    def __init__(
        self,
        graph: Connection,
        images: Topic[Image],
        infos: Topic[CameraInfo],
        prefix: str | None,
    ) -> None:
        if prefix:
            images = replace(images, name=f"{prefix}/image_raw")
            infos = replace(infos, name=f"{prefix}/camera_info")
        self.topic = images.name
        self.frame: tuple[Image, CameraInfo] | None = None
        camera = CameraInput(self._keep)
        graph.listen(images, camera.on_image)
        graph.listen(infos, camera.on_info)

    def _keep(self, image: Image, info: CameraInfo | None) -> None:
        self.frame = (image, info) if info else None

    def latest(self) -> tuple[Image, CameraInfo] | None:
        if frame := self.frame:
            with naming(self.topic):
                check_calibration(*frame)
        return frame


def survey(
    graph: Connection,
    rig: Rig,
    prefixes: Mapping[str, str],
    width_mm: float,
    seconds: float,
    say: Callable[[str], None] = print,
) -> list[tuple[NarrowCamera, float]]:
    """Return each narrow camera at its pose, with the fit's error in metres.

    `prefixes` holds the topics of outside drivers by camera. Raises `InputError` after `seconds`.
    """
    for name in prefixes.keys() - {"wide"}:
        rig.camera(name)
    say("Rest the target in front of each narrow camera, at several distances and tilts.")
    wide = _Camera(graph, topics.WIDE_COLOR, topics.WIDE_COLOR_INFO, prefixes.get("wide"))
    narrow = [
        (PoseSurvey(c), _Camera(graph, *narrow_topics(c.name)[:2], prefixes.get(c.name)))
        for c in rig.narrow
    ]
    deadline, lack = time.monotonic() + seconds, ""
    before: Placement | None = None
    while time.monotonic() < deadline:
        graph.call("eye_cropper/whole_frames", services.TRIGGER, services.Empty())
        time.sleep(_STEP_SECONDS)
        overview, close_ups = wide.latest(), [camera.latest() for _, camera in narrow]
        placed = overview and place_target(to_pixels(overview[0]), overview[1], width_mm)
        if overview and placed and before and placed.distance_to(before) < _AT_REST_METRES:
            for (views, _), frame in zip(narrow, close_ups, strict=True):
                if frame and abs(frame[0].header.stamp - overview[0].header.stamp) < _TOGETHER:
                    views.add(placed, to_pixels(frame[0]), frame[1])
        before = placed
        try:
            for camera in (wide, *(camera for _, camera in narrow)):
                if camera.frame is None:
                    raise InputError(f"nothing has arrived on {camera.topic}")
            return [views.solve() for views, _ in narrow]
        except InputError as error:
            if str(error) != lack:
                say(lack := str(error))
    raise InputError(f"no poses were found within {seconds:g} s: {lack}")
