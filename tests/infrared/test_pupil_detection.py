"""Pupil and glints, on rendered eyes with known answers and on a real clip."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lashes import with_dark_lashes_and_corners

from gazegraph.infrared.glints import find_glints
from gazegraph.infrared.pupil import find_pupil
from gazegraph.infrared.tracking import FeatureTracker
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.camera import CameraInfo
from gazegraph.sim.stills import infrared_still


def centre(pupil):
    return np.array([pupil.outline.cx, pupil.outline.cy])


@given(st.floats(0, 1), st.floats(0, 1), st.integers(0, 3))
def test_pupil_and_glints_are_found_to_a_fraction_of_a_pixel(x, y, seed):
    still = infrared_still(x, y, seed, seconds=3 * x)
    pupil = find_pupil(still.pixels)
    assert np.linalg.norm(centre(pupil) - still.pupil) < 0.25
    glints = find_glints(still.pixels, pupil.outline)
    shown = still.glints[np.isfinite(still.glints[:, 0])]
    assert len(glints) == len(shown)
    assert np.linalg.norm(shown[:, None] - glints, axis=2).min(axis=1).max() < 0.5


@pytest.mark.parametrize(
    ("scale", "gain", "noise"),
    [(0.5, 1, 0), (3, 1, 0), (1, 0.3, 1), (1, 1, 8)],
    ids=["small", "large", "dim", "noisy"],
)
def test_other_cameras(scale, gain, noise):
    still = infrared_still(0.3, 0.6)
    pixels = cv2.resize(still.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    pixels = cv2.convertScaleAbs(np.random.default_rng(0).normal(gain * pixels, noise))
    pupil = find_pupil(pixels)
    assert np.linalg.norm((centre(pupil) + 0.5) / scale - 0.5 - still.pupil) < 0.3
    assert len(find_glints(pixels, pupil.outline)) == 4


def test_a_lid_over_the_pupil_does_not_shift_it():
    still = infrared_still(0.5, 0.5, closure=0.5)
    pupil = find_pupil(still.pixels)
    assert pupil.seen < 0.8
    assert np.linalg.norm(centre(pupil) - still.pupil) < 0.6


@given(st.integers(1, 200), st.integers(1, 200), st.integers(0, 255))
def test_noise_and_blank_images_have_no_pupil(height, width, brightest):
    pixels = np.random.default_rng(height).integers(brightest + 1, size=(height, width), dtype="u1")
    assert find_pupil(pixels) is None


def statuses(frames, rate=60):
    tracker, info = FeatureTracker(), CameraInfo(Header(), *frames[0].shape)
    return [tracker.track(Header(n * SECOND // rate), f, info).status for n, f in enumerate(frames)]


def test_a_blink_is_told_from_darkness_a_long_absence_and_leaving_the_view():
    still, shut = infrared_still(0.5, 0.5), infrared_still(0.5, 0.5, closure=1).pixels
    assert statuses([shut, still.pixels, shut, shut // 20]) == [
        *(Status.LOST, Status.VALID, Status.BLINK, Status.LOST)
    ]
    assert statuses([still.pixels, shut], rate=1) == [Status.VALID, Status.LOST]
    edge = round(still.pupil[0]) - 20
    assert statuses([still.pixels[:, edge:], shut[:, edge:]]) == [Status.VALID, Status.OUT_OF_VIEW]


def test_follows_the_pupil_through_the_real_clip(shared_data):
    video, frames = cv2.VideoCapture(str(shared_data / "eyes/deepvog_clip/demo.mp4")), []
    while (frame := video.read()[1]) is not None:
        frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    frames = frames[:600]
    pupils = [find_pupil(frame) for frame in frames]
    lit = np.array([frame.mean() > 30 for frame in frames])
    radii = np.array([pupil.outline.r_major if pupil else np.nan for pupil in pupils])
    assert np.isfinite(radii[lit]).mean() > 0.97
    assert np.nanpercentile(np.abs(np.diff(radii)), 95) < 1.5


@pytest.mark.parametrize("seed", range(4))
def test_darker_lashes_and_corners_neither_hide_the_pupil_nor_pass_for_it(seed):
    still, shut = infrared_still(0.3, 0.6), infrared_still(0.3, 0.6, closure=1)
    pupil = find_pupil(with_dark_lashes_and_corners(still.pixels, still.pupil, seed))
    assert np.linalg.norm(centre(pupil) - still.pupil) < 0.5
    assert find_pupil(with_dark_lashes_and_corners(shut.pixels, still.pupil, seed)) is None


def test_an_iris_does_not_pass_for_a_pupil_that_is_too_small():
    assert find_pupil(infrared_still(0.5, 0.5).pixels, smallest_diameter=90) is None
