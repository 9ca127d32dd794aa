"""A tracker through Tobii's own package, ``tobii-research`` 1.11 or 2."""

import math
import queue
from contextlib import suppress
from functools import partial
from typing import Any

from gazegraph.devices import tobii
from gazegraph.devices.tobii import CalibratingTracker, Eye, Sample, Spot, vendor_errors
from gazegraph.errors import DeviceError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import UNKNOWN

_STREAMS = (
    "STREAM_ERRORS",
    "NOTIFICATION_CONNECTION_LOST",
    "NOTIFICATION_DISPLAY_AREA_CHANGED",
    "NOTIFICATION_STREAM_BUFFER_OVERFLOW",  # not in 1.11
    "GAZE_DATA",
)
_WAIT_SECONDS = 0.05


class ResearchTracker(CalibratingTracker):
    """`sdk` is the imported ``tobii_research``."""

    def __init__(self, sdk: Any, source: str, rate: float, hint: ScreenGeometry | None) -> None:
        self._sdk, self._source, self._rate, self._hint = sdk, source, rate, hint
        self._device: Any = None
        self._calibration: Any = None
        self._subscribed: list[str] = []
        self._inbox: queue.SimpleQueue[tuple[str, dict[str, Any]]] = queue.SimpleQueue()

    @vendor_errors()
    def open(self) -> None:
        address = self._source
        if "://" not in address:
            found = {each.serial_number: each.address for each in self._sdk.find_all_eyetrackers()}
            address = tobii.choose_address(self._source, found)
        self._device = device = self._sdk.EyeTracker(address)
        self.model = device.model
        if self._rate and self._rate != device.get_gaze_output_frequency():
            tobii.check_rate(self._rate, device.get_all_gaze_output_frequencies())
            device.set_gaze_output_frequency(self._rate)
        self._read_display_area()
        self._inbox = queue.SimpleQueue()
        for name in _STREAMS:
            if stream := getattr(self._sdk, f"EYETRACKER_{name}", None):
                self._subscribed.append(stream)
                device.subscribe_to(stream, partial(self._receive, name), as_dictionary=True)

    def _receive(self, stream: str, data: dict[str, Any]) -> None:
        # This runs under the SDK's lock, and an exception here would be swallowed.
        self._inbox.put((stream, data))

    @vendor_errors()
    def read(self) -> list[Sample]:
        try:
            stream, data = self._inbox.get(timeout=_WAIT_SECONDS)
        except queue.Empty:
            return []
        if stream == "GAZE_DATA":
            time = data["system_time_stamp"] * 1000
            return [Sample(time, _eye(data, "left"), _eye(data, "right"))]
        if stream == "NOTIFICATION_DISPLAY_AREA_CHANGED":
            self._read_display_area()
        elif stream == "NOTIFICATION_STREAM_BUFFER_OVERFLOW":
            self.overflows += 1
        else:
            raise DeviceError(data.get("message") or "the connection was lost; check its cable")
        return []

    def close(self) -> None:
        with suppress(DeviceError):
            self.set_calibrating(False)
        while self._subscribed:
            with suppress(DeviceError), vendor_errors():
                self._device.unsubscribe_from(self._subscribed.pop())
        self._device = None

    @vendor_errors()
    def clock(self) -> int:
        return int(self._sdk.get_system_time_stamp()) * 1000

    @vendor_errors()
    def set_calibrating(self, on: bool) -> None:
        if on and self._calibration is None:
            calibration = self._sdk.ScreenBasedCalibration(self._device)
            calibration.enter_calibration_mode()
            self._calibration = calibration
        elif not on and self._calibration is not None:
            calibration, self._calibration = self._calibration, None
            calibration.leave_calibration_mode()

    @vendor_errors()
    def collect(self, spot: Spot) -> bool:
        return bool(self._calibration.collect_data(*spot) == self._sdk.CALIBRATION_STATUS_SUCCESS)

    @vendor_errors()
    def discard(self, spot: Spot) -> None:
        self._calibration.discard_data(*spot)

    @vendor_errors()
    def compute(self) -> dict[Spot, list[Spot]]:
        return {
            point.position_on_display_area: [
                eye.position_on_display_area
                for sample in point.calibration_samples
                for eye in (sample.left_eye, sample.right_eye)
                if eye.validity == self._sdk.VALIDITY_VALID_AND_USED
            ]
            for point in self._calibration.compute_and_apply().calibration_points
        }

    @vendor_errors()
    def export_calibration(self) -> bytes:
        return bytes(self._device.retrieve_calibration_data() or b"")

    @vendor_errors()
    def apply_calibration(self, data: bytes) -> None:
        self._device.apply_calibration_data(data)

    def _read_display_area(self) -> None:
        area = self._device.get_display_area()
        corners = area.top_left, area.top_right, area.bottom_left
        self.screen = tobii.display_geometry(corners, self._hint)


def _eye(data: dict[str, Any], side: str) -> Eye | None:
    if not data[f"{side}_gaze_point_validity"]:
        return None
    x, y = data[f"{side}_gaze_point_on_display_area"]
    origin = tobii.optical(*data[f"{side}_gaze_origin_in_user_coordinate_system"])
    pupil = data[f"{side}_pupil_diameter"] / 1000 if data[f"{side}_pupil_validity"] else math.nan
    return Eye(x, y, origin if data[f"{side}_gaze_origin_validity"] else UNKNOWN, pupil)
