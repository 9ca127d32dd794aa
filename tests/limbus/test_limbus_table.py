"""``gazegraph limbus`` on videos and on large pictures."""

import cv2
import numpy as np
import PIL.Image
import pytest
from support.bags import read_rows
from support.eyes import still, true_ellipse

from gazegraph.corneal.limbus import limbus_table, network
from gazegraph.corneal.limbus.limbus_table import find_limbus
from gazegraph.errors import InputError

FRAMES, STEP = 20, 3


@pytest.fixture
def clip(tmp_path):
    """The eye moves `STEP` pixels a frame, so its place tells the frame."""
    path, pixels = tmp_path / "clip.avi", still().pixels
    video = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 30, pixels.shape[1::-1])
    for frame in range(FRAMES):
        video.write(np.roll(pixels, STEP * frame, axis=1))
    video.release()
    return path


def test_a_damaged_video_keeps_its_frame_numbers(gazegraph, clip, tmp_path):
    content = bytearray(clip.read_bytes())
    start, length = len(content) * 4 // 10, len(content) // 6
    content[start : start + length] = bytes(length)
    clip.write_bytes(content)
    gazegraph("limbus", clip, "--out", tmp_path / "limbus.csv")
    rows, first = read_rows(tmp_path / "limbus.csv"), true_ellipse(still().limbus).cx
    assert [int(row["frame"]) for row in rows] == list(range(FRAMES))
    assert {row["valid"] for row in rows if row["damaged"] == "1"} == {"0"}
    for row in (*rows[:5], *rows[-5:]):
        assert float(row["cx"]) == pytest.approx(first + STEP * int(row["frame"]), abs=1)


def test_a_videos_radius_is_searched_once(clip, monkeypatch):
    searches, search = [], limbus_table.find_any_size
    monkeypatch.setattr(limbus_table, "find_any_size", lambda p: searches.append(p) or search(p))
    assert find_limbus(str(clip))["valid"].all()
    assert len(searches) == 1


def test_an_eye_is_found_in_any_band_of_a_large_picture():
    eye = cv2.resize(still().pixels, None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA)
    for top in (0, 705, 1100):
        pixels = cv2.copyMakeBorder(eye, top, 1100 - top, 40, 0, cv2.BORDER_REPLICATE)
        found = find_limbus(pixels, 23)["cy"][0] - top
        assert found == pytest.approx(0.2 * true_ellipse(still().limbus).cy, abs=2)


def test_a_huge_picture_is_refused_unread(gazegraph, tmp_path, monkeypatch):
    PIL.Image.new("1", (10_000, 10_000)).save(tmp_path / "huge.png")
    monkeypatch.delattr(cv2, "imdecode")
    out = tmp_path / "limbus.csv"
    assert "megapixels" in gazegraph("limbus", tmp_path / "huge.png", "--out", out, fails=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radius": 0.0058}, "pixels"),
        ({"method": "best"}, "no method"),
        ({"method": "paper"}, "radius"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        find_limbus(still().pixels, **options)


def test_the_networks_convolution_is_opencvs():
    random = np.random.default_rng(0)
    values, kernel = random.random((9, 12, 2), np.float32), random.random((3, 3, 2, 1), np.float32)
    planes = (
        cv2.filter2D(values[..., n], -1, kernel[..., n, 0], borderType=cv2.BORDER_CONSTANT)
        for n in range(2)
    )
    found = network._convolve(values, kernel, np.ones(1, np.float32), 2)
    assert found[..., 0] == pytest.approx(1 + sum(planes)[::2, ::2], rel=1e-5)
