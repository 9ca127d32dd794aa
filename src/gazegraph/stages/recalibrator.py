"""The node that corrects a screen tracker's gaze while it learns the distortion."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, parse_yaml, read_yaml
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.graph.calibrated import CalibratedStage
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.messages import services
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.gaze import Gaze, Screen
from gazegraph.messages.recalibration import Anchor, Recalibration, Saccade
from gazegraph.messages.services import Outcome, Switch
from gazegraph.messages.study import Calibration, Marker, MarkerKind
from gazegraph.recalibration.evidence import HEAD_TOLERANCE, Claim
from gazegraph.recalibration.live import (
    HEAD_MOVED,
    KEPT_SECONDS,
    TICK_SECONDS,
    LiveRecalibration,
    Method,
)
from gazegraph.recalibration.rewarp import rewarp
from gazegraph.recalibration.selection import read_forest
from gazegraph.saccades.events import Event
from gazegraph.saccades.warps import IDENTITY, parse_warp

_TICK = round(TICK_SECONDS * SECOND)
_STEP_INTERVAL = SECOND // 500
_MOST_STEPS_AT_ONCE = 20
_UNREPORTED = Recalibration(Header(), False, False, "", 0, 0)
_LOST = (math.nan,) * 5


@dataclass(frozen=True)
class RecalibratorParameters(Parameters):
    method: str = parameter(
        "default",
        "default corrects only when that is a safe bet; paper is SacCalib as published, with no "
        "such check; none learns nothing",
        choices=("default", "paper", "none"),
    )
    warp: str = parameter("", "warp file to start from; a new session drops it")
    forest: str = parameter("", "for method paper: a file from `gazegraph saccalib train`")
    head_tolerance: float = parameter(
        HEAD_TOLERANCE, "head movement after which all evidence is forgotten", minimum=0.001
    )


class Recalibrator(CalibratedStage[RecalibratorParameters]):
    """Corrects gaze on a screen with a warp that it learns from saccades and anchors."""

    parameters_type = RecalibratorParameters
    shares_results = True
    kept = topics.WARP

    def __init__(self, parameters: RecalibratorParameters) -> None:
        super().__init__(parameters)
        forest = Path(parameters.forest).expanduser() if parameters.forest else None
        self._method = Method(
            read_forest(forest) if parameters.method == "paper" else None,
            parameters.head_tolerance,
            learns=parameters.method != "none",
        )
        self._screen: ScreenGeometry | None = None
        self._frozen = self._started = False
        self._sources: dict[str, str] = {}
        self._state = _UNREPORTED
        path = Path(parameters.warp).expanduser()
        self.adopt(read_yaml(path) if parameters.warp else None, path)

        self._gaze = self.advertise(topics.GAZE)
        self._saccades = self.advertise(topics.SACCADES)
        self._states = self.advertise(topics.RECALIBRATION)
        self.subscribe(topics.GAZE_RAW, self._on_gaze, required=True)
        self.subscribe(topics.SCREEN, self._on_screen)
        self.subscribe(topics.ANCHORS, self._on_anchor)
        self.subscribe(topics.MARKERS, self._on_marker)
        for topic in (topics.MAPPING, topics.TRACKER):
            self.subscribe(topic, partial(self._on_source_calibration, topic.name))
        self.serve("freeze", services.SET_BOOL, self._freeze)

    def calibration(self) -> Document | None:
        if self._frozen:
            return (self._warp or IDENTITY).to_document() | {"frozen": True}
        return self._warp.to_document() if self._warp else None

    def adopt(self, document: Document | None, source: object) -> None:
        warp = None if document is None else parse_warp(document, source)
        self._warp = None if warp and warp.to_document() == IDENTITY.to_document() else warp
        self._start_learning()

    def forget_person(self) -> None:
        self._frozen, self._state = False, _UNREPORTED
        super().forget_person()

    def announce(self, reason: str) -> None:
        super().announce(reason)
        self._report()

    def start(self) -> None:
        self._started = True
        super().start()

    def restore(self, message: Calibration) -> None:
        document = parse_yaml(message.document, self.kept.name) if message.document else {}
        if self._started and message.reason == "freeze":
            self._freeze(Switch(bool(document.get("frozen"))))
        else:
            super().restore(message)
            self._frozen = bool(document.get("frozen"))

    def _start_learning(self) -> None:
        """Drop all evidence, and go on from the warp in force."""
        self._live = self._screen and LiveRecalibration(self._screen, self._method, self._warp)
        self._samples: list[float] = []
        self._epoch: int | None = None
        self._ticked = self._stepped = 0

    def _on_gaze(self, raw: Gaze) -> None:
        x, y, stamp = raw.screen_x, raw.screen_y, raw.header.stamp
        seen = raw.status == Status.VALID and abs(x) + abs(y) < 1000
        if seen and self._warp and self._screen:
            self._gaze.publish(rewarp(raw, self._warp, self._screen))
        elif raw.status == Status.VALID and not math.isfinite(sum(raw.direction)):
            self._gaze.publish(Gaze(raw.header, Status.LOST))
        else:
            self._gaze.publish(raw)
        self._learn(stamp, (x, y, *raw.origin) if seen else _LOST)

    def _learn(self, stamp: int, sample: tuple[float, ...]) -> None:
        """Keep a sample's point and origin, and do the work that has fallen due by its stamp."""
        if self._epoch is not None and stamp <= self.last_stamp:
            if stamp > self.last_stamp - _TICK:
                return
            self._start_learning()
        self.last_stamp = stamp
        if not self._live:
            return
        if self._epoch is None:
            self._epoch = self._ticked = self._stepped = stamp
        self._samples += (stamp - self._epoch) / SECOND, *sample
        if stamp - self._ticked >= _TICK:
            self._tick(self._live, self._epoch)
        elif stamp - self._stepped >= _STEP_INTERVAL:
            steps = (stamp - self._stepped) // _STEP_INTERVAL
            self._stepped += steps * _STEP_INTERVAL
            for _ in range(min(steps, _MOST_STEPS_AT_ONCE)):
                self._live.step()

    def _tick(self, live: LiveRecalibration, epoch: int) -> None:
        table = np.array(self._samples, float).reshape(-1, 6)
        self._samples, self._ticked = [], self.last_stamp
        for saccade in live.tick(table[:, 0], table[:, 1:3], table[:, 3:]):
            self._saccades.publish(_saccade_message(saccade, live.screen, epoch))
        if not self._frozen and live.fit.warp is not self._warp:
            self._warp = live.fit.warp
            self.announce("head" if live.fit is HEAD_MOVED else "fit")
        self._report()

    def _report(self) -> None:
        """Publish the state if it has changed."""
        live = self._live
        reason = live.fit.reason if live else "waiting for the screen's geometry"
        if self._frozen and live and live.fit.warp is not self._warp:
            reason = f"a change waits for the thaw: {reason}"
        counts = (live.learner.saccades, live.learner.anchors) if live else (0, 0)
        state = Recalibration(
            self._state.header, bool(live and self._warp), self._frozen, reason, *counts
        )
        if state != self._state:
            state.header = Header(self.last_stamp)
            self._state = state
            self._states.publish(state)
            self.health.values.update(applied=state.applied, frozen=state.frozen, reason=reason)

    def _on_screen(self, message: Screen) -> None:
        known, screen = self._screen, ScreenGeometry.from_message(message)
        if screen == known:
            return
        if self._method.forest and min(screen.width_px, screen.height_px) <= 0:
            raise InputError(
                "method paper needs the screen's resolution; give it in the screen file"
            )
        self._screen = screen
        if known:
            self._forget("screen")
        else:
            self._start_learning()
            self._report()

    def _on_source_calibration(self, name: str, message: Calibration) -> None:
        known = self._sources.get(name, message.document)
        self._sources[name] = message.document
        if message.document != known:
            self._forget("mapping")

    def _forget(self, reason: str) -> None:
        self.adopt(None, reason)
        self.announce(reason)

    def _on_anchor(self, anchor: Anchor) -> None:
        if not anchor.is_near_screen:
            raise InputError("screen_x and screen_y must run from 0 to 1, not in pixels")
        if not self._live or self._epoch is None:
            return
        if anchor.start > anchor.end or abs(anchor.end - self.last_stamp) > KEPT_SECONDS * SECOND:
            raise InputError(
                f"start and end must be in order, on the clock of the gaze's stamps, and at most "
                f"{KEPT_SECONDS:g} s old"
            )
        stamps = anchor.start, anchor.end, min(anchor.header.stamp, self.last_stamp + _TICK)
        start, end, said = ((stamp - self._epoch) / SECOND for stamp in stamps)
        self._live.add_claim(Claim(start, end, anchor.screen_x, anchor.screen_y), said)

    def _on_marker(self, marker: Marker) -> None:
        if marker.kind == MarkerKind.STIMULUS_OFF and self._live and self._epoch is not None:
            self._live.vanishings.append((marker.header.stamp - self._epoch) / SECOND)

    def _freeze(self, request: Switch) -> Outcome:
        """Hold the warp in force (true) while learning goes on, or let it change again (false)."""
        self._frozen = request.data
        if not self._frozen and self._live:
            self._warp = self._live.fit.warp
        self.announce("freeze")
        return Outcome(message="frozen" if self._frozen else "thawed")


def _saccade_message(saccade: Event, screen: ScreenGeometry, epoch: int) -> Saccade:
    start, end = (epoch + round(time * SECOND) for time in saccade.times[[0, -1]].tolist())
    (x0, y0), (x1, y1) = screen.from_degrees(saccade.degrees[[0, -1]]).tolist()
    amplitude, peak = math.radians(saccade.amplitude), math.radians(saccade.peak_speed)
    return Saccade(Header(start, screen.frame_id), end, x0, y0, x1, y1, amplitude, peak)
