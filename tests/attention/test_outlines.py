import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from support.gazes import EYE, toward

from gazegraph.attention.outlines import NOTHING, Disc, Rectangle, probabilities
from gazegraph.geometry import vectors

DEGREE = math.radians(1)
WALL = [(-0.2, -0.1, 0), (0.2, -0.1, 0), (0.2, 0.1, 0), (-0.2, 0.1, 0)]
angles = st.floats(-3.1, 3.1)


@pytest.mark.parametrize(
    ("radius", "offset"), [(0.5, 0), (0.5, 1.5), (2, 0), (2, 2), (8, 7), (8, 9)]
)
def test_a_discs_share_is_close_to_that_of_random_rays(radius, offset):
    spread = np.random.default_rng(0).normal((offset, 0), 1, (50_000, 2))
    share = Disc("", toward(0), radius * DEGREE).share(toward(offset), DEGREE, 0)
    assert share == pytest.approx(np.mean(np.hypot(*spread.T) < radius), abs=0.06)


@pytest.mark.parametrize("corners", [WALL, WALL[::-1]], ids=["front", "back"])
def test_a_rectangle_holds_all_at_its_middle_half_at_an_edge_and_nothing_behind(corners):
    wall = Rectangle("wall", EYE, corners)
    edge = vectors.normalised(vectors.minus((0.2, 0, 0), EYE))
    shares = [wall.share(ray, DEGREE, 0) for ray in (toward(0), edge, toward(30), toward(180))]
    assert shares == pytest.approx([1, 0.5, 0, 0], abs=1e-6)
    assert wall.depth(edge) == pytest.approx(math.hypot(0.2, 0.6))


def test_a_wider_error_radius_makes_the_answer_less_sure():
    pair = [Disc("a", toward(0), 0), Disc("b", toward(5), 0)]
    chances = [probabilities(pair, toward(1), sigma * DEGREE)["a"] for sigma in (1, 2, 4)]
    assert 1 > chances[0] > 0.95 > chances[1] > chances[2] > 0.3


@pytest.mark.parametrize(
    ("centre", "radius", "winner"),
    [((0, 0, 0), 0, "toy"), ((0, 0, 0.2), 0.05, "toy"), ((0, 0, -0.3), 0.05, "wall")],
    ids=["on it", "in front", "hidden"],
)
def test_overlapping_targets(centre, radius, winner):
    outlines = [Rectangle("wall", EYE, WALL), Disc.of_sphere("toy", EYE, centre, radius)]
    assert probabilities(outlines, toward(0), DEGREE)[winner] > 0.9


def test_eyes_win_over_the_face_that_they_are_in():
    outlines = [
        Disc.of_sphere(name, EYE, (0, 0, 0), r) for name, r in (("face", 0.1), ("eyes", 0.03))
    ]
    assert probabilities(outlines, toward(0), DEGREE)["eyes"] > 0.9
    assert probabilities(outlines, toward(7), DEGREE)["face"] > 0.9


@given(
    st.lists(st.tuples(*[st.floats(-1, 1)] * 3, st.floats(0, 2)), max_size=5),
    angles,
    st.floats(1e-3, 3),
)
def test_probabilities_sum_to_one(spheres, azimuth, sigma):
    outlines = [Disc.of_sphere(str(i), EYE, s[:3], s[3]) for i, s in enumerate(spheres)]
    chances = probabilities(
        [*outlines, Rectangle("w", EYE, WALL)], toward(math.degrees(azimuth)), sigma
    )
    assert sum(chances.values()) == pytest.approx(1)
    assert min(chances.values()) >= 0
    assert NOTHING in chances


@given(angles, angles, angles)
def test_rotations_agree_with_scipy(roll, pitch, yaw):
    matrix = Rotation.from_euler("xyz", [roll, pitch, yaw]).as_matrix()
    for turn in (vectors.from_roll_pitch_yaw(roll, pitch, yaw), vectors.from_axes(*matrix.T)):
        assert vectors.rotate(turn, (1, 2, 3)) == pytest.approx(matrix @ (1, 2, 3), abs=1e-9)
