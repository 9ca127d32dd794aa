"""The pictures agree with the truth that goes with them."""

import cv2
import numpy as np
import pytest
from support.eyes import marked_reflection, rising_edges

from gazegraph.arrays import angle_between
from gazegraph.corneal.reflection import mirror
from gazegraph.geometry.ellipse import circle, distances, fit_ellipse
from gazegraph.messages.base import SECOND, Side, Status
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.room import Lamp, Room
from gazegraph.sim.scene import Scene
from gazegraph.sim.stills import eye_still, infrared_still


def linear(pixels):
    return ((pixels / 255) ** 2.2).astype(np.float32)


def centroid(weights, near, reach):
    y, x = np.indices(weights.shape)
    weights = weights * (np.hypot(x - near[0], y - near[1]) < reach)
    return np.array([(x * weights).sum(), (y * weights).sum()]) / weights.sum()


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize(("below", "beside"), [(20, 0), (-15, 0), (0, 20)])
def test_the_limbus_is_the_half_way_edge_in_linear_light(side, below, beside):
    still = eye_still("partner_face", side, 1, 3.0, below, beside)
    light, middle = linear(still.pixels[..., 1]), still.limbus.mean(0)
    shares = np.linspace(0.92, 1.08, 161)
    for point in still.limbus[[-3, 0, 3, 29, 32, 35]]:
        path = (middle + np.outer(shares, point - middle)).astype(np.float32)
        profile = cv2.remap(light, path[:, :1], path[:, 1:], cv2.INTER_LINEAR).ravel()
        half = (profile[:20].mean() + profile[-20:].mean()) / 2
        crossing = shares[np.argmax(profile > half)]
        assert abs(crossing - 1) * np.linalg.norm(point - middle) < 0.5


@pytest.mark.parametrize("side", Side)
def test_the_fixated_ball_is_mirrored_at_the_true_reflection(side):
    still = eye_still("ball", side, seconds=2.0)
    stated = marked_reflection(still)
    redness = still.pixels[..., 2].astype(int) - still.pixels[..., 1] > 40
    assert np.linalg.norm(centroid(redness, stated, 12) - stated) < 0.5
    ray = np.linalg.solve(still.camera_info.image_matrix(), [*stated, 1])
    point, onward = mirror(ray, np.array(still.truth.origin), 0.0078)
    assert angle_between(onward, still.target - point) < 1e-4


def test_a_closed_eye_shows_no_sclera():
    assert (eye_still().pixels.min(axis=2) > 170).mean() > 0.1
    assert not (eye_still(closure=1).pixels.min(axis=2) > 170).any()


@pytest.mark.parametrize("point", [(0.5, 0.5), (0.1, 0.1), (0.9, 0.1), (0.9, 0.9)])
def test_the_infrared_pupil_and_glints_are_where_the_truth_says(point):
    still = infrared_still(*point, seconds=5.0)
    assert still.pixels.shape == (480, 640)
    assert (still.truth.screen_x, still.truth.screen_y) == pytest.approx(point)
    for glint in still.glints:
        found = centroid(np.maximum(linear(still.pixels) - 0.6, 0), glint, 8)
        assert np.linalg.norm(found - glint) < 0.3
    guess = circle(*still.pupil + 1, 27)
    edges = rising_edges(still.pixels, guess)
    pupil, _ = fit_ellipse(edges, guess, 0.3, reach=8)
    assert np.linalg.norm(still.pupil - (pupil.cx, pupil.cy)) < 0.3
    assert np.median(np.abs(distances(pupil, edges))) < 0.3


def test_lids_hide_the_glints():
    still = infrared_still(0.5, 0.5, closure=1)
    assert still.truth.status == Status.BLINK
    assert np.isnan(still.glints).all()
    assert still.pixels.max() < 200


def test_a_film_stays_within_a_pixel_of_the_exact_pictures_and_follows_the_lamps():
    scene = Scene.corneal(load_rig(), room=Room(lamps=[Lamp(20, 10)]))
    view, close_up = scene.viewpoint(load_rig().narrow[0]), scene.close_up()
    view = view.window(100, 500, 700, 500)
    for frame in range(24):
        if frame == 12:
            scene.room.lamps = [Lamp(-30, 10)]
        stamp = 3 * SECOND + frame * SECOND // 30
        moment = scene.person.at(stamp)
        pixels = close_up.film(view, moment, stamp)
        (glint,) = close_up.eyes.glints(view, moment.eyes[Side.RIGHT])
        assert np.linalg.norm(centroid(pixels[..., 0] > 200, glint, 12) - glint) < 1
    scene.room.lamps = []
    assert close_up.film(view, moment, stamp)[round(glint[1]), round(glint[0])].max() < 150
