"""The driver on each of Tobii's packages. No test here can reach a network.

tobii-research runs with its C extension replaced, and the real TittaPy only in an empty network
namespace.
"""

import importlib.util
import json
import math
import os
import subprocess
import sys
import threading
import time
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import numpy as np
import pytest
from support import tobii_stand_ins as stand_ins

from gazegraph.devices import tobii_packages, tobii_search, tobii_titta
from gazegraph.errors import DeviceError, InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.services import Empty, FileRequest, PointRequest
from gazegraph.messages.study import Marker, MarkerKind, Session
from gazegraph.stages.tobii_driver import TobiiDriver, TobiiDriverParameters

SPOTS = (0.1, 0.1), (0.9, 0.1), (0.5, 0.5), (0.1, 0.9), (0.9, 0.9)
NATIVE = stand_ins.ResearchNative(None)


@pytest.fixture(params=["tobii_research", "TittaPy_v2"])
def device(request, monkeypatch):
    device = NATIVE.device = stand_ins.Device()
    if request.param == "TittaPy_v2":
        monkeypatch.setitem(sys.modules, request.param, stand_ins.titta_module(device))
        monkeypatch.setattr(tobii_titta, "search_apart", tobii_search.search)
    elif importlib.util.find_spec("tobii_research"):
        sys.modules["tobiiresearch.interop.python3.tobii_research_interop"] = NATIVE
    else:
        pytest.skip("tobii-research is not installed")
    monkeypatch.setattr(tobii_packages, "find_spec", lambda name: name == request.param)
    return device


@pytest.fixture
def start(device):
    drivers = []

    def start(source=stand_ins.ADDRESS, **parameters):
        drivers.append(driver := TobiiDriver(TobiiDriverParameters(source=source, **parameters)))
        pipeline = Pipeline([driver])
        driver.connect()
        return driver, pipeline

    yield start
    for driver in drivers:
        driver.disconnect()


def receive(driver, pipeline, count=1):
    gazes = pipeline.collect(topics.GAZE_RAW)
    while len(gazes) < count:
        driver.poll()
        pipeline.drain()
    return gazes


def calibrate(driver):
    for x, y in SPOTS:
        assert driver.endpoints["add_point"].call(PointRequest(screen_x=x, screen_y=y)).success
    return driver.endpoints["solve"].call(Empty())


def test_a_sample_arrives_in_ros_units_with_its_time_of_capture(device, start):
    driver, pipeline = start(rate=1200)
    screens, terms = pipeline.collect(topics.SCREEN), pipeline.collect(topics.TERMS)
    before = time.time_ns()
    device.send(age_us=700_000)
    after = time.time_ns()
    [gaze] = receive(driver, pipeline)

    assert (device.rate, device.searches) == (1200, 0)
    assert before - 0.71 * SECOND < gaze.header.stamp < after - 0.69 * SECOND
    assert (gaze.screen_x, gaze.screen_y) == pytest.approx((0.26, 0.5))
    assert gaze.origin == pytest.approx((0, -0.1, 0.6))
    left, right = gaze.eyes
    assert left.origin == pytest.approx(
        (0.03, -0.1, 0.6)
    )  # a camera sees the left eye on its right
    assert (left.pupil_diameter, math.isnan(right.pupil_diameter)) == (0.0035, True)
    screen = ScreenGeometry.from_message(*screens)
    assert screen.viewer == pytest.approx((0, -0.1685, 0.65))
    assert screen.hit(gaze.direction, gaze.origin) == pytest.approx((0.26, 0.5))
    assert [(each.attribution, each.needs_consent) for each in terms] == [
        ("Eye Tracking by Tobii", True)
    ]


def test_both_the_flag_and_the_numbers_must_be_sound(device, start):
    driver, pipeline = start()
    device.send(left=None, right=(math.nan, 0.5))
    device.send(left=None, right=(0.4, 0.5))
    lost, one_eyed = receive(driver, pipeline, 2)
    assert (lost.status, np.isnan([*lost.direction, lost.screen_x]).all()) == (Status.LOST, True)
    assert (one_eyed.screen_x, one_eyed.eyes[0].status) == (0.4, Status.LOST)


