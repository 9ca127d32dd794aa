"""What the wide and the narrow camera's nodes share: sources, pace, calibration and health."""

from abc import abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TypeVar

from gazegraph.devices.camera import Capture, Source
from gazegraph.devices.camera_calibration import read_calibration
from gazegraph.devices.camera_device import Device, Mode, is_device
from gazegraph.devices.camera_files import LONGEST_GAP, RATES, Bookmark, open_files
from gazegraph.devices.camera_picture import Picture
from gazegraph.errors import InputError
from gazegraph.graph.driver import Driver
from gazegraph.graph.health import Level
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.messages.base import SECOND, Header
from gazegraph.messages.camera import CameraInfo

_INSPECTION = 2 * SECOND // 5
_MAX_LAG = SECOND // 5
_MAX_LEAD = SECOND // 100
_LONGEST_WAIT = SECOND // 2


@dataclass(frozen=True)
class CameraParameters(Parameters):
    """The parameters of both cameras."""

    source: str = parameter(
        "0",
        "A device's number or path, a video, a folder of images, one image, or a simulated "
        "scene: sim, sim_people or sim_infrared, with :FILE for its settings.",
    )
    calibration: str = parameter("", "The camera's calibration YAML. The simulator needs none.")
    rate: float = parameter(
        30.0, "Frames a second. A video keeps its own rate.", minimum=RATES[0], maximum=RATES[1]
    )
    exposure: float = parameter(0.0, "Exposure time; 0 keeps the camera's.", minimum=0, maximum=0.5)
    gain: float = parameter(
        -1.0,
        "Gain in the device's own units, or dB in the simulator; -1 keeps the camera's.",
        minimum=-1,
        maximum=65535,
    )
    width: int = parameter(0, "Pixels to ask of a device; 0 takes the calibration's.", minimum=0)
    height: int = parameter(0, "Pixels to ask of a device; 0 takes the calibration's.", minimum=0)
    pixel_format: str = parameter("", "A device's four-letter format, such as MJPG or GREY.")
    loop: bool = parameter(False, "Play a video or folder again and again.")
    rig_file: str = parameter("", "The rig file, which names the frames; empty for the default.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.source.strip():
            raise InputError("parameter source is empty; give a device, a video, images or sim")
        if len(self.pixel_format) > 4 or not self.pixel_format.isascii():
            raise InputError(f"parameter pixel_format has up to four letters: {self.pixel_format}")


P = TypeVar("P", bound=CameraParameters)


class CameraDriver(Driver[P]):
    """Reads a `Source` at its pace, and hands each frame with its camera info to `publish`."""

    _source: Source

    def __init__(self, parameters: P, name: str, frame_id: str) -> None:
        super().__init__(parameters)
        self.simulator: Source | None = None
        self._name, self.frame_id = name, frame_id
        self._opened = ExitStack()
        self.bookmark = Bookmark()
        self._calibration: CameraInfo | None = None
        self._tick = self._inspected = 0
        self._flaw = ""
        self._early: Capture | None = None

    @property
    def device_name(self) -> str:
        return f"{self._name} camera {self.parameters.source}"

    @abstractmethod
    def publish(self, capture: Capture, info: CameraInfo) -> None: ...

    def connect(self) -> None:
        given = self.parameters
        if self.simulator:
            self._source = self.simulator
            return
        if given.calibration:
            self._calibration = read_calibration(Path(given.calibration).expanduser())
        mode = replace(
            self.plain_mode(),
            pixel_format=given.pixel_format.upper(),
            exposure=given.exposure,
            gain=given.gain,
        )
        self._source = self.open(given.source, mode, self.bookmark)

    def plain_mode(self) -> Mode:
        """Return the size and rate to ask of a device."""
        given, calibrated = self.parameters, self._calibration or CameraInfo(Header())
        return Mode(given.width or calibrated.width, given.height or calibrated.height, given.rate)

    def open(self, name: str, mode: Mode, bookmark: Bookmark) -> Source:
        """Open a device or files until `disconnect`."""
        source: Source
        if is_device(name):
            source = Device(name, mode, self.now)
            instead = ", ".join(f"{key} is {value}" for key, value in source.refused.items())
            advice = "see v4l2-ctl --all --list-formats-ext"
            self._note(name, instead and f"did not take its settings: {instead}; {advice}")
        else:
            path = Path(name).expanduser()
            source = open_files(path, mode.rate, self.parameters.loop, bookmark, mode.raw)
        self._opened.callback(source.close)
        return source

    def disconnect(self) -> None:
        self._opened.close()
        self._early = None
        self.health.clear("picture")

    def read(self, stamp: int) -> Capture | None:
        return self._source.read(stamp)

    def poll(self) -> None:
        stamp = self._await_frame(self._source.rate) if self._source.rate else self.now()
        capture, self._early = self._early or self.read(stamp), None
        self._note("end", "" if capture else "has no more frames; set loop to play it again")
        due = capture.stamp if capture else stamp + _LONGEST_WAIT
        if capture and _LONGEST_WAIT < due - self.now() < LONGEST_GAP:
            self._early = capture  # a video's long pause is waited out in several polls
        self._sleep_until(due)
        if capture and not self._early:
            self._send(capture)

    def emit(self, stamp: int) -> None:
        """Publish the simulator's frame of any time at once, for runs that follow no clock."""
        if self.simulator and (capture := self.simulator.read(stamp)):
            self._send(capture)

    def _send(self, capture: Capture) -> None:
        header = Header(capture.stamp, self.frame_id)
        self.publish(capture, replace(self._info(capture), header=header))
        self._inspect(capture)

    def _await_frame(self, rate: float) -> int:
        """Return the next multiple of the period, so that cameras share their stamps."""
        period, now = SECOND / Fraction(rate), self.now()
        self._tick += 1
        if not now - _MAX_LAG <= self._tick * period <= now + 2 * period:
            self._tick = now // period + 1
        stamp = int(self._tick * period)
        # Making the frame is no part of the graph's latency, so it is done just beforehand.
        self._sleep_until(stamp - min(_MAX_LEAD, period // 2))
        return stamp

    def _sleep_until(self, stamp: int) -> None:
        self.stopping.wait(min(stamp - self.now(), _LONGEST_WAIT) / SECOND)

    def _info(self, capture: Capture) -> CameraInfo:
        """Return the calibration, or one marked as absent if it does not fit the frame."""
        (height, width), known = capture.pixels.shape[:2], self._calibration
        if capture.info:
            return capture.info
        if known and (known.width, known.height) == (width, height):
            self.health.clear("calibration")
            return known
        if known:
            problem = f"sends {width}x{height} but was calibrated at {known.width}x{known.height}"
            self._note("calibration", f"{problem}; calibrate it at that size", Level.ERROR)
        return CameraInfo(Header(), height, width)

    def _inspect(self, capture: Capture) -> None:
        if abs(capture.stamp - self._inspected) < _INSPECTION:
            return
        picture = Picture.measure(capture.pixels)
        self.health.values["highlights"] = round(picture.highlights)
        self.health.values["edge_width_px"] = round(picture.edge_width, 1)
        # A flaw counts when it is seen twice running, so that a quick move raises no alarm.
        if picture.flaw in ("", self._flaw):
            self._note("picture", picture.flaw, Level.ERROR if picture.is_noise else Level.WARN)
        self._inspected, self._flaw = capture.stamp, picture.flaw

    def _note(self, key: str, problem: str, level: Level = Level.WARN) -> None:
        self.health.update(key, problem and f"{self.device_name} {problem}", level)
