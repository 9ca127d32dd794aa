import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.arrays import angle_between
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry, directions, read_screen, write_screen

HEAD = "format: gazegraph/screen\nversion: 1\n"
SQUARE_ON = ScreenGeometry.centred((1920, 1080), (528, 297), 650)
POINTS = st.tuples(st.floats(-1, 2), st.floats(-1, 2))


@st.composite
def screens(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    width, height, distance = random.uniform(0.2, 2, 3)
    places = np.array([(0, 0, 0), (width, 0, 0), (0, height, 0), (*random.random(2), distance)])
    return ScreenGeometry(*map(tuple, (places @ turn + random.normal(size=3)).tolist()), 800, 600)


@given(screens(), POINTS)
def test_points_rays_and_degrees_go_round(screen, point):
    points, eye = np.array([point, (0.5, 0.5)]), tuple(np.add(screen.viewer, 0.05))
    rays = screen.rays(points, np.array(eye))
    assert screen.hits(rays, np.array(eye)) == pytest.approx(points, abs=1e-9)
    assert screen.ray(*point, eye) == pytest.approx(rays[0], abs=1e-12)
    assert screen.hit(screen.ray(*point)) == pytest.approx(point, abs=1e-9)
    degrees = screen.to_degrees(points)
    assert screen.from_degrees(degrees) == pytest.approx(points, abs=1e-9)
    assert angle_between(*directions(degrees)) == pytest.approx(
        angle_between(*screen.rays(points)), abs=1e-9
    )


@given(screens())
def test_messages_and_documents_go_round(screen):
    assert ScreenGeometry.from_message(screen.to_message(5)) == screen
    again = ScreenGeometry.from_document(screen.to_document(), "test")
    assert again.rays(np.eye(2)) == pytest.approx(screen.rays(np.eye(2)), abs=1e-7)


def test_degrees_grow_rightwards_and_downwards():
    right, bottom = SQUARE_ON.to_degrees(np.array([(1, 0.5), (0.5, 1)]))
    assert right == pytest.approx((math.degrees(math.atan(264 / 650)), 0))
    assert bottom == pytest.approx((0, math.degrees(math.atan(148.5 / 650))))


@pytest.mark.parametrize("direction", [(0, 0, 1), (1, 0, 0), (math.nan,) * 3])
def test_a_ray_that_misses_the_plane_gives_nan(direction):
    assert np.isnan([SQUARE_ON.hit(direction), SQUARE_ON.hits(np.array(direction))]).all()


@pytest.mark.parametrize(
    "body",
    [
        "screen_px: [1920, 1080]\nscreen_mm: [528, 297]\ndistance_mm: 650",
        "Screen_PX: 1920 X 1080\nscreen_mm: 528,0x297\ndistance_mm: '650'",
        "screen_px: [1920, 1080]\ntop_left_mm: [264, -148.5, 0]\ntop_right_mm: [-264, -148.5, 0]\n"
        "bottom_left_mm: [264, 148.5, 0]\nviewer_mm: [0, 0, 650]",
    ],
)
def test_format_1_files_open(tmp_path, body):
    (file := tmp_path / "screen.yaml").write_text(HEAD + body)
    assert read_screen(file) == SQUARE_ON
    write_screen(file, SQUARE_ON)
    assert read_screen(file) == SQUARE_ON


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("screen_mm: [528, 297]", "distance_mm"),
        ("screen_mm: [528, 297]\ndistance_mm:", "has no value"),
        ("screen_mm: [528, 297]\ndistance_cm: 65", "distance_cm"),
        ("screen_mm: [528, -297]\ndistance_mm: 650", "positive"),
        ("screen_mm: [0.528, 0.297]\ndistance_mm: 650", "millimetres"),
        ("screen_mm: [528, 297]\ndistance_mm: 65", "millimetres"),
        ("screen_mm: [528]\ndistance_mm: 650", "damaged"),
        ("screen_px: [.inf, 5]\nscreen_mm: [528, 297]\ndistance_mm: 650", "damaged"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, body, complaint):
    (file := tmp_path / "screen.yaml").write_text(HEAD + body)
    with pytest.raises(InputError, match=complaint):
        read_screen(file)
