"""The screen rig's source of gaze."""

import base64
import math
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.devices import lsl_tracker
from gazegraph.devices.tobii import CalibratingTracker, Eye, Sample, Tracker
from gazegraph.devices.tobii_calibration import TrackerCalibration
from gazegraph.devices.tobii_clock import ClockMap
from gazegraph.devices.tobii_file import FileTracker
from gazegraph.devices.tobii_gaze import Binocular
from gazegraph.devices.tobii_packages import ATTRIBUTION, real_tracker
from gazegraph.errors import DeviceError, InputError
from gazegraph.files.storage import Document, check_format, refusing_damage, stamp_format
from gazegraph.geometry.screen import ScreenGeometry, read_screen
from gazegraph.graph import topics
from gazegraph.graph.driver import Driver
from gazegraph.graph.health import Level
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.point_calibrated import PointCalibratedStage
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.recalibration import Anchor
from gazegraph.messages.services import Empty, Outcome, PointRequest
from gazegraph.messages.study import Marker, MarkerKind, Terms
from gazegraph.recordings.gaze_samples import EYES, GazeOptions
from gazegraph.sim.settings import SimulatedSource
from gazegraph.sim.tobii import SimulatedTracker

FORMAT = "tracker-calibration", 1
PATIENCE_SECONDS = 3.0
"""Silence is reported sooner, but a tracker may take this long to wake."""
_TAKING_EFFECT = SECOND // 8


@dataclass(frozen=True)
class TobiiDriverParameters(Parameters):
    source: str = parameter(
        "",
        "An address such as tet-tcp://172.28.195.1; a serial number, or auto for the only "
        "tracker (both search USB and the network); a gaze file; lsl:NAME; sim, or sim:FILE",
    )
    rate: float = parameter(
        0.0,
        "Samples a second. 0 keeps the tracker's; a file needs it only without timestamps",
        minimum=0,
        maximum=2400,
    )
    legacy: bool = parameter(False, "Use Tobii's SDK 1, which the TX300 and older models need")
    screen_file: str = parameter(
        "", "The screen of a file or the simulator; for a tracker, its resolution and distance"
    )
    eye: str = parameter("both", "Whose gaze to take", choices=EYES)
    error95_deg: float = parameter(
        2.0, "The error radius stated on each sample, since trackers state none", minimum=0
    )
    network: str = parameter("local", "The graph's network:=, which for LSL must allow others")