@pytest.mark.parametrize("source", ["auto", stand_ins.SERIAL.lower()])
def test_a_tracker_is_found_by_serial_number(device, start, source):
    driver, _ = start(source)
    assert (driver.health.values["model"], device.searches) == (stand_ins.MODEL, 1)


def test_refusals_name_the_choices(device, start):
    with pytest.raises(DeviceError, match=stand_ins.SERIAL):
        start("TPSP1-9999")
    with pytest.raises(InputError, match="60, 300, 1200"):
        start(rate=500)
    device.area = dict.fromkeys(device.area, (0.0, 0.0, 0.0))
    with pytest.raises(DeviceError, match="no display area"):
        start()
    device.present = False
    with pytest.raises(DeviceError, match="connection"):
        start()
    with pytest.raises(DeviceError, match="no tracker was found"):
        start("auto")


def test_a_new_display_area_is_published(device, start):
    driver, pipeline = start()
    screens = pipeline.collect(topics.SCREEN)
    device.send()
    receive(driver, pipeline)
    device.area = device.area | {"top_right": (300.0, 317.0, 0.0)}
    device.notify("display_area_changed")
    device.send()
    receive(driver, pipeline)
    assert [screen.top_right[0] for screen in screens] == [-0.264, -0.3]


def test_after_a_lost_connection_the_calibration_is_applied_again(device, start):
    driver, pipeline = start()
    calibrate(driver)
    made = device.calibration
    device.send()
    device.notify("connection_lost")
    assert len(receive(driver, pipeline)) == 1
    with pytest.raises(DeviceError, match="connection was lost"):
        driver.poll()
    driver.disconnect()
    assert ("gaze" in device.listeners, device.calibrating) == (False, False)

    device.calibration = b"factory"
    driver.connect()
    device.send()
    assert (len(receive(driver, pipeline)), device.calibration) == (1, made)


def test_calibration_reports_residuals_and_lets_a_point_be_redone(device, start):
    driver, pipeline = start()
    solution = calibrate(driver)
    assert solution.ids == ["1", "2", "3", "4", "5"]
    assert solution.errors[2] == pytest.approx(0.00528 / 0.65, rel=1e-3)

    add_point = driver.endpoints["add_point"].call
    assert add_point(PointRequest(id="3", screen_x=0.5, screen_y=0.25)).success
    assert (len(device.spots), device.spots[-1]) == (5, (0.5, 0.25))
    device.sees_eyes = False
    assert "no eyes" in add_point(PointRequest(screen_x=0.2, screen_y=0.2)).message
    assert driver.endpoints["solve"].call(Empty()).success
    pipeline.send(topics.MARKERS, Marker(Header(), MarkerKind.TRIAL_START))
    assert not device.calibrating


def test_the_next_participant_does_not_inherit_a_calibration(device, start, tmp_path):
    driver, pipeline = start()
    calibrate(driver)
    made, file = device.calibration, FileRequest(str(tmp_path / "child.yaml"))
    assert driver.endpoints["save"].call(file).success
    pipeline.send(topics.SESSION, Session(Header(), id="next"))
    assert (device.calibration, device.calibrating) == (b"factory", False)
    assert driver.endpoints["load"].call(file).success
    assert device.calibration == made


def test_a_session_that_starts_while_the_tracker_is_away_forgets_too(device, start):
    driver, pipeline = start()
    calibrate(driver)
    driver.disconnect()
    pipeline.send(topics.SESSION, Session(Header(), id="next"))
    driver.connect()
    assert (device.calibration, driver.health.summary()[1]) == (b"factory", "ok")


def test_a_calibration_that_cannot_be_taken_back_is_reported(device, start):
    device.calibration = b""
    driver, pipeline = start()
    calibrate(driver)
    pipeline.send(topics.SESSION, Session(Header(), id="next"))
    pipeline.send(topics.SESSION, Session(Header(), id="next but one"))
    assert "last person's calibration" in driver.health.summary()[1]
    calibrate(driver)
    assert driver.health.summary()[1] == "ok"


