"""Any maker's gaze stream on Lab Streaming Layer, as a screen tracker."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qsl
from xml.etree import ElementTree

from gazegraph.devices.lsl import load_lsl, nanoseconds
from gazegraph.devices.tobii import POLL_SECONDS, Eye, Sample, Tracker
from gazegraph.errors import DeviceError, InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import UNKNOWN

PREFIX = "lsl:"
_SEARCH_SECONDS, _CONNECT_SECONDS = 1.0, 3.0
_OPTIONS = "x", "y", "unit"
_METRES = {"mm": 1e-3, "millimeters": 1e-3, "millimetres": 1e-3, "m": 1.0, "meters": 1.0}
_EXAMPLE = "source:='lsl:NAME?x=LABEL&y=LABEL&unit=pixels'"


class Channel(NamedTuple):
    """One channel's entry in XDF's gaze metadata."""

    label: str
    eye: str
    type: str
    unit: str


@dataclass(frozen=True)
class EyeChannels:
    """Where one eye's values stand in a sample, and what turns them into ours."""

    x: int
    y: int
    full_scale: tuple[float, float]
    confidence: int | None = None
    pupil: int | None = None
    pupil_metres: float = math.nan

    def read(self, row: Sequence[float]) -> Eye | None:
        x, y = row[self.x] / self.full_scale[0], row[self.y] / self.full_scale[1]
        # Makers mark a lost eye by NaN, by the exact corner, or by no confidence.
        if math.isnan(x + y) or x == y == 0:
            return None
        if self.confidence is not None and not row[self.confidence] > 0:
            return None
        pupil = math.nan if self.pupil is None else row[self.pupil] * self.pupil_metres
        return Eye(x, y, UNKNOWN, pupil)


class LslTracker(Tracker):
    """Reads ``lsl:NAME``, or with ``lsl:`` the only gaze stream that is not gazegraph's own."""

    def __init__(self, source: str, screen: ScreenGeometry | None, network: str) -> None:
        self._lsl = load_lsl(network)
        if screen is None:
            raise InputError("an LSL stream does not describe the screen; give screen_file:=FILE")
        self.screen = screen
        self._name, _, query = source.removeprefix(PREFIX).partition("?")
        self._options = dict(parse_qsl(query, keep_blank_values=True))
        for name in self._options.keys() - _OPTIONS:
            raise InputError(f"there is no option {name!r}; write {_EXAMPLE}")
        self._inlet: Any = None
        self._last = 0

    def open(self) -> None:
        lsl, stream = self._lsl, self._find()
        self.model = f"LSL stream {stream.name()}"
        inlet = lsl.StreamInlet(stream, recover=False, processing_flags=lsl.proc_clocksync)
        try:
            channels = _channels(inlet.info(_CONNECT_SECONDS).as_xml())
            self._eyes = eye_channels(channels, self._options, self.screen)
            inlet.time_correction(_CONNECT_SECONDS)  # the first takes most of a second
            inlet.open_stream(_CONNECT_SECONDS)
        except RuntimeError as error:
            raise DeviceError(f"the stream does not answer ({error}); check firewalls") from None
        self._inlet = inlet

    def read(self) -> list[Sample]:
        time.sleep(POLL_SECONDS)
        try:
            rows, times = self._inlet.pull_chunk()
        except RuntimeError:
            raise DeviceError("the stream has ended; start its program again") from None
        samples = []
        for row, seconds in zip(rows, times, strict=True):
            # A new estimate of the sender's clock may step back by microseconds.
            self._last = max(nanoseconds(seconds), self._last + 1)
            left, right = (eye.read(row) if eye else None for eye in self._eyes)
            samples.append(Sample(self._last, left, right))
        return samples

    def close(self) -> None:
        self._inlet = None

    def clock(self) -> int:
        return nanoseconds(self._lsl.local_clock())

    def _find(self) -> Any:
        streams = self._lsl.resolve_streams(_SEARCH_SECONDS)
        numeric = [s for s in streams if s.channel_format() != self._lsl.cf_string]
        others = [s for s in numeric if not s.source_id().startswith("gazegraph")]
        if self._name:
            found = [stream for stream in numeric if stream.name() == self._name]
        else:
            found = [stream for stream in others if stream.type().lower() == "gaze"]
        if len(found) == 1:
            return found[0]
        seen = ", ".join(sorted(f"{s.name()} on {s.hostname()}" for s in found or others))
        if found:  # The wrong one would be another participant's gaze.
            raise DeviceError(f"several streams fit ({seen}); give one a name of its own")
        raise DeviceError(f"no such stream is on the network; found: {seen or 'none'}")


def _channels(description: str) -> list[Channel]:
    root = ElementTree.fromstring(description)
    entries = root.findall("desc/channels/channel")[: int(root.findtext("channel_count", "0"))]
    found = [Channel(*(e.findtext(tag, "").strip() for tag in Channel._fields)) for e in entries]
    unnamed = range(len(found), int(root.findtext("channel_count", "0")))
    return found + [Channel(str(number), "", "", "") for number in unnamed]


def eye_channels(
    channels: Sequence[Channel], options: dict[str, str], screen: ScreenGeometry
) -> tuple[EyeChannels | None, EyeChannels | None]:
    """Return the left and the right eye's channels. One point of gaze stands for both eyes."""
    labels = [channel.label for channel in channels]
    if "x" in options or "y" in options:
        if not all(options.get(axis) in labels for axis in "xy"):
            raise InputError(f"x and y must both be among its channels: {', '.join(labels)}")
        x, y = (labels.index(options[axis]) for axis in "xy")
        both = EyeChannels(x, y, _full_scale(options.get("unit", channels[x].unit), screen))
        return both, both

    def of(*eyes: str) -> EyeChannels | None:
        own = [(n, c) for n, c in enumerate(channels) if c.eye.lower() in eyes]
        first = {channel.type.lower(): number for number, channel in reversed(own)}
        if not {"screenx", "screeny"} <= first.keys():
            return None
        x, pupil = first["screenx"], first.get("diameter")
        scale = _full_scale(options.get("unit", channels[x].unit), screen)
        metres = math.nan if pupil is None else _METRES.get(channels[pupil].unit.lower(), math.nan)
        return EyeChannels(x, first["screeny"], scale, first.get("confidence"), pupil, metres)

    left, right = of("left"), of("right")
    if left or right:
        return left, right
    if combined := of("both", ""):
        return combined, combined
    raise InputError(
        f"none of its channels ({', '.join(labels)}) has the type ScreenX; write {_EXAMPLE}"
    )


def _full_scale(unit: str, screen: ScreenGeometry) -> tuple[float, float]:
    if unit.lower() in ("normalized", "normalised"):
        return 1.0, 1.0
    if unit.lower() in ("pixels", "pixel", "px"):
        width, height = screen.size_px.tolist()
        return width, height
    raise InputError(f"the unit of its gaze is {unit!r}; add ?unit=pixels or ?unit=normalized")
