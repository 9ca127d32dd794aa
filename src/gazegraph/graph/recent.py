"""The recent samples of a stage, from which ``add_point`` takes those of one look."""

from collections import deque
from typing import Generic, TypeVar

from gazegraph.errors import InputError
from gazegraph.messages.base import SECOND
from gazegraph.messages.services import PointRequest

T = TypeVar("T")

KEPT_SECONDS = 30
DEFAULT_LOOK = SECOND // 2


class RecentSamples(Generic[T]):
    """The last `KEPT_SECONDS` of samples, with None for an invalid one."""

    def __init__(self) -> None:
        self._samples: deque[tuple[int, T | None]] = deque()

    def add(self, stamp: int, sample: T | None) -> None:
        if self._samples and stamp < self._samples[-1][0]:
            self._samples.clear()
        self._samples.append((stamp, sample))
        while self._samples[0][0] < stamp - KEPT_SECONDS * SECOND:
            self._samples.popleft()

    def during(self, request: PointRequest) -> list[T]:
        """Return the valid samples of the request's look: by default the last half second."""
        newest = self._samples[-1][0] if self._samples else 0
        end = request.end or newest
        start = request.start or end - DEFAULT_LOOK
        if 0 < newest < start:
            raise InputError(lateness(newest, end))
        found = [s for stamp, s in self._samples if start <= stamp <= end and s is not None]
        if not found:
            raise InputError(
                f"no eye was tracked during that look, or it is over {KEPT_SECONDS} s ago; redo it"
            )
        return found


def lateness(newest: int, end: int) -> str:
    """Say that the samples of a look that ended at `end` have not come."""
    return (
        f"gaze is {(end - newest) / SECOND:.1f} s late or has stopped, which is no fault of the "
        "person's; see the nodes' health"
    )
