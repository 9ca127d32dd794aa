import time
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from support.expectations import repeating
from support.live import live_graph

from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.messages.base import Status
from gazegraph.messages.images import from_array
from gazegraph.messages.people import People
from gazegraph.paths import share_directory
from gazegraph.rig import target
from gazegraph.rig.poses import PoseSurvey, place_target
from gazegraph.rig.rig_file import load_rig

pytestmark = pytest.mark.skipif(not hasattr(cv2, "aruco"), reason="this OpenCV lacks ArUco")

RIG = load_rig()
TRUE = replace(
    RIG.narrow[0],
    width=1024,
    height=768,
    focal_length_px=5000,
    position=(0.012, 0.047, -0.008),
    rotation=tuple(np.radians([1.5, -2, 1])),
)
PLACES = [
    (0.42, 0.3, 0),
    (0.46, -0.2, 0.3),
    (0.5, 0, -0.3),
    (0.52, 0.25, 0.25),
    (0.56, -0.3, 0),
    (0.6, 0.1, -0.3),
]
FINE = 16


@cache
def picture(camera_name, place, scale=1.0):
    """The printed target, at a depth and two tilts, with the narrow lens focused at 0.5 m."""
    camera, (depth, *tilt) = RIG.wide if camera_name == "wide" else TRUE, place
    sheet = np.kron(np.pad(target.cells(), 2, constant_values=255), np.ones((FINE, FINE), np.uint8))
    axes = cv2.Rodrigues(np.array([*tilt, 0.05]))[0][:, :2] * scale * target.CELL_MM / 1000 / FINE
    origin = np.array([0, 0.04, depth]) - axes @ sheet.shape[::-1] / 2
    to_camera = np.column_stack([camera.axes.T @ axes, camera.from_wide(origin)])
    if camera is RIG.wide:
        sheet = cv2.GaussianBlur(sheet, (0, 0), 2)
    size = camera.width, camera.height
    pixels = cv2.warpPerspective(
        sheet, camera.camera_info().image_matrix() @ to_camera, size, borderValue=150
    )
    if camera is TRUE:
        pixels = cv2.GaussianBlur(pixels, (0, 0), 0.5 + TRUE.lens.blur_disc_px(depth, 0.5) / 4)
    noise = np.random.default_rng(0).integers(20, 27, pixels.shape, np.uint8)
    return cv2.add(cv2.convertScaleAbs(pixels, alpha=0.8), noise)


def surveyed(pairs, scale=1.0):
    survey = PoseSurvey(RIG.narrow[0])
    for wide, narrow in pairs:
        placed = place_target(
            picture("wide", wide, scale), RIG.wide.camera_info(), scale * target.WIDTH_MM
        )
        survey.add(placed, picture("narrow", narrow, scale), TRUE.camera_info())
    return survey.solve()[0]


def assert_true_pose(camera):
    assert camera.position == pytest.approx(TRUE.position, abs=0.002)
    assert np.degrees(camera.rotation) == pytest.approx(np.degrees(TRUE.rotation), abs=0.15)


@pytest.mark.parametrize("scale", [1.0, 0.94], ids=["true size", "shrunk by the printer"])
def test_the_pose_is_found(scale):
    assert_true_pose(surveyed([(place, place) for place in PLACES], scale))


def test_a_target_that_moved_between_the_two_pictures_is_left_out():
    moved = (0.48, 0, 0.2), (0.51, 0, 0.2)
    assert_true_pose(surveyed([moved, *((place, place) for place in PLACES)]))


def test_one_distance_is_not_enough():
    with pytest.raises(InputError, match=r"1 of 6 views.*other distances"):
        surveyed([(PLACES[2], PLACES[2])] * 6)


def test_an_empty_picture_holds_no_target():
    assert place_target(np.zeros((480, 640), np.uint8), RIG.wide.camera_info()) is None


def test_the_print_has_true_size(gazegraph, tmp_path):
    gazegraph("rig", "target", "--out", tmp_path / "target.svg")
    page = ElementTree.parse(tmp_path / "target.svg").getroot()
    assert float(page.get("width")[:-2]) / float(page.get("viewBox").split()[2]) == target.CELL_MM
    assert page.find("{*}path").get("d").count("M") == (target.cells() == 0).sum()


@pytest.mark.live
def test_the_command_surveys_a_running_graph(gazegraph, tmp_path, monkeypatch):
    cameras = [
        ("wide", RIG.wide, topics.WIDE_COLOR, topics.WIDE_COLOR_INFO),
        ("narrow", TRUE, topics.NARROW_IMAGE, topics.NARROW_INFO),
    ]

    def hold_target(client):
        place, stamp = PLACES[int(time.monotonic() / 1.2) % len(PLACES)], time.time_ns()
        info = RIG.wide.camera_info(stamp)
        client.send(topics.PEOPLE, People(info.header, Status.NO_FACE, info))
        for name, camera, images, infos in cameras:
            client.send(infos, info := camera.camera_info(stamp))
            client.send(images, from_array(info.header, picture(name, place)))

    with live_graph("corneal", only={"eye_cropper"}) as graph:
        windows = graph.client.collect(topics.NARROW_WINDOW)
        graph.wait(lambda: graph.health("eye_cropper"))
        monkeypatch.setenv("ROS_DOMAIN_ID", str(graph.domain))
        with repeating(lambda: hold_target(graph.client), 0.2):
            rig_file = share_directory() / "config" / "rig.yaml"
            gazegraph("rig", "poses", rig_file, "--out", tmp_path / "new.yaml", "--seconds", 90)
    assert_true_pose(load_rig(tmp_path / "new.yaml").narrow[0])
    assert windows[-1].roi.width == TRUE.width
