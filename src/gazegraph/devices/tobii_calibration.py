"""Taking a tracker through its own calibration, and keeping the result across reconnections."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from gazegraph.arrays import Floats, angle_between
from gazegraph.devices.tobii import CalibratingTracker, Spot
from gazegraph.errors import DeviceError, InputError

REDO_SECONDS, ABANDONED_SECONDS = 60.0, 600.0
"""How long points are kept after solving, so that one can be redone, and after adding one."""


class TrackerCalibration:
    """The services' thread and the device's may both call it.

    `on_dropped` is called when the tracker no longer holds the points that were added.
    """

    def __init__(self, on_dropped: Callable[[], None]) -> None:
        self._on_dropped = on_dropped
        self.model, self.data = "", b""
        """The calibration made or loaded here."""
        self._tracker: CalibratingTracker | None = None
        self._original: bytes | None = None
        self._spots: dict[str, Spot] = {}
        self._changed = self._solved = False
        self._expiry = math.inf
        self._lock = threading.RLock()

    def attach(self, tracker: CalibratingTracker | None) -> None:
        """Note a connection or its end. A tracker that lost power gets its calibration again."""
        with self._lock:
            self._tracker = tracker
            self._drop_spots()
            self.adopt(self.model, self.data)

    def adopt(self, model: str, data: bytes) -> None:
        """Apply a calibration; with none, put back the one that the tracker came with."""
        with self._lock:
            if data and (tracker := self._tracker):
                if model != tracker.model:
                    raise InputError(f"that calibration is for a {model}, not a {tracker.model}")
                self.finish()
                self._keep_original(tracker, data)
                tracker.apply_calibration(data)
                self._changed = True
            elif self._tracker:
                with suppress(DeviceError):  # forgetting must not fail; `inherited` then tells
                    self.finish()
                    if self._original:
                        self._tracker.apply_calibration(self._original)
                        self._original, self._changed = None, False
            self.model, self.data = model, data

    @property
    def inherited(self) -> bool:
        """Whether the tracker still holds a calibration that ought to be forgotten."""
        return self._changed and not self.data

    def add(self, name: str, spot: Spot) -> None:
        with self._lock:
            tracker = self._connected()
            if not all(0 <= share <= 1 for share in spot) or not any(spot):
                raise InputError("give the point as screen_x and screen_y, from 0 to 1")
            self._keep_original(tracker, self.data)
            tracker.set_calibrating(True)
            self._expiry, self._solved = time.monotonic() + ABANDONED_SECONDS, False
            if name in self._spots:
                tracker.discard(self._spots.pop(name))
            if not tracker.collect(spot):
                raise InputError("the tracker saw no eyes at that point; redo it")
            self._spots[name] = spot

    def solve(self, names: Sequence[str]) -> Floats:
        """Return the residual at each named point in radians; NaN where it was not used."""
        with self._lock:
            tracker = self._connected()
            if len(self._spots) < 2:
                raise InputError("add at least two points first; five or nine are usual")
            used = {spot: gaze for spot, gaze in tracker.compute().items() if len(gaze)}
            if not used:
                raise DeviceError("the tracker could not compute a calibration; redo the points")
            self._changed = self._solved = True
            self._expiry = time.monotonic() + REDO_SECONDS
            self.model, self.data = tracker.model, tracker.export_calibration()
            errors = dict.fromkeys(names, math.nan)
            for name, spot in self._spots.items():
                # The tracker hands the spots back in single precision.
                for gaze in (gaze for seen, gaze in used.items() if math.dist(seen, spot) < 1e-4):
                    rays = tracker.screen.rays(np.array([spot, np.mean(gaze, axis=0)]))
                    errors[name] = float(angle_between(*rays))
        return np.array([errors[name] for name in names])

    def expire(self, *, trial_starts: bool = False) -> None:
        """Leave calibration mode, in which some trackers run slower, once it is not needed."""
        if (trial_starts and self._solved) or time.monotonic() > self._expiry:
            self.finish()

    def finish(self) -> None:
        """Leave calibration mode, which drops the points."""
        with self._lock:
            self._drop_spots()
            if self._tracker:
                self._tracker.set_calibrating(False)

    def _drop_spots(self) -> None:
        held, self._spots, self._expiry, self._solved = self._spots, {}, math.inf, False
        if held:
            self._on_dropped()

    def _connected(self) -> CalibratingTracker:
        if self._tracker is None:
            raise DeviceError("no tracker that can be calibrated is connected")
        return self._tracker

    def _keep_original(self, tracker: CalibratingTracker, ours: bytes) -> None:
        if self._original is None:
            held = tracker.export_calibration()
            self._original = b"" if held == ours else held  # equal after this node's restart
