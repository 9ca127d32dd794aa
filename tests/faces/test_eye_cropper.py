from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from support.portraits import PERIOD, Sitter, Studio, irises, off_centre

from gazegraph.errors import InputError
from gazegraph.geometry.projection import sent_size
from gazegraph.graph import topics
from gazegraph.graph.health import Level
from gazegraph.messages.base import SECOND, Header, Side, Status
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.messages.images import decompress, from_array
from gazegraph.rig.jpeg_budget import JpegBudget
from gazegraph.rig.rig_file import load_rig
from gazegraph.stages.face_tracker import FaceTrackerParameters
from gazegraph.stages.narrow_camera import NarrowCamera
from gazegraph.stages.wide_camera import WideCamera

RIG = load_rig()
STAMP = 10**18


@cache
def simulated():
    """One instant's wide and whole narrow capture."""
    wide, narrow = (kind(kind.parameters_type(source="sim")) for kind in (WideCamera, NarrowCamera))
    narrow.simulator.window = RegionOfInterest(0, 0, 1536, 2048)
    return wide.simulator.read(STAMP), narrow.simulator.read(STAMP)


def show(studio, stamp=STAMP, depth=True, narrow_stamp=None, encode=from_array, **narrow_info):
    wide, narrow = simulated()
    info = RIG.wide.camera_info(stamp)
    if depth is not False:
        pixels = wide.depth if depth is True else depth
        studio.send(topics.WIDE_DEPTH, topics.WIDE_DEPTH_INFO, info, pixels)
    studio.send(topics.WIDE_COLOR, topics.WIDE_COLOR_INFO, info, wide.pixels)
    info = replace(RIG.narrow[0].camera_info(narrow_stamp or stamp), **narrow_info)
    studio.pipeline.send(topics.NARROW_INFO, info)
    studio.pipeline.send(topics.NARROW_IMAGE, encode(info.header, narrow.pixels))
    return studio.eye_images[-1]


def true_depth():
    return np.mean([eye.origin[2] for eye in simulated()[1].truth.eyes]) - 0.005


@pytest.fixture
def sitter(shared_data):
    return Sitter.number(shared_data, 2)


def test_the_simulated_person_is_cropped_through_windows_at_half_the_wide_rate():
    wide, narrow = (kind(kind.parameters_type(source="sim")) for kind in (WideCamera, NarrowCamera))
    studio, stamps = Studio(after=[wide, narrow]), [STAMP + frame * PERIOD for frame in range(30)]
    for frame, stamp in enumerate(stamps):
        for camera in (wide, narrow)[frame % 2 :]:
            camera.emit(stamp)
            studio.pipeline.drain()
    assert [image.header for image in studio.eye_images] == [
        Header(s, "wide_optical_frame") for s in stamps
    ]
    assert [face.header.stamp for face in studio.faces] == stamps[::2]
    for image in studio.eye_images:
        assert [crop.view.side for crop in image.crops] == [Side.LEFT, Side.RIGHT]
        assert sum(len(crop.image.data) for crop in image.crops) < 38_000
    for crop in image.crops:
        assert decompress(crop.image).shape[1::-1] == sent_size(crop.view.camera_info)
        assert crop.view.camera_pose.position == (0, 0.04, 0)
    assert studio.windows["narrow"][-1].roi.height < 700
    assert studio.cropper.health.summary()[0] is Level.OK


def test_a_whole_bayer_frame_gives_the_same_crop():
    def bayer(header, pixels):
        raw = pixels[..., 1].copy()
        raw[::2, ::2], raw[1::2, 1::2] = pixels[::2, ::2, 2], pixels[1::2, 1::2, 0]
        return replace(from_array(header, raw), encoding="bayer_rggb8")

    plain, raw = show(Studio()).crops[0], show(Studio(), encode=bayer).crops[0]
    assert np.mean(cv2.absdiff(decompress(plain.image), decompress(raw.image))) < 4


@pytest.mark.parametrize(
    ("depth", "tolerance"),
    [
        (True, 0.005),
        (False, 0.03),
        (np.full((480, 640), np.nan, np.float32), 0.03),
        (np.full((480, 640), 2000, np.uint16), 0.03),
    ],
    ids=["measured", "no depth camera", "all holes", "the wall behind"],
)
def test_depth_comes_from_the_camera_or_the_eye_spacing(depth, tolerance):
    view = show(Studio(), depth=depth).crops[0].view
    assert view.depth == pytest.approx(true_depth(), abs=tolerance)
    assert tolerance / 2 < view.depth_sigma < 2 * tolerance


def test_a_small_heads_spacing_is_learned_from_depth():
    studio, nearer = Studio(), (simulated()[0].depth * 0.8).astype(simulated()[0].depth.dtype)
    show(studio, depth=nearer)
    for frame in range(1, 10):
        show(studio, STAMP + frame * PERIOD, depth=False)
    assert studio.faces[-1].left_eye[2] == pytest.approx(0.8 * true_depth(), abs=0.015)


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({"k": np.zeros(9)}, Status.UNCALIBRATED, "uncalibrated"),
        ({"d": np.full(5, np.nan)}, Status.UNCALIBRATED, "uncalibrated"),
        ({"width": 1024}, Status.UNCALIBRATED, "resolution"),
        ({"distortion_model": "equidistant", "d": np.ones(4)}, Status.UNCALIBRATED, "plumb_bob"),
        (
            {"encode": lambda *frame: replace(from_array(*frame), encoding="nv21")},
            Status.LOST,
            "nv21",
        ),
        ({"narrow_stamp": STAMP + SECOND}, Status.LOST, "one clock"),
    ],
)
def test_a_bad_frame_is_answered_and_explained(changes, status, words):
    studio = Studio()
    assert (answer := show(studio, **changes)).status is status
    assert answer.crops == []
    assert words in studio.cropper.health.summary()[1]
    assert show(studio, STAMP + PERIOD).status is Status.VALID
    assert studio.cropper.health.summary()[0] is Level.OK


