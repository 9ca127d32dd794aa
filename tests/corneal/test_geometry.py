"""Ellipses, the mirror and the eye model, against their definitions."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.eyes import degrees_between, exact_limbus, rising_edges

from gazegraph.arrays import unit
from gazegraph.corneal.anatomy import INDEX, Belief, population
from gazegraph.corneal.reflection import mirror, reflection_point
from gazegraph.corneal.shape.model_fit import Explanation, ModelFit
from gazegraph.corneal.shape.observation import observe
from gazegraph.geometry.ellipse import (
    circle,
    directions,
    distances,
    fit_ellipse,
    from_coefficients,
    outline,
    to_coefficients,
)
from gazegraph.messages.base import Header, Pose, Side
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.limbus import Ellipse

between = st.floats
ellipses = st.builds(
    Ellipse, between(-99, 99), between(-99, 99), between(41, 60), between(30, 40), between(0, 3.1)
)


@given(ellipses)
def test_coefficients_describe_the_same_outline(ellipse):
    again = from_coefficients(to_coefficients(ellipse))
    assert distances(again, outline(ellipse, directions(12))) == pytest.approx(0, abs=1e-9)


@given(ellipses)
def test_the_fit_passes_over_outliers(ellipse):
    points = outline(ellipse, directions(60))
    points[::6] += 30
    start = replace(ellipse, cx=ellipse.cx + 2, r_minor=ellipse.r_minor + 2)
    fitted, _ = fit_ellipse(points, start, 0.05, reach=6)
    assert to_coefficients(fitted) == pytest.approx(to_coefficients(ellipse), abs=0.1)


def test_edges_are_found_between_pixels():
    y, x = np.mgrid[:100, :100]
    image = 120 + 90 * np.tanh((np.hypot(x - 50.3, y - 48.6) - 30.4) / 1.5)
    points = rising_edges(image.round().astype(np.uint8), circle(50, 50, 29))
    assert distances(circle(50.3, 48.6, 30.4), points) == pytest.approx(0, abs=0.12)


@given(between(-1, 1), between(-1, 1), between(0.2, 5))
def test_the_mirror_shows_a_thing_at_its_reflection_point(x, y, distance):
    centre, direction = np.array([0.04, -0.03, 0.5]), unit(np.array([x, y, -1]))
    point = reflection_point(direction, centre, 0.0078, distance)
    hit, mirrored = mirror(point, centre, 0.0078)
    assert hit == pytest.approx(point, abs=1e-9)
    assert degrees_between(mirrored, centre + distance * direction - point) < 0.01


def test_a_ray_beside_the_cornea_mirrors_nothing():
    assert np.isnan(mirror(np.array([0.1, 0, 1]), np.array([0, 0, 0.5]), 0.0078)).all()


@given(
    between(0.25, 0.8), between(0, 6.28), between(-0.3, 0.3), between(-0.4, 0.4), between(-0.2, 0.2)
)
def test_the_pose_is_recovered_in_full_perspective_through_a_lens(tilt, heading, off, roll, k1):
    """An oval limbus on an aspheric cornea, projected point by point."""
    traits = population().mean
    radius, cornea, asphericity = traits[
        [INDEX[name] for name in ("limbus_radius_mm", "cornea_radius_mm", "cornea_asphericity")]
    ]
    flat = directions(48) * radius * (1 + traits[INDEX["limbus_oval"]] * np.array([1, -1]))
    squared = (flat**2).sum(axis=1)
    height = cornea - squared / (cornea + np.sqrt(cornea**2 - (1 + asphericity) * squared))
    turns = [0, off, 0], [tilt * np.cos(heading), tilt * np.sin(heading), 0], [0, 0, roll]
    aim, tilted, rolled = (cv2.Rodrigues(np.array(turn, float))[0] for turn in turns)
    axes, centre = aim @ tilted @ rolled, aim @ [0, 0, 300]
    points = centre + np.column_stack([flat, -height]) @ axes.T
    matrix, lens = (
        np.array([[5000, 0, 900], [0, 5100, 700], [0, 0, 1.0]]),
        np.array([k1, 0, 0, 0, 0]),
    )
    pixels = cv2.projectPoints(points, np.zeros(3), np.zeros(3), matrix, lens)[0][:, 0]
    info = CameraInfo(Header(), 9000, 9000, d=lens, k=matrix.ravel())
    view = EyeCamera(Side.RIGHT, info, Pose(), points[:, 2].mean() / 1000, 0.001, 0.0058, roll)
    seen = observe(exact_limbus(view, pixels))
    traits[INDEX["usual_tilt_right"]] = -np.tan(off / 2)  # at the camera, as in the turns above
    belief = Belief(traits, population().covariance * 1e-6)
    (options,) = ModelFit().hypotheses([seen], [[Explanation(belief)]])
    errors = [degrees_between(seen.to_frame @ axis, -axes[:, 2]) for axis in options.optical_axes]
    assert min(errors) < 0.3
    assert 1000 * seen.in_frame(options.corneas[np.argmin(errors)]) == pytest.approx(
        centre, abs=0.5
    )
