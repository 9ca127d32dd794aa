"""Pairing images with their info and depth, and choosing among cameras."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.geometry.projection import project, rays
from gazegraph.graph.camera_input import CameraInput
from gazegraph.graph.depth_input import DepthInput
from gazegraph.messages.base import Header
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.messages.images import from_array
from gazegraph.rig.cameras import Camera
from gazegraph.rig.hand_over import HandOver

PERIOD = 33_000_000
CAMERA = Camera("camera", 16, 16, 20)


def image(frame, side=16):
    return from_array(Header(round(frame * PERIOD)), np.zeros((side, side), np.uint8))


def info(frame):
    return replace(CAMERA.camera_info(frame * PERIOD), roi=RegionOfInterest(frame, 0, 8, 8))


def test_a_window_goes_with_its_own_info_or_none():
    handled = []
    camera = CameraInput(lambda _, found: handled.append(found and found.roi.x_offset))
    camera.on_info(info(1))
    camera.on_image(image(1, 8))
    camera.on_image(image(2, 8))
    camera.on_info(info(2))
    camera.on_image(image(3, 8))
    camera.on_info(info(4))
    camera.on_image(image(4, 8))
    assert handled == [1, 2, None, 4]


def test_a_whole_frame_waits_for_nothing_and_gaps_are_counted():
    handled = []
    camera = CameraInput(lambda _, found: handled.append(found.header.stamp // PERIOD))
    camera.on_info(CAMERA.camera_info(5))
    for frame in (1, 2, 3, 5, 6, 9, 10):
        camera.on_image(image(frame))
    assert (handled, camera.dropped) == ([1, 2, 3, 5, 6, 9, 10], 3)


@pytest.mark.parametrize(
    ("arrivals", "pairs"),
    [
        ("d1 c1 d2 c2", [(1, 1), (2, 2)]),
        ("c1 d1 c2 d2 c3 c4 d4", [(1, None), (2, 2), (3, 2), (4, 2)]),
        ("c0 d900 c1 d901 c2", [(0, None), (1, 900), (2, 901)]),
        ("c0 d1 c1 c2 d2 c3 c9", [(0, None), (1, 1), (2, 2), (3, 2), (9, None)]),
    ],
    ids=["depth first", "colour first, one depth lost", "another clock", "depth stops"],
)
def test_each_colour_frame_gets_the_nearest_depth(arrivals, pairs):
    handled = []

    def handle(colour, _, depth):
        handled.append(
            (colour.header.stamp // PERIOD - 1000, depth and depth[0].header.stamp // PERIOD - 1000)
        )

    wide = DepthInput(handle)
    for word in arrivals.split():
        (wide.on_depth if word[0] == "d" else wide.on_colour)(image(1000 + int(word[1:])), info(0))
    assert handled == pairs


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 24), st.integers(0, 24)), max_size=30))
def test_synchronised_cameras_answer_each_instant_once(frames):
    hand_over = HandOver(["a", "b"])
    hand_over.answers("a", 100 * PERIOD, 0)
    for frame, (swapped, *merits) in enumerate(frames, start=101):
        arrivals = list(zip("ab", merits, strict=True))[:: -1 if swapped else 1]
        assert sum(hand_over.answers(name, frame * PERIOD, merit) for name, merit in arrivals) == 1


def test_a_silent_camera_loses_its_turn():
    hand_over = HandOver(["a", "b"])
    assert hand_over.answers("a", PERIOD, 20)
    assert [hand_over.answers("b", frame * PERIOD, 0) for frame in (2, 6)] == [False, True]


@given(st.floats(0, 300), st.floats(0, 200), st.floats(-0.1, 0.1), st.sampled_from([1, 2]))
def test_pixels_survive_the_way_through_space(x, y, distortion, binning):
    calibration = replace(
        Camera("camera", 640, 480, 600).camera_info(),
        d=np.array([distortion, 0, 0, 0, 0]),
        roi=RegionOfInterest(20, 40, 400, 600),
        binning_x=binning,
        binning_y=binning,
    )
    pixels = np.array([[x, y]])
    assert project(calibration, 0.7 * rays(calibration, pixels)) == pytest.approx(pixels, abs=0.01)
