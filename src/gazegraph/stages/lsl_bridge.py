"""The ``lsl_bridge`` node."""

import socket
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gazegraph.devices import lsl_streams
from gazegraph.devices.lsl import load_lsl, nanoseconds
from gazegraph.devices.tobii_clock import ClockMap
from gazegraph.graph import topics
from gazegraph.graph.driver import Driver
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.messages.base import SECOND
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Marker

_POLL_SECONDS = 0.01
_CONNECT_SECONDS = 1.0
_REMEMBERED_MARKERS = 4096


@dataclass(frozen=True)
class LslBridgeParameters(Parameters):
    name: str = parameter("gazegraph", "The streams are called this, then Gaze, Events or Markers")
    markers_from: str = parameter(
        "", "The name of the marker stream to record; empty records every stream of type Markers"
    )
    network: str = parameter("local", "The graph's network:=, which must allow other computers")


class LslBridge(Driver[LslBridgeParameters]):
    """Publishes gaze, looks, saccades and markers on Lab Streaming Layer, and takes its markers.

    Each sample bears the moment of its capture, on LSL's clock.
    """

    parameters_type = LslBridgeParameters
    shares_results = True
    device_name = "Lab Streaming Layer"

    def __init__(self, parameters: LslBridgeParameters) -> None:
        super().__init__(parameters)
        self._markers = self.advertise(topics.MARKERS)
        self._taken: deque[tuple[int, str]] = deque(maxlen=_REMEMBERED_MARKERS)
        self._senders: dict[str, Any] = {}
        self._streams: dict[str, Any] = {}
        self.subscribe(topics.GAZE, self._on_gaze, required=True)
        self.subscribe(topics.MARKERS, self._on_marker)
        self.subscribe(topics.LOOKS, lambda look: self._tell(*lsl_streams.look_event(look)))
        self.subscribe(topics.SACCADES, lambda s: self._tell(*lsl_streams.saccade_event(s)))

    def start(self) -> None:
        self._lsl = lsl = load_lsl(self.parameters.network)
        self._clock = ClockMap(lambda: nanoseconds(lsl.local_clock()), self.now)
        name = " ".join(filter(None, [self.parameters.name, self.namespace.strip("/")]))
        for kind in ("Gaze", "Events", "Markers"):
            count, form = 1, lsl.cf_string
            if kind == "Gaze":
                count, form = len(lsl_streams.GAZE_CHANNELS), lsl.cf_float32
            # With an id, a recorder finds the stream again after a restart. With a nominal rate,
            # XDF's readers would replace the true times by evenly spaced ones.
            identity = f"gazegraph {socket.gethostname()} {name} {kind}"
            content = "Gaze" if kind == "Gaze" else "Markers"
            info = lsl.StreamInfo(f"{name} {kind}", content, count, 0, form, identity)
            if kind == "Gaze":
                lsl_streams.describe_gaze(info.desc())
            self._streams[kind] = lsl.StreamOutlet(info)

    def stop(self) -> None:
        self._streams.clear()

    def connect(self) -> None:
        self._resolver = self._lsl.ContinuousResolver()

    def poll(self) -> None:
        self.stopping.wait(_POLL_SECONDS)
        self._clock.stamp(nanoseconds(self._lsl.local_clock()))  # which follows a clock that steps
        self._connect_sender()
        for identity, inlet in list(self._senders.items()):
            try:
                rows, times = inlet.pull_chunk()
            except RuntimeError:
                del self._senders[identity]
                continue
            for row, seconds in zip(rows, times, strict=True):
                text = " ".join(f"{v:.15g}" if isinstance(v, float) else str(v) for v in row)
                marker = lsl_streams.parse_marker(text, nanoseconds(seconds) + self._clock.offset)
                self._taken.append((marker.header.stamp, marker.label))
                self._markers.publish(marker)
        self.health.values["marker streams"] = len(self._senders)

    def disconnect(self) -> None:
        self._resolver = None
        self._senders.clear()

    def _connect_sender(self) -> None:
        """Takes one at a time, since learning its clock takes most of a second."""
        lsl, wanted = self._lsl, self.parameters.markers_from
        for stream in self._resolver.results():
            identity = stream.source_id() or stream.uid()
            fits = stream.name() == wanted if wanted else stream.type().lower() == "markers"
            if fits and identity not in self._senders and not identity.startswith("gazegraph"):
                inlet = lsl.StreamInlet(stream, processing_flags=lsl.proc_clocksync)
                with suppress(RuntimeError):  # It has gone, or is slow and is tried again.
                    inlet.time_correction(_CONNECT_SECONDS)
                    inlet.open_stream(_CONNECT_SECONDS)
                    self._senders[identity] = inlet
                return

    def _on_gaze(self, gaze: Gaze) -> None:
        self._push("Gaze", lsl_streams.gaze_sample(gaze), gaze.header.stamp)

    def _on_marker(self, marker: Marker) -> None:
        # What came from LSL is there already.
        if (marker.header.stamp, marker.label) not in list(self._taken):
            self._push("Markers", [lsl_streams.marker_text(marker)], marker.header.stamp)

    def _tell(self, event: str, stamp: int) -> None:
        self._push("Events", [event], stamp)

    def _push(self, kind: str, sample: list[Any], stamp: int) -> None:
        if stream := self._streams.get(kind):
            stream.push_sample(sample, (stamp - self._clock.offset) / SECOND)
