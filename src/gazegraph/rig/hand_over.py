"""Which of several narrow cameras answers."""

from collections.abc import Sequence

from gazegraph.messages.base import SECOND

_SILENT = SECOND // 8
_SAME_INSTANT = SECOND // 200
_WORTH_A_CHANGE = 1.5


class HandOver:
    """Gives the turn to the camera with the best view, without a gap or a doubled stamp."""

    def __init__(self, cameras: Sequence[str]) -> None:
        self.active = self._answering = cameras[0]
        self._answered = 0
        self._latest: dict[str, tuple[int, float]] = {}

    def answers(self, camera: str, stamp: int, merit: float) -> bool:
        """Return whether this frame, whose view has that `merit`, is the one to answer."""
        self._latest[camera] = stamp, merit
        live = {name: m for name, (seen, m) in self._latest.items() if abs(stamp - seen) < _SILENT}
        if self.active not in live:
            self.active = camera
        doubled = camera != self._answering and -_SILENT < stamp - self._answered < _SAME_INSTANT
        if camera != self.active or doubled:
            return False
        self._answering, self._answered = camera, stamp
        # Changing only after an answer means that no instant falls between two cameras.
        best = max(live, key=lambda name: live[name])
        if live[best] > merit + _WORTH_A_CHANGE:
            self.active = best
        return True
