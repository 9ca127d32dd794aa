"""Colour frames, each with the depth image nearest to it in time."""

from collections.abc import Callable

from gazegraph.faces.head import Depth
from gazegraph.messages.base import SECOND
from gazegraph.messages.camera import CameraInfo, Image

_SAME_INSTANT = SECOND // 100
_USABLE_FOR = SECOND // 7


class DepthInput:
    """Calls `handle` exactly once for each colour frame.

    A frame waits for its depth only while the two streams run in step. Otherwise it takes the
    depth that arrived last, whatever clock stamped it.
    """

    def __init__(self, handle: Callable[[Image, CameraInfo | None, Depth | None], None]) -> None:
        self._handle = handle
        self._depth: Depth | None = None
        self._waiting: tuple[Image, CameraInfo | None] | None = None
        self._colour_stamp = self._depth_arrival = 0

    def on_depth(self, image: Image, info: CameraInfo | None) -> None:
        self._depth, self._depth_arrival = (image, info) if info else None, self._colour_stamp
        self._release()

    def on_colour(self, image: Image, info: CameraInfo | None) -> None:
        self._release()
        on_its_way = self._has_depth_of(self._colour_stamp)
        self._waiting, self._colour_stamp = (image, info), image.header.stamp
        if not on_its_way:
            self._release()

    def _has_depth_of(self, stamp: int) -> bool:
        return self._depth is not None and abs(self._depth[0].header.stamp - stamp) < _SAME_INSTANT

    def _release(self) -> None:
        if self._waiting:
            frame, self._waiting = self._waiting, None
            recent = abs(self._colour_stamp - self._depth_arrival) < _USABLE_FOR
            self._handle(
                *frame, self._depth if recent or self._has_depth_of(self._colour_stamp) else None
            )
