"""A gaze file in a tracker's place, played once in real time."""

import math
import time
from pathlib import Path

import numpy as np

from gazegraph.devices.tobii import POLL_SECONDS, Eye, Sample, Tracker
from gazegraph.messages.base import SECOND, UNKNOWN
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions


class FileTracker(Tracker):
    """A file with one point of gaze gives it for both eyes."""

    model = "file"

    def __init__(self, path: Path, options: GazeOptions) -> None:
        self._path, self._options = path, options
        self.finished = False

    def open(self) -> None:
        recording = read_gaze_file(self._path, self._options)
        self.screen = recording.screen
        points = {eye: recording.to_points(gaze) for eye, gaze in recording.eyes.items()}
        self._points = [points.get(side, points.get("both")) for side in ("left", "right")]
        in_mm = recording.pupils if recording.pupil_unit == "mm" else {}
        self._pupils = [in_mm[side] / 1000 if side in in_mm else None for side in ("left", "right")]
        elapsed = np.diff(recording.times, prepend=recording.times[0]).clip(0).cumsum()
        self._times, self._next = self.clock() + np.rint(elapsed * SECOND).astype(np.int64), 0

    def read(self) -> list[Sample]:
        self.finished = self._next == len(self._times)
        time.sleep(0.1 if self.finished else POLL_SECONDS)
        due = slice(self._next, int(np.searchsorted(self._times, self.clock(), side="right")))
        self._next = due.stop
        return list(map(Sample, self._times[due].tolist(), self._eyes(0, due), self._eyes(1, due)))

    def close(self) -> None:
        """Nothing is held open."""

    def _eyes(self, side: int, due: slice) -> list[Eye | None]:
        points, pupils, count = self._points[side], self._pupils[side], due.stop - due.start
        if points is None:
            return [None] * count
        sizes = [math.nan] * count if pupils is None else pupils[due].tolist()
        return [
            Eye(x, y, UNKNOWN, d) for (x, y), d in zip(points[due].tolist(), sizes, strict=True)
        ]
