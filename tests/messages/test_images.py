"""Every encoding gives the right pixels, whatever the stride, byte order or crop."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.expectations import unavailable

from gazegraph.errors import InputError
from gazegraph.messages import images
from gazegraph.messages.base import Header
from gazegraph.messages.camera import CameraInfo, CompressedImage, Image, RegionOfInterest

WIDTH, HEIGHT = 12, 10
PICTURES = [name for name in images.ENCODINGS if name != "32FC1"]
# Debian's cv_bridge is the ROS 1 build, which knows these layouts by another name or not at all.
SAME_AS = {"8UC1": "mono8", "8UC3": "bgr8", "16UC1": "mono16", "uyvy": "yuv422"}
LUMA_FIRST = ("yuyv", "yuv422_yuy2")


def random_image(encoding, padding=0, big_endian=False):
    element, channels, _ = images.ENCODINGS[encoding]
    generator = np.random.default_rng(0)
    top = 2 ** (8 * int(element[1])) if element[0] == "u" else 5
    values = generator.uniform(0, top, (HEIGHT, WIDTH * channels))
    rows = values.astype((">" if big_endian else "<") + element).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    return Image(Header(), HEIGHT, WIDTH, encoding, big_endian, rows.shape[1], rows.ravel())


def real_cv_bridge(cases):
    python = "/usr/bin/python3"
    environment = {k: v for k, v in os.environ.items() if "ROS_DISTRO" in os.environ or k == "PATH"}
    probe = [python, "-c", "import cv_bridge, sensor_msgs.msg"]
    if not Path(python).exists() or subprocess.run(probe, env=environment).returncode:
        unavailable("the system has no cv_bridge")
    fields = ("height", "width", "encoding", "is_bigendian", "step")
    request = [
        {name: getattr(image, name) for name in fields}
        | {"data": image.data.tolist(), "wanted": to}
        for image, to in cases
    ]
    oracle = Path(__file__).parents[1] / "support" / "cv_bridge_oracle.py"
    answer = subprocess.check_output(
        [python, oracle], input=json.dumps(request).encode(), env=environment
    )
    return [np.array(pixels) for pixels in json.loads(answer)]


def test_equal_to_the_real_cv_bridge():
    cases = []
    for encoding in PICTURES:
        image = random_image(encoding)
        image.encoding = SAME_AS.get(encoding, encoding)
        if encoding in LUMA_FIRST:
            image.encoding, image.data = "yuv422", image.data.reshape(-1, 2)[:, ::-1].ravel()
        cases.append((image, "mono8" if image.encoding.startswith("mono") else "bgr8"))
    depths = [random_image("16UC1"), random_image("32FC1")]
    *pictures, millimetres, metres = real_cv_bridge(cases + [(d, "passthrough") for d in depths])
    for encoding, expected in zip(PICTURES, pictures, strict=True):
        found = images.to_pixels(random_image(encoding))
        np.testing.assert_array_equal(found, expected, err_msg=encoding)
    np.testing.assert_allclose(images.to_depth(depths[0]), millimetres / 1000, rtol=1e-6)
    np.testing.assert_array_equal(images.to_depth(depths[1]), metres)


@pytest.mark.parametrize("encoding", PICTURES)
@given(padding=st.integers(0, 7), big_endian=st.booleans(), corner=st.data())
def test_a_crop_equals_that_part_of_the_whole(encoding, padding, big_endian, corner):
    x, y = corner.draw(st.integers(0, WIDTH - 1)), corner.draw(st.integers(0, HEIGHT - 1))
    width, height = corner.draw(st.integers(1, WIDTH - x)), corner.draw(st.integers(1, HEIGHT - y))
    image = random_image(encoding, padding, big_endian)
    found = images.to_pixels(image, RegionOfInterest(x, y, height, width))
    whole = images.to_pixels(random_image(encoding))
    np.testing.assert_array_equal(found, whole[y : y + height, x : x + width])


@pytest.mark.parametrize(
    "stored", [np.array([[0, 500]], np.uint16), np.array([[np.inf, 0.5]], np.float32)]
)
def test_depth_holes_are_nan(stored):
    np.testing.assert_allclose(
        images.to_depth(images.from_array(Header(), stored)), [[np.nan, 0.5]]
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"encoding": "nv12"}, "unknown image encoding 'nv12'"),
        ({"step": 3}, "do not fit"),
        ({"height": 99}, "do not fit"),
        ({"encoding": "32FC1", "width": 3}, "depth encoding"),
    ],
)
def test_bad_images_are_refused(change, cause):
    image = random_image("bgr8")
    for name, value in change.items():
        setattr(image, name, value)
    with pytest.raises(InputError, match=cause):
        images.to_pixels(image)


@pytest.mark.parametrize("content", [b"", b"not a picture"])
def test_a_damaged_jpeg_is_refused(content):
    with pytest.raises(InputError, match="damaged"):
        images.decompress(CompressedImage(Header(), "jpeg", np.frombuffer(content, np.uint8)))


@given(st.integers(0, 4), st.integers(0, 900), st.integers(0, 900))
def test_a_point_projects_to_the_same_place_through_a_crop(binning, x, y):
    full = np.array([[900.0, 0, 512], [0, 910, 380], [0, 0, 1]])
    roi = RegionOfInterest(x, y, 64, 64)
    info = CameraInfo(Header(), k=full.ravel(), binning_x=binning, binning_y=binning, roi=roi)
    ray = np.array([0.1, -0.2, 1])
    np.testing.assert_allclose(
        info.to_full_image((info.image_matrix() @ ray)[:2]), (full @ ray)[:2]
    )
