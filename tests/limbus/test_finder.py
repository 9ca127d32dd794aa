"""The limbus in simulated pictures, and what is said when there is none."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.bags import read_rows
from support.eyes import FRAME, still, true_ellipse, view_of

from gazegraph.corneal.limbus.finder import EdgeFinder, find_any_size
from gazegraph.corneal.limbus.tracking import FINDERS, EyeTracker
from gazegraph.errors import InputError
from gazegraph.geometry.ellipse import apart, circle, mean_radius, moved, to_coefficients
from gazegraph.messages.base import SECOND, Status


def error_share(found, truth):
    return max(apart(found, truth), abs(mean_radius(found) - mean_radius(truth))) / truth.r_major


@pytest.mark.parametrize(("radius", "share"), [(15, 0.08), (30, 0.04), (110, 0.015), (300, 0.015)])
@pytest.mark.parametrize("seed", [0, 3])
def test_any_size_is_found_from_a_rough_radius(radius, share, seed):
    eye = still((8, -5), seed=seed)
    truth = true_ellipse(eye.limbus)
    scale = radius / truth.r_major
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    pixels = cv2.resize(eye.pixels, None, fx=scale, fy=scale, interpolation=how)
    for guess in (0.85, 1.18):
        found = EdgeFinder().find(pixels, guess * radius)
        assert error_share(found.ellipse, moved(truth, *[(scale - 1) / 2] * 2, scale)) < share


def as_infrared(pixels):
    """Grey, with an iris nearly as pale as the sclera and the pupil still black."""
    levels = np.interp(pixels[..., 2], [0, 45, 85, 255], [0, 20, 140, 230])
    return levels.astype(np.uint8)


@pytest.mark.parametrize(
    "light",
    [as_infrared, lambda p: p // 4, lambda p: (p * (0.5, 0.8, 1)).astype(np.uint8)],
    ids=["infrared", "dim", "warm"],
)
def test_the_light_does_not_matter(light):
    eye = still((8, -5), seed=1)
    found = EdgeFinder().find(light(eye.pixels), 116)
    assert error_share(found.ellipse, true_ellipse(eye.limbus)) < 0.03


@pytest.mark.parametrize("seed", range(3))
def test_an_eye_in_shadow_is_found_beside_lit_features(seed):
    eye = still(seed=seed)
    lit = np.full((320, 448, 3), 250, np.uint8)
    for x in (60, 220, 380):
        cv2.rectangle(lit, (x - 45, 0), (x + 45, 320), (140, 150, 170), cv2.FILLED)
    found = EdgeFinder().find(np.hstack([eye.pixels // 4, lit]), 116)
    assert error_share(found.ellipse, true_ellipse(eye.limbus)) < 0.03


@pytest.mark.parametrize("seed", range(3))
def test_large_glints_do_not_shrink_the_pupil(seed):
    eye = still(seed=seed)
    pupil, pixels = EdgeFinder().find(eye.pixels, 116).pupil.ellipse, eye.pixels.copy()
    for side in (-0.5, 0.5):
        place = round(pupil.cx + side * pupil.r_major), round(pupil.cy - 0.5 * pupil.r_major)
        cv2.circle(pixels, place, round(0.5 * pupil.r_major), (255, 255, 255), cv2.FILLED)
    found = EdgeFinder().find(cv2.GaussianBlur(pixels, (0, 0), 4), 116)
    assert error_share(found.pupil.ellipse, pupil) < 0.12


@pytest.mark.parametrize("lean", [0, 30, 60])
def test_a_dark_band_as_wide_as_an_iris_is_none(lean):
    pixels = np.full((160, 200, 3), (150, 170, 200), np.uint8)
    cv2.line(pixels, (100 - lean, -20), (100 + lean, 180), (25, 25, 25), 48, cv2.LINE_AA)
    assert EdgeFinder().find(cv2.GaussianBlur(pixels, (0, 0), 1), 25) is None


@pytest.mark.parametrize("light", [np.asarray, as_infrared], ids=["colour", "infrared"])
@pytest.mark.parametrize("margin", [0, 600])
def test_the_size_can_be_left_open(light, margin):
    eye = still()
    pixels = cv2.copyMakeBorder(light(eye.pixels), 0, margin, 0, margin, cv2.BORDER_REPLICATE)
    assert error_share(find_any_size(pixels).ellipse, true_ellipse(eye.limbus)) < 0.03


def test_a_whole_eye_in_shadow_does_not_pass_for_its_iris(shared_data):
    found = find_any_size(cv2.imread(str(shared_data / "eyes/eyetab/erroll3_l.png")))
    assert found.ellipse.r_major < 35


def test_an_iris_a_radius_off_centre_is_found():
    eye = still()
    pixels = cv2.copyMakeBorder(eye.pixels, 160, 0, 0, 200, cv2.BORDER_REPLICATE)
    found = EdgeFinder().find(pixels, 116)
    assert error_share(found.ellipse, moved(true_ellipse(eye.limbus), 0, 160)) < 0.02


def test_a_half_closed_eye_is_a_blink_until_it_holds_still():
    tracker, eyes = EyeTracker(), [still(closure=closure) for closure in (0, 0.45, 0, 0.45, 0.45)]
    found = [tracker.track(view_of(e), e.pixels, n * FRAME).status for n, e in enumerate(eyes)]
    assert found == [Status.VALID, Status.BLINK, Status.VALID, Status.BLINK, Status.VALID]


@pytest.mark.parametrize(("method", "share"), [("default", 0.02), ("paper", 0.1)])
def test_a_blink_is_told_from_loss_and_blur_and_tracking_recovers(method, share):
    tracker, open_eye, closed = EyeTracker(method), still(), still(closure=1.0)
    blurred = cv2.GaussianBlur(open_eye.pixels, (0, 0), 25)

    def track(pixels, stamp):
        return tracker.track(view_of(open_eye), pixels, stamp)

    assert track(closed.pixels, 0).status == Status.LOST
    assert track(open_eye.pixels, FRAME).status == Status.VALID
    assert track(closed.pixels, 2 * FRAME).status == Status.BLINK
    assert track(closed.pixels, 2 * SECOND).status == Status.LOST
    if method == "default":
        assert track(blurred, 3 * SECOND).status == Status.DEFOCUSED
    for stamp in (4 * SECOND, 4 * SECOND + FRAME):
        assert (
            error_share(track(open_eye.pixels, stamp).ellipse, true_ellipse(open_eye.limbus))
            < share
        )


def test_tracking_follows_the_full_image_when_the_crop_moves(monkeypatch):
    eye, tracker = still(), EyeTracker()
    first = tracker.track(view_of(eye), eye.pixels, 0)
    monkeypatch.setattr("gazegraph.corneal.limbus.finder.search", lambda *_: [])
    roi = replace(eye.camera_info.roi, x_offset=eye.camera_info.roi.x_offset + 80)
    view = replace(view_of(eye), camera_info=replace(eye.camera_info, roi=roi))
    second = tracker.track(view, eye.pixels[:, 80:], FRAME)
    assert apart(moved(second.ellipse, 80, 0), first.ellipse) < 0.5


@settings(max_examples=25)
@given(
    st.integers(1, 90),
    st.integers(1, 90),
    st.floats(6, 80),
    st.sampled_from([1, 2, 256]),
    st.sampled_from(list(FINDERS)),
)
def test_blank_and_noisy_pictures_of_any_shape_hold_no_iris(height, width, radius, levels, method):
    pixels = np.random.default_rng(height).integers(0, levels, (height, width, 3), np.uint8)
    found = FINDERS[method]().find(pixels, radius, None)
    assert found is None or (method == "paper" and levels == 256)


@settings(max_examples=40)
@given(st.integers(0, 300), st.integers(0, 220), st.integers(2, 448), st.sampled_from([0, 1, 4]))
def test_any_part_of_an_eye_in_any_exposure_gives_finite_outlines(left, top, size, gain):
    pixels = cv2.convertScaleAbs(still().pixels[top : top + size, left : left + size], alpha=gain)
    found = EdgeFinder().find(pixels, 116, circle(224 - left, 160 - top, 116))
    for seen in filter(None, (found.limbus, found.pupil) if found else ()):
        assert np.isfinite([*to_coefficients(seen.ellipse), *seen.edges]).all()
    assert gain or found is None


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"depth": np.nan}, Status.LOST),
        ({"head_roll": np.inf}, Status.LOST),
        ({"depth": 0.001}, Status.LOST),
        ({"depth": 20.0}, Status.TOO_FAR),
    ],
)
def test_an_impossible_view_is_not_answered(change, status):
    eye = still()
    assert EyeTracker().track(replace(view_of(eye), **change), eye.pixels).status == status


def test_an_uncalibrated_camera_is_named():
    eye = still()
    view = replace(view_of(eye), camera_info=replace(eye.camera_info, k=np.zeros(9)))
    with pytest.raises(InputError, match="uncalibrated"):
        EyeTracker().track(view, eye.pixels)


def test_real_photographs_at_their_own_size(shared_data):
    folder, misses = shared_data / "eyes/london", []
    for row in read_rows(folder / "labels.csv"):
        found = EdgeFinder().find(cv2.imread(str(folder / row["file"])), 18)
        centre = complex(found.ellipse.cx, found.ellipse.cy) if found else np.inf
        misses.append(abs(centre - complex(float(row["cx"]), float(row["cy"]))))
    assert np.mean(np.array(misses) < 3) > 0.95


def test_the_iris_is_followed_through_a_real_infrared_clip(shared_data):
    video = cv2.VideoCapture(str(shared_data / "eyes/deepvog_clip/demo.mp4"))
    finder, found, on_pupil = EdgeFinder(), None, []
    for _ in range(150):
        pixels = video.read()[1]
        if found := finder.find(pixels, 112, found and found.ellipse):
            y, x = np.nonzero(pixels[40:, :, 1] < 25)
            centre = complex(found.ellipse.cx, found.ellipse.cy - 40)
            on_pupil.append(abs(centre - complex(np.median(x), np.median(y))) < 40 if len(x) else 1)
    assert len(on_pupil) > 130
    assert np.mean(on_pupil) > 0.95


def real_eyes(shared_data, name):
    """Yield the eyes of the sitters whom the network was not trained on."""
    folder = shared_data / "eyes" / name
    for number, row in enumerate(read_rows(folder / "labels.csv")):
        if number // 2 % 4 == 0:
            label = circle(*(float(row[key]) for key in ("cx", "cy", "r_major")))
            yield cv2.imread(str(folder / row["file"])), label


def inside(pixels, label, share):
    y, x = np.indices(pixels.shape[:2])
    return (np.hypot(x - label.cx, y - label.cy) < share * label.r_major)[..., None]


def smiling(pixels, label):
    top, bottom = (round(label.cy + share * label.r_major) for share in (-0.35, 0.5))
    result, shift = pixels.copy(), round(0.5 * label.r_major)
    result[shift:top], result[bottom:-shift] = pixels[: top - shift], pixels[bottom + shift :]
    return result


LOOKS = {
    "as they are": lambda pixels, _: pixels,
    "pale": lambda p, label: np.where(
        inside(p, label, 0.9) ^ inside(p, label, 0.35), p // 2 + 90, p
    ),
    "candlelight": lambda pixels, _: (pixels * (0.15, 0.45, 1)).astype(np.uint8),
    "blue light": lambda pixels, _: (pixels * (1, 0.6, 0.2)).astype(np.uint8),
    "smiling": smiling,
}


@pytest.mark.parametrize("look", LOOKS)
def test_ordinary_irises_are_not_refused(shared_data, look):
    for pixels, label in real_eyes(shared_data, "london"):
        found = EdgeFinder().find(LOOKS[look](pixels, label), 18)
        assert error_share(found.ellipse, label) < 0.25


def test_no_pupil_is_reported_in_a_dark_iris_that_shows_none(shared_data):
    random, pupils = np.random.default_rng(0), []
    for pixels, label in real_eyes(shared_data, "london"):
        dark = random.normal(28, 2, pixels.shape).astype(np.uint8)
        glints = pixels.min(axis=2, keepdims=True) > 170
        pixels = np.where(inside(pixels, label, 0.9) & ~glints, dark, pixels)
        pupils.append(EdgeFinder().find(pixels, 18).pupil)
    assert not any(pupils)


@pytest.mark.parametrize("colour", [(215, 215, 215), (90, 110, 190)], ids=["white", "red"])
def test_no_edge_is_taken_from_a_lid_of_any_colour(colour):
    eye = still()
    truth, pixels = true_ellipse(eye.limbus), eye.pixels.copy()
    lid = round(truth.cy - 0.55 * truth.r_major)
    pixels[:lid], pixels[lid - 4 : lid] = colour, 40
    _, heights, _ = EdgeFinder().find(pixels, 116).limbus.edges.reshape(-1, 3).T
    assert heights.min() > lid


def test_a_fixation_is_followed_by_its_edges_until_the_eye_turns(monkeypatch):
    eye, turned, finder = still(), still((6, 0)), EdgeFinder()
    truth = true_ellipse(eye.limbus)
    first = found = finder.find(eye.pixels, 116, truth)
    with monkeypatch.context() as patched:
        patched.delattr("gazegraph.corneal.limbus.finder.look_at")
        for shift in ((0.4, -0.3), (9.5, 3.2), (18.3, 6.0)):
            matrix = np.column_stack([np.eye(2), shift])
            pixels = cv2.warpAffine(eye.pixels, matrix, (448, 320), borderMode=cv2.BORDER_REPLICATE)
            found = finder.find(pixels, 116, found.ellipse)
            assert apart(found.ellipse, moved(first.ellipse, *shift)) < 0.15
            assert apart(found.pupil.ellipse, moved(first.pupil.ellipse, *shift)) < 0.15
    afresh = EdgeFinder().find(turned.pixels, 116, truth)
    assert finder.find(
        turned.pixels, 116, replace(found.ellipse, cx=truth.cx, cy=truth.cy)
    ).ellipse.r_minor == pytest.approx(afresh.ellipse.r_minor, abs=0.3)
