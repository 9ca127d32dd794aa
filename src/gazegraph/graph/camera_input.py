"""A camera's images, each with the camera info that describes it."""

from collections.abc import Callable
from dataclasses import replace

from gazegraph.messages.camera import CameraInfo, Image, RegionOfInterest

Handler = Callable[[Image, CameraInfo | None], None]

_KEPT_INFOS = 16
_GAP_PERIODS, _RESTART_PERIODS = 1.6, 30


class CameraInput:
    """Calls `handle` exactly once for each image, with None if its info never came.

    Only a window of the sensor must wait for the info of its own stamp. A whole frame goes with
    the latest info, so it costs no delay, and drivers may stamp the two differently.
    """

    def __init__(self, handle: Handler) -> None:
        self._handle = handle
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
        if info:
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
