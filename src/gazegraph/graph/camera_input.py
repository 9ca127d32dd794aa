"""A camera's images, each with the camera info that describes it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from gazegraph.errors import InputError
from gazegraph.geometry.projection import check_calibration, pinhole
from gazegraph.graph.health import Health
from gazegraph.graph.stage import Stage
from gazegraph.graph.topics import Topic
from gazegraph.messages.camera import CameraInfo, Image, RegionOfInterest

Handler = Callable[[Image, CameraInfo | None], None]

_KEPT_INFOS = 16
_GAP_PERIODS, _RESTART_PERIODS = 1.6, 30


class CameraInput:
    """Calls `handle` exactly once for each image, with None if its info never came.

    Only a window of the sensor must wait for the info of its own stamp. A whole frame goes with
    the latest info, so it costs no delay, and drivers may stamp the two differently.
    """

    def __init__(self, handle: Handler, needs_info: bool = True) -> None:
        self._handle, self._needs_info = handle, needs_info
        self._infos: dict[int, CameraInfo] = {}
        self._waiting: Image | None = None
        self._period = 0.0
        self._latest: CameraInfo | None = None
        self._stamp = 0
        self.dropped = 0
        """Images that never arrived, judged by the gaps between stamps."""

    def on_info(self, info: CameraInfo) -> None:
        self._latest = self._infos[info.header.stamp] = info
        if len(self._infos) > _KEPT_INFOS:
            del self._infos[next(iter(self._infos))]
        if self._waiting:
            image, self._waiting = self._waiting, None
            self._offer(image)

    def on_image(self, image: Image) -> None:
        self._count(image.header.stamp)
        overtaken, self._waiting = self._waiting, None
        if overtaken:
            self._handle(overtaken, None)
        self._offer(image)

    def _offer(self, image: Image) -> None:
        info, latest = self._infos.get(image.header.stamp), self._latest
        if info is None and latest:
            across, down = max(latest.binning_x, 1), max(latest.binning_y, 1)
            if (image.width, image.height) == (latest.width // across, latest.height // down):
                info = replace(latest, header=image.header, roi=RegionOfInterest())
        if info or not (latest or self._needs_info):
            self._handle(image, info)
        else:
            self._waiting = image

    def _count(self, stamp: int) -> None:
        gap, self._stamp = stamp - self._stamp, stamp
        if gap <= 0:
            return
        periods = gap / self._period if self._period else 0
        if _GAP_PERIODS < periods < _RESTART_PERIODS:
            self.dropped += round(periods) - 1
        # The period falls at once and rises slowly, so gaps do not hide in it.
        self._period = (
            gap if periods < 1 / _GAP_PERIODS else self._period * min(periods, 1.5) ** 0.1
        )


def subscribe_camera(
    stage: Stage[Any],
    images: Topic[Image],
    infos: Topic[CameraInfo],
    handle: Handler,
    assume_lens: bool = False,
) -> None:
    """Call `handle` once for each image, with None if its info is missing or unusable.

    With `assume_lens`, a camera that was never calibrated is given a usual lens.
    """

    def checked(image: Image, info: CameraInfo | None) -> None:
        stage.health.values[f"{images.name} missed"] = camera.dropped
        usable = None
        if assume_lens and not (info and info.k.any()):
            usable = pinhole(image.header, (image.width, image.height))
        elif info:
            with reporting(stage.health, f"{infos.name} unusable", infos):
                check_calibration(image, info)
                usable = info
        handle(image, usable)

    camera = CameraInput(checked, needs_info=not assume_lens)
    stage.subscribe(images, camera.on_image, required=True)
    stage.subscribe(infos, camera.on_info, required=not assume_lens)


@contextmanager
def reporting(health: Health, key: str, topic: Topic[Any]) -> Iterator[None]:
    """Send a bad frame's error to diagnostics, so that the frame can still be answered."""
    try:
        yield
    except InputError as error:
        health.report(key, f"{topic.name}: {error}")
    else:
        health.clear(key)