class TobiiDriver(
    Driver[TobiiDriverParameters], PointCalibratedStage[TobiiDriverParameters, None, str]
):
    """Publishes the gaze of a Tobii, a simulated tracker or a file, and calibrates the tracker."""

    parameters_type = TobiiDriverParameters
    shares_results = True
    kept = topics.TRACKER
    error_caveat = " at those same points; validate on others"

    def __init__(self, parameters: TobiiDriverParameters) -> None:
        super().__init__(parameters)
        self._gaze, self._screen = self.advertise(topics.GAZE_RAW), self.advertise(topics.SCREEN)
        self._terms = self.advertise(topics.TERMS)
        self._truth, self._anchors = self.advertise(topics.TRUTH), self.advertise(topics.ANCHORS)
        self.subscribe(topics.MARKERS, self._on_marker)
        self.tracker: Tracker | None = None
        self._procedure = TrackerCalibration(self.drop_points)
        self._binocular: Binocular | None = None

    @property
    def device_name(self) -> str:
        return f"tracker {self.parameters.source}".strip()

    def connect(self) -> None:
        self.tracker = tracker = self.tracker or self._new_tracker()
        tracker.open()
        self._clock = ClockMap(tracker.clock, self.now)
        self.health.values["model"] = tracker.model
        if isinstance(tracker, CalibratingTracker):
            self._procedure.attach(tracker)
            self._report_inheritance()

    def poll(self) -> None:
        assert self.tracker is not None
        tracker, deadline = self.tracker, time.monotonic() + PATIENCE_SECONDS
        while not (samples := tracker.read()):
            if self.stopping.is_set() or isinstance(tracker, FileTracker):
                break
            if time.monotonic() > deadline:
                raise DeviceError("it is silent; check its cable")
        self._publish(tracker, samples)
        self._procedure.expire()
        if tracker.overflows:
            self.health.report("overflow", "the SDK dropped samples; lower the rate", Level.WARN)
        if isinstance(tracker, FileTracker) and tracker.finished:
            self.health.report("end", f"{self.parameters.source} has ended", Level.WARN)

    def disconnect(self) -> None:
        self._procedure.attach(None)
        if self.tracker:
            self.tracker.close()

    def _new_tracker(self) -> Tracker:
        given = self.parameters
        source, path = given.source.strip(), Path(given.source).expanduser()
        screen = read_screen(Path(given.screen_file).expanduser()) if given.screen_file else None
        if not source:
            raise InputError("set source to an address, a serial number, auto, a gaze file or sim")
        if simulated := SimulatedSource.of(source):
            return SimulatedTracker.of(simulated, screen, given.rate)
        if source.startswith(lsl_tracker.PREFIX):
            return lsl_tracker.LslTracker(source, screen, given.network)
        if "://" not in source and ("." in source or "/" in source or path.exists()):
            return FileTracker(path, GazeOptions(screen=screen, rate_hz=given.rate or None))
        tracker = real_tracker(source, given.rate, screen, given.legacy)
        self._terms.publish(Terms(Header(self.now()), ATTRIBUTION, needs_consent=True))
        return tracker

    def _publish(self, tracker: Tracker, samples: list[Sample]) -> None:
        binocular = self._binocular
        if binocular is None or binocular.screen is not tracker.screen:
            error95 = math.radians(self.parameters.error95_deg)
            self._binocular = binocular = Binocular(tracker.screen, error95, self.parameters.eye)
            self._screen.publish(tracker.screen.to_message(self.now()))
        gazes = [binocular.gaze(self._clock.stamp(at), left, right) for at, left, right in samples]
        # Sent back to back, they wake a reader once instead of once each.
        for gaze in gazes:
            self._gaze.publish(gaze)
            self.last_stamp = gaze.header.stamp
        if isinstance(tracker, SimulatedTracker):
            self._publish_simulation(tracker, [gaze.header for gaze in gazes])

    def _publish_simulation(self, tracker: SimulatedTracker, headers: list[Header]) -> None:
        eyes = [tracker.truths.popleft() for _ in headers]
        if self._truth.is_watched():
            for truth in list(map(partial(_truth, tracker.screen), headers, eyes)):
                self._truth.publish(truth)
        offset = self._clock.offset
        while tracker.anchors and tracker.anchors[0][1] + offset <= self.last_stamp:
            start, end, x, y = tracker.anchors.popleft()
            self._anchors.publish(Anchor(Header(self.now()), start + offset, end + offset, x, y))

    def _on_marker(self, marker: Marker) -> None:
        if marker.kind == MarkerKind.TRIAL_START:
            self._procedure.expire(trial_starts=True)
        if isinstance(self.tracker, SimulatedTracker):
            spot = marker.screen_x, marker.screen_y
            if marker.kind == MarkerKind.STIMULUS_OFF:
                self.tracker.show(None)
            elif marker.kind == MarkerKind.STIMULUS_ON and 0 < math.hypot(*spot) < 2:
                self.tracker.show(spot)

    def samples_of(self, request: PointRequest) -> list[None]:
        """The tracker takes its own, so the target must be on show now."""
        return []

    def look(self, request: PointRequest, samples: list[None]) -> str:
        self._procedure.add(request.id, (request.screen_x, request.screen_y))
        return request.id

    def fit(self, looks: list[str]) -> tuple[Floats, Mask]:
        errors = self._procedure.solve(looks)
        self._report_inheritance()
        return errors, np.isfinite(errors)

    def _cancel(self, request: Empty) -> Outcome:
        self._procedure.finish()
        return super()._cancel(request)

    def last_old_stamp(self, reason: str) -> int:
        """Samples that the tracker has yet to hand over were made under the old calibration."""
        return self.last_stamp if reason == "start" else self.now() + _TAKING_EFFECT

    def calibration(self) -> Document | None:
        model, data = self._procedure.model, base64.b64encode(self._procedure.data).decode()
        return stamp_format(*FORMAT, {"model": model, "data": data}) if data else None

    def adopt(self, document: Document | None, source: object) -> None:
        model, data = "", b""
        if document is not None:
            check_format(document, *FORMAT, source)
            with refusing_damage(source):
                model, data = document["model"], base64.b64decode(document["data"], validate=True)
        self._procedure.adopt(model, data)
        self._binocular = None
        self._report_inheritance()

    def _report_inheritance(self) -> None:
        warning = "the tracker still holds the last person's calibration; calibrate"
        self.health.update("inherited", warning if self._procedure.inherited else "")


def _truth(screen: ScreenGeometry, header: Header, eye: Eye | None) -> Gaze:
    if not eye:
        return Gaze(header, Status.BLINK)
    ray = screen.ray(eye.x, eye.y, eye.origin)
    return Gaze(header, Status.VALID, eye.origin, ray, 0.0, eye.x, eye.y)