@pytest.mark.parametrize(
    ("installed", "source", "expected"),
    [
        ("TittaPy_v1 TittaPy_v2", "TPSP1-1", "TittaPy_v2"),
        ("TittaPy_v1 TittaPy_v2 tobii_research", "TPSP1-1", "tobii_research"),
        ("TittaPy_v1 TittaPy_v2 tobii_research", "TX300-1", "TittaPy_v1"),
        ("tobii_research", "TX300-1", "tobii-research==1.11.0"),
        ("", "auto", "not installed"),
    ],
)
def test_the_package_that_reaches_the_tracker_is_chosen(monkeypatch, installed, source, expected):
    def load(name):
        module = importlib.util.module_from_spec(ModuleSpec(name, None))
        module.__version__ = "2.1.0"
        return module

    monkeypatch.setattr(tobii_packages, "find_spec", lambda name: name in installed.split())
    monkeypatch.setattr(tobii_packages, "import_module", load)
    try:
        outcome = tobii_packages.real_tracker(source, 0, None, legacy=False)._sdk.__name__
    except DeviceError as error:
        outcome = str(error)
    assert expected in outcome


PROBE = """
import importlib, json, sys, time
from gazegraph.devices.tobii_titta import TittaTracker
from gazegraph.errors import DeviceError
sdk = importlib.import_module(sys.argv[1])
tracker = TittaTracker(sdk, sys.argv[2], 0, None)
facts = {"clock": [time.monotonic_ns(), tracker.clock(), time.monotonic_ns()]}
try:
    tracker.open()
except DeviceError as error:
    facts["refusal"] = str(error)
tracker.close()
print(json.dumps(facts | {name: dir(getattr(sdk, name)) for name in dir(sdk)}))
"""


@pytest.mark.parametrize("name", ["TittaPy_v1", "TittaPy_v2"])
def test_the_real_titta_matches_its_stand_in(name):
    isolated = ["unshare", "--net", "--map-root-user"]
    if not importlib.util.find_spec(name):
        pytest.skip("TittaPy is not installed")
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("no network namespace can be made here")
    probe = [*isolated, sys.executable, "-c", PROBE, name, stand_ins.ADDRESS]
    facts = json.loads(subprocess.run(probe, capture_output=True, check=True).stdout)

    before, clock, after = facts["clock"]
    assert before - 1000 <= clock <= after
    assert stand_ins.ADDRESS in facts["refusal"]
    assert vars(stand_ins.titta_module(stand_ins.Device())).keys() <= facts.keys()
    used = {member for member in vars(stand_ins.TittaEyeTracker) if not member.startswith("_")}
    assert used <= set(facts["EyeTracker"])
    for enum, members in stand_ins.TITTA_ENUMS.items():
        newer = {"stream_buffer_overflow"} if name == "TittaPy_v1" else set()
        assert set(members.split()) - newer <= set(facts[enum])


def test_the_search_leaves_the_interpreter_to_other_threads(tmp_path, monkeypatch):
    """This package's search ends only once another thread of the caller has answered it."""
    (tmp_path / "slow_sdk.py").write_text(
        "import os, pathlib, time\n"
        "def find_all_eye_trackers():\n"
        "    while not pathlib.Path(__file__).with_name('answer').exists(): time.sleep(0.01)\n"
        "    return [{'serial_number': 'pid', 'address': str(os.getpid())}]\n"
        "def EyeTracker(address): raise RuntimeError('connection failed')\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    sdk = SimpleNamespace(__name__="slow_sdk")
    threading.Timer(0.05, (tmp_path / "answer").touch).start()
    assert int(tobii_search.search_apart(sdk, "auto")["pid"]) != os.getpid()
    with pytest.raises(DeviceError, match="connection failed"):
        tobii_search.search_apart(sdk, "tet-tcp://127.0.0.1")
