"""From a tracker's clock to ROS time."""

from collections.abc import Callable

from gazegraph.errors import DeviceError
from gazegraph.messages.base import SECOND

_STEP = SECOND // 1000
_CHECK_EVERY = SECOND // 4


class ClockMap:
    """Holds one offset until either clock steps, so that stamps keep the tracker's even spacing."""

    def __init__(self, tracker_clock: Callable[[], int], ros_clock: Callable[[], int]) -> None:
        self._tracker_clock, self._ros_clock = tracker_clock, ros_clock
        _, self.offset, self._opened = min(self._compare() for _ in range(8))
        self._checked = self._opened

    def stamp(self, time: int) -> int:
        """Return the ROS time of a sample's capture, or refuse one that cannot be."""
        if time > self._checked + _CHECK_EVERY:
            doubt, offset, self._checked = self._compare()
            if abs(offset - self.offset) > _STEP + doubt:
                _, self.offset, _ = min(self._compare() for _ in range(8))
        if not self._opened - 2 * SECOND < time < self._checked + SECOND:
            raise DeviceError("it sends nonsense for timestamps; switch it off and on")
        return time + self.offset

    def _compare(self) -> tuple[int, int, int]:
        """Return how long one comparison took, the offset it gave, and the tracker's time."""
        before, ros_time, after = self._tracker_clock(), self._ros_clock(), self._tracker_clock()
        return after - before, ros_time - (before + after) // 2, after
