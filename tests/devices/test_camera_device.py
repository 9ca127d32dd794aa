"""The V4L2 source, against a stand-in for OpenCV's capture."""

import os
import time

import cv2
import numpy as np
import pytest

from gazegraph.devices import camera_device
from gazegraph.devices.camera_device import Device, Mode, is_device
from gazegraph.errors import DeviceError
from gazegraph.messages.base import SECOND


class StandIn:
    def __init__(self):
        self.settings, self.plugged, self.stamp_ms = {}, True, 0.0

    def set(self, key, value):
        self.settings[key] = value
        return key != cv2.CAP_PROP_GAIN

    def get(self, key):
        return self.stamp_ms if key == cv2.CAP_PROP_POS_MSEC else self.settings.get(key, 0)

    def grab(self):
        return self.plugged

    def retrieve(self):
        return True, np.zeros((4, 4, 3), np.uint8)


class Webcam(StandIn):
    """Says yes to everything, as OpenCV does, and then falls back."""

    def __init__(self, rates):
        super().__init__()
        self.rates = {cv2.VideoWriter.fourcc(*name): rate for name, rate in rates.items()}

    def get(self, key):
        asked = self.settings.get(cv2.CAP_PROP_FOURCC)
        code = asked if asked in self.rates else next(iter(self.rates))
        given = {cv2.CAP_PROP_FOURCC: code, cv2.CAP_PROP_FPS: self.rates[code]}
        return given.get(key) or super().get(key)


@pytest.mark.parametrize(
    ("rates", "asked", "used", "refused"),
    [
        ({"YUYV": 30, "MJPG": 30}, "", 30, {}),
        ({"YUYV": 5, "MJPG": 29.97}, "", 29.97, {}),
        ({"YUYV": 15, "MJPG": 10}, "", 15, {"rate": "15"}),
        ({"YUYV": 5}, "MJPG", 5, {"pixel_format": "YUYV", "rate": "5"}),
    ],
)
def test_settings_are_read_back_and_a_format_that_gives_the_rate_is_preferred(
    monkeypatch, rates, asked, used, refused
):
    webcam = Webcam(rates)
    monkeypatch.setattr(camera_device, "_open", lambda source: webcam)
    assert Device("0", Mode(1920, 1080, 30, asked), time.time_ns).refused == refused
    assert webcam.get(cv2.CAP_PROP_FPS) == used


def test_a_slow_first_frame_is_given_the_ten_seconds_of_opencv(camera):
    Device("0", Mode(), time.time_ns)
    assert "OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT" not in os.environ


@pytest.mark.parametrize(
    ("formats", "cause"),
    [([b"Z16 "], "align_depth"), ([], "gives no pictures"), ([b"YUYV"], "another program")],
)
def test_a_device_that_does_not_open_is_asked_why(monkeypatch, tmp_path, formats, cause):
    def ioctl(_, request, entry):
        if entry[0] >= len(formats):
            raise OSError
        return entry[:44] + formats[entry[0]] + entry[48:]

    monkeypatch.setattr("fcntl.ioctl", ioctl)
    (tmp_path / "video2").touch()
    with pytest.raises(DeviceError, match=cause):
        Device(str(tmp_path / "video2"), Mode(), time.time_ns)


@pytest.fixture
def camera(monkeypatch):
    stand_in = StandIn()
    monkeypatch.setattr(camera_device, "_open", lambda source: stand_in)
    return stand_in


def test_only_the_given_settings_are_made_and_refusals_are_kept(camera):
    device = Device("0", Mode(640, 480, 30, "MJPG", exposure=0.005, gain=3), time.time_ns)
    order = list(camera.settings)
    assert order.index(cv2.CAP_PROP_FOURCC) < order.index(cv2.CAP_PROP_FRAME_WIDTH)
    assert camera.settings[cv2.CAP_PROP_EXPOSURE] == pytest.approx(50)
    assert list(device.refused) == ["gain"]
    assert Mode().settings() == []


@pytest.mark.parametrize(("stamp_ms", "age"), [(999_960, 0.04), (0, 0), (2e6, 0)])
def test_frames_bear_the_kernel_s_time_if_it_is_plausible(camera, monkeypatch, stamp_ms, age):
    monkeypatch.setattr(camera_device.time, "monotonic", lambda: 1000.0)
    camera.stamp_ms = stamp_ms
    assert Device("0", Mode(), lambda: 7 * SECOND).read(0).stamp == round((7 - age) * SECOND)


def test_an_unplugged_camera_is_named(camera):
    device = Device("0", Mode(), time.time_ns)
    camera.plugged = False
    with pytest.raises(DeviceError, match="check its cable"):
        device.read(0)


def test_an_absent_camera_is_named(tmp_path):
    with pytest.raises(DeviceError, match="video0 does not exist"):
        Device(str(tmp_path / "video0"), Mode(), time.time_ns)


def test_devices_are_told_from_files():
    assert all(map(is_device, ["2", "/dev/video2", "/dev/v4l/by-id/usb-camera"]))
    assert not any(map(is_device, ["2.mp4", "/dev/shm/clip", "frames"]))