def test_disordered_stamps_get_one_right_answer_each():
    studio, stamps = Studio(), [STAMP + PERIOD * frame for frame in (0, 1, 1, 3, 2, -900, -899)]
    depths = [show(studio, stamp).crops[0].view.depth for stamp in stamps]
    assert [image.header.stamp for image in studio.eye_images] == stamps
    assert depths == pytest.approx([true_depth()] * len(stamps), abs=0.005)


def test_a_change_of_resolution_is_followed():
    studio = Studio(use_depth=False)
    show(studio)
    half = replace(RIG.wide, width=320, height=240, focal_length_px=300)
    pixels = cv2.resize(simulated()[0].pixels, (320, 240), interpolation=cv2.INTER_AREA)
    for frame in range(1, 9):
        studio.send(
            topics.WIDE_COLOR,
            topics.WIDE_COLOR_INFO,
            half.camera_info(STAMP + frame * PERIOD),
            pixels,
        )
    valid = [face.left_eye for face in studio.faces if face.status is Status.VALID]
    assert studio.faces[-1].status is Status.VALID
    assert np.ptp(valid, axis=0) == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize(
    ("at", "status", "sides"),
    [((0.04, 0.04, 0.5), Status.VALID, [Side.RIGHT]), ((0, 0.1, 0.5), Status.OUT_OF_VIEW, [])],
)
def test_only_eyes_in_the_narrow_view_are_cropped(sitter, at, status, sides):
    studio = Studio()
    answer = [studio.frame(replace(sitter, at=at)) for _ in range(2)][-1]
    assert (answer.status, [crop.view.side for crop in answer.crops]) == (status, sides)


def test_too_small_an_eye_is_too_far():
    short = replace(RIG.narrow[0], focal_length_px=600).camera_info().k
    assert show(Studio(), k=short).status is Status.TOO_FAR


def test_a_large_eye_is_binned(sitter):
    studio, near = Studio(), replace(sitter, at=(0.03, 0.04, 0.3))
    (crop,) = [studio.frame(near) for _ in range(3)][-1].crops
    assert crop.view.camera_info.binning_x == 2
    assert decompress(crop.image).shape[1::-1] == sent_size(crop.view.camera_info)
    assert off_centre(crop, near, RIG.narrow[0]) < 0.4


def test_template_matching_corrects_a_misaligned_rig(sitter):
    turned = replace(RIG.narrow[0], rotation=(0.02, -0.01, 0))
    studio = Studio(RIG.with_camera(turned))
    crops = [studio.frame(sitter) for _ in range(3)][-1].crops
    assert [off_centre(crop, sitter, turned) < 0.4 for crop in crops] == [True, True]


def test_the_eyes_pass_from_one_camera_to_the_next_without_a_gap(sitter):
    studio = Studio(rig_file=str(Path(__file__).parents[1] / "rig" / "rig_format_1.yaml"))
    used = []
    for frame, x in enumerate(np.arange(0, 0.09, 0.003)):
        now = sitter.moved(x=x)
        for crop in studio.frame(now).crops:
            camera = next(c for c in studio.rig.narrow if c.pose == crop.view.camera_pose)
            assert off_centre(crop, now, camera) < 0.6
        used += [camera.name] if frame else []
    assert np.diff([image.header.stamp for image in studio.eye_images]).tolist() == [PERIOD] * 29
    assert {image.status for image in studio.eye_images[1:]} == {Status.VALID}
    assert used == sorted(used)
    assert set(used) == {"narrow", "narrow2"}


def test_one_camera_is_enough(shared_data):
    path, labels = next(iter(irises(shared_data).items()))
    studio = Studio(single_camera=True)
    answer = studio.single(cv2.imread(str(path)), frames=3)
    assert (len(studio.faces), answer.header.frame_id) == (3, "narrow_optical_frame")
    for crop, (x, y, radius) in zip(answer.crops, labels, strict=True):
        view, roi = crop.view, crop.view.camera_info.roi
        assert (roi.x_offset + roi.width / 2, roi.y_offset + roi.height / 2) == pytest.approx(
            (x, y), abs=6
        )
        assert 2200 * view.limbus_radius / view.depth == pytest.approx(radius, 0.15)


@pytest.mark.parametrize("rate", [30, 60])
def test_noisy_crops_keep_to_the_budget(rate):
    budget, noise = (
        JpegBudget(3.6),
        np.random.default_rng(0).integers(100, 125, (336, 448, 3), np.uint8),
    )
    frames = [
        budget.compress(Header(frame * SECOND // rate), [noise] * 2) for frame in range(1, 40)
    ]
    sizes = [sum(len(image.data) for image in images) for images in frames]
    assert max(sizes) < 35_000
    assert np.mean(sizes[-10:]) * rate == pytest.approx(1e6, 0.1)


def test_a_region_must_be_a_rectangle():
    with pytest.raises(InputError, match="left, top, right, bottom"):
        FaceTrackerParameters(region=(0.6, 0, 0.4, 1))
