"""A simulated tracker in the place of Tobii's SDK."""

import bisect
import threading
import time
from collections import deque

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.devices.tobii import POLL_SECONDS, CalibratingTracker, Eye, Sample, Spot
from gazegraph.errors import DeviceError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import SECOND
from gazegraph.sim.settings import SimulatedSource
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Conditions, Viewer, cubic_terms

USUAL_RATE = 300.0
PUPIL = 0.0035
_BLOCK_SECONDS = 0.1
_NO_CORRECTION = np.zeros((10, 2))


class SimulatedTracker(CalibratingTracker):
    """Computes a tenth of a second ahead, and hands each sample over when its time has come."""

    model = "simulated tracker"

    @classmethod
    def of(
        cls, source: SimulatedSource, screen: ScreenGeometry | None, rate: float
    ) -> "SimulatedTracker":
        """Return the tracker that a source's settings describe."""
        given = source.settings()
        conditions = Conditions(
            distortion_deg=given.distortion_deg,
            head_move_seconds=given.head_move_seconds,
            anchor_share=given.anchor_share,
        )
        viewer = Viewer(screen or USUAL_SCREEN, conditions, given.seed)
        return cls(viewer, rate, source)

    def __init__(self, viewer: Viewer, rate: float, source: SimulatedSource) -> None:
        self.screen = viewer.screen
        self.truths: deque[Eye | None] = deque()
        """What the eyes really did, for each sample handed over; None while they are closed."""
        self.anchors: deque[tuple[int, int, float, float]] = deque()
        """What the simulated application will say of looks, once they have ended."""
        self._viewer, self._rate, self._source = viewer, rate or USUAL_RATE, source
        self._epoch: int | None = None
        self._count = 0
        self._waiting: list[Sample] = []
        self._correction = _NO_CORRECTION
        self._collected: dict[Spot, Floats] = {}
        self._lock = threading.Lock()

    def show(self, stimulus: Spot | None) -> None:
        """Make the person look at a point, or let them roam again."""
        with self._lock:
            self._viewer.scanpath.show(stimulus, self._count / self._rate)

    def open(self) -> None:
        self._source.plugged_in()
        if self._epoch is None:
            self._epoch = self.clock()
        self._count = max(self._count, int((self.clock() - self._epoch) / SECOND * self._rate))

    def read(self) -> list[Sample]:
        if not self._waiting:
            self._compute_block()
        time.sleep(max(POLL_SECONDS, self._seconds_to_next()))
        due = bisect.bisect_right(self._waiting, self.clock(), key=lambda sample: sample.time)
        samples, self._waiting = self._waiting[:due], self._waiting[due:]
        return samples

    def close(self) -> None:
        self._waiting, self._collected = [], {}
        self.truths.clear()
        self.anchors.clear()

    def _seconds_to_next(self) -> float:
        return (self._waiting[0].time - self.clock()) / SECOND if self._waiting else _BLOCK_SECONDS

    def _compute_block(self) -> None:
        fault, size = self._source.plugged_in().fault, max(1, round(_BLOCK_SECONDS * self._rate))
        with self._lock:
            seconds = (self._count + np.arange(size)) / self._rate
            measured = self._viewer.take(seconds)
            self._count += size
        if fault == "silent":
            return
        epoch = self._epoch or 0
        times = epoch + np.rint(seconds * SECOND).astype(np.int64)
        points = [self._corrected(eye) for eye in measured.points]
        if fault == "babbling":
            times = np.sort(np.random.default_rng(self._count).integers(-(2**62), 0, size))
        left, right = map(_eyes, points, measured.origins)
        self._waiting = list(map(Sample, times.tolist(), left, right))
        truth = np.where(measured.closed[:, None], np.nan, measured.truth)
        self.truths += _eyes(truth, measured.origins.mean(axis=0))
        for start, end, x, y in measured.anchors:
            self.anchors.append((epoch + round(start * SECOND), epoch + round(end * SECOND), x, y))

    def _corrected(self, points: Floats) -> Floats:
        return np.asarray(points + cubic_terms(points) @ self._correction)

    def set_calibrating(self, on: bool) -> None:
        if not on:
            self._collected = {}

    def collect(self, spot: Spot) -> bool:
        now = np.array([self._count / self._rate])
        self._collected[spot] = self._viewer.distorted(np.array([spot]), now)[0]
        return True

    def discard(self, spot: Spot) -> None:
        self._collected.pop(spot, None)

    def compute(self) -> dict[Spot, list[list[float]]]:
        """Fit an offset, a plane or a quadratic, as the number of points allows."""
        spots, seen = np.array(list(self._collected)), np.array(list(self._collected.values()))
        terms = 6 if len(spots) >= 9 else 3 if len(spots) >= 4 else 1
        correction = _NO_CORRECTION.copy()
        correction[:terms] = np.linalg.lstsq(cubic_terms(seen)[:, :terms], spots - seen, 1e-2)[0]
        self._correction = correction
        return dict(zip(self._collected, self._corrected(seen)[:, None].tolist(), strict=True))

    def export_calibration(self) -> bytes:
        return self._correction.astype("<f8").tobytes()

    def apply_calibration(self, data: bytes) -> None:
        if len(data) != _NO_CORRECTION.nbytes:
            raise DeviceError("the tracker refuses that calibration")
        self._correction = np.frombuffer(data, "<f8").reshape(_NO_CORRECTION.shape)


def _eyes(points: Floats, origins: Floats) -> list[Eye | None]:
    rows = np.column_stack([points, origins]).tolist()
    return [Eye(x, y, (a, b, c), PUPIL) if x == x else None for x, y, a, b, c in rows]
