"""A tracker through TittaPy, which brings Tobii's SDK to Pythons after 3.10."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gazegraph.devices import tobii
from gazegraph.devices.tobii import CalibratingTracker, Eye, Sample, Spot, vendor_errors
from gazegraph.devices.tobii_search import search_apart
from gazegraph.errors import DeviceError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import UNKNOWN

_EYE_COLUMNS = (
    "gaze_point_valid",
    "gaze_point_on_display_area_x",
    "gaze_point_on_display_area_y",
    "pupil_valid",
    "pupil_diameter",
    "gaze_origin_valid",
    *(f"gaze_origin_in_user_coordinates_{axis}" for axis in "xyz"),
)
_ANSWER_SECONDS = 20.0


class TittaTracker(CalibratingTracker):
    """`sdk` is the imported ``TittaPy_v1`` or ``TittaPy_v2``."""

    def __init__(self, sdk: Any, source: str, rate: float, hint: ScreenGeometry | None) -> None:
        self._sdk, self._source, self._rate, self._hint = sdk, source, rate, hint
        self._device: Any = None
        self._lost = False

    @vendor_errors()
    def open(self) -> None:
        address, found = self._source, search_apart(self._sdk, self._source)
        if "://" not in address:
            address = tobii.choose_address(self._source, found)
        self._device = device = self._sdk.EyeTracker(address)
        self.model, self._lost = device.model, False
        if self._rate and self._rate != device.frequency:
            tobii.check_rate(self._rate, device.supported_frequencies)
            device.frequency = self._rate
        self._read_display_area()
        if not device.start("gaze"):
            raise DeviceError("it refuses to send gaze; check its licence and other programs")

    @vendor_errors()
    def read(self) -> list[Sample]:
        time.sleep(tobii.POLL_SECONDS)
        news = [kind.name for kind in self._device.consume_N("notification")["notification_type"]]
        self.overflows += news.count("stream_buffer_overflow")
        if "display_area_changed" in news:
            self._read_display_area()
        self._lost |= "connection_lost" in news
        columns = self._device.consume_N("gaze")
        times = (columns["system_time_stamp"] * 1000).tolist()
        if self._lost and not times:  # the last samples go out first
            raise DeviceError("the connection was lost; check its cable")
        return list(map(Sample, times, _eyes(columns, "left"), _eyes(columns, "right")))

    def close(self) -> None:
        if self._device is not None:
            with suppress(DeviceError):
                self.set_calibrating(False)
            with suppress(DeviceError), vendor_errors():
                self._device.stop("gaze", True)
        self._device = None

    @vendor_errors()
    def clock(self) -> int:
        return int(self._sdk.get_system_timestamp()) * 1000

    @vendor_errors()
    def set_calibrating(self, on: bool) -> None:
        if not on:
            self._device.leave_calibration_mode()
        elif self._device.enter_calibration_mode(False):
            try:
                self._require("enter")
            except DeviceError:
                self._device.leave_calibration_mode()
                raise

    @vendor_errors()
    def collect(self, spot: Spot) -> bool:
        self._device.calibration_collect_data(list(spot))
        return not self._await("collect_data")["status"]

    @vendor_errors()
    def discard(self, spot: Spot) -> None:
        self._device.calibration_discard_data(list(spot))
        self._require("discard_data")

    @vendor_errors()
    def compute(self) -> dict[Spot, list[Spot]]:
        self._device.calibration_compute_and_apply()
        result = self._await("compute").get("calibration_result")
        if result is None or result["status"].name != "success":
            return {}
        return {
            (point["position_on_display_area_x"], point["position_on_display_area_y"]): [
                (x, y)
                for side in ("samples_left", "samples_right")
                for x, y, validity in zip(
                    point[f"{side}_position_on_display_area_x"],
                    point[f"{side}_position_on_display_area_y"],
                    point[f"{side}_validity"],
                    strict=True,
                )
                if validity.name == "valid_and_used"
            ]
            for point in result["points"]
        }

    def export_calibration(self) -> bytes:
        with self._in_calibration_mode():
            self._device.calibration_get_data()
            return bytes(self._require("get_calibration_data").get("calibration_data", b""))

    def apply_calibration(self, data: bytes) -> None:
        with self._in_calibration_mode():
            self._device.calibration_apply_data(list(data))
            self._require("apply_calibration_data")

    @contextmanager
    def _in_calibration_mode(self) -> Iterator[None]:
        with vendor_errors():
            was = self._device.is_in_calibration_mode(False)
            self.set_calibrating(True)
            try:
                yield
            finally:
                self.set_calibrating(was)

    def _await(self, action: str) -> dict[str, Any]:
        """Return the answer of TittaPy's worker to `action`, passing over earlier ones."""
        deadline = time.monotonic() + _ANSWER_SECONDS
        while time.monotonic() < deadline:
            answer: dict[str, Any] | None = self._device.calibration_retrieve_result()
            if answer is None:
                time.sleep(0.01)
            elif answer["work_item"]["action"].name == action:
                return answer
        raise DeviceError("the tracker does not answer; check its cable and calibrate again")

    def _require(self, action: str) -> dict[str, Any]:
        answer = self._await(action)
        if answer["status"]:
            raise DeviceError(answer["status_string"])
        return answer

    def _read_display_area(self) -> None:
        area = self._device.display_area
        corners = area["top_left"], area["top_right"], area["bottom_left"]
        self.screen = tobii.display_geometry(corners, self._hint)


def _eyes(columns: dict[str, Any], side: str) -> list[Eye | None]:
    rows = zip(*(columns[f"{side}_{name}"].tolist() for name in _EYE_COLUMNS), strict=True)
    return [
        Eye(x, y, tobii.optical(*mm) if placed else UNKNOWN, pupil / 1000 if sized else math.nan)
        if seen
        else None
        for seen, x, y, sized, pupil, placed, *mm in rows
    ]
