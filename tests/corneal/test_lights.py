"""The room's lights as a cue, on simulated sitters."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.eyes import degrees_between
from support.sitters import LAMP, LOOKS, WINDOW, Sitter

from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.highlights import find_highlights
from gazegraph.corneal.lights.room import Room
from gazegraph.corneal.limbus.lids import Lids
from gazegraph.errors import InputError
from gazegraph.files.storage import dump_yaml, parse_yaml
from gazegraph.geometry.ellipse import circle
from gazegraph.messages.attention import Transform
from gazegraph.messages.cues import FollowedEye

SECOND_PERSON = {"id": 2, "seat": (0.05, 0.03, 0.75), "bias": (-3.0, 5.0), "kappa": (4.0, 1.4)}


class Video:
    """Shows a sitter's looks, a third of a second each."""

    def __init__(self, room=None):
        self.estimator, self._frame, self.answer = Estimator(room), 0, None

    def watch(self, sitter, seconds, **changes):
        """Return each frame's error and its stated bound, in degrees."""
        rows = []
        for _ in range(round(30 * seconds)):
            self._frame += 1
            look = LOOKS[self._frame // 10 % len(LOOKS)]
            self.answer = self.estimator.estimate(
                replace(sitter.glimpse(look, self._frame), **changes)
            )
            gaze = self.answer.gaze
            rows.append(
                (degrees_between(gaze.direction, sitter.truth(look)), np.degrees(gaze.error95))
            )
        return np.transpose(rows)

    def calibrate(self, sitter):
        self.watch(sitter, 1)
        looks = [(sitter.glimpse(look), sitter.target(look)) for look in LOOKS[:5]]
        self.estimator.calibrate(sitter.id, looks)
        return self


def stored(room):
    return Room.from_document(parse_yaml(dump_yaml(room.to_document()), "text"), "text")


def longest_run(outside):
    return max(map(len, "".join(".x"[int(flag)] for flag in outside).split(".")))


@given(st.floats(-0.6, 0.6), st.floats(-0.5, 0.5), st.floats(14, 120))
def test_a_highlight_is_placed_to_a_fraction_of_a_pixel(x, y, radius):
    rows, columns = np.ogrid[: int(3 * radius), : int(3 * radius)]
    across, down = columns / radius - 1.5, rows / radius - 1.5
    picture = np.where(np.hypot(across, down) < 1, 50.0, 190.0)
    picture += 180 * np.exp(-((across - x) ** 2 + (down - y) ** 2) / 0.07**2 / 2)
    found = find_highlights(
        picture.clip(0, 255).astype(np.uint8), circle(*[1.5 * radius] * 2, radius)
    )
    assert found[:2] == pytest.approx((x, y), abs=0.025)


def test_bright_skin_between_lashes_is_no_highlight():
    picture = np.full((120, 120), 50, np.uint8)
    for y, level in ((32, 255), (66, 130)):
        cv2.circle(picture, (60, y), 3, level, cv2.FILLED)
    lids = Lids(np.array([[-0.3, -0.5, -0.3], [0.7, 0.9, 0.7]]))
    assert find_highlights(picture, circle(60, 60, 40), lids)[1::3] == pytest.approx(
        [0.15], abs=0.02
    )


@pytest.mark.parametrize(("lights", "saved"), [([LAMP], False), ([LAMP, WINDOW], True)])
def test_a_second_person_gains_from_the_first_ones_calibration(lights, saved):
    video = Video().calibrate(Sitter(lights=lights))
    video = Video(stored(video.estimator.room)) if saved else video
    errors, stated = video.watch(Sitter(**SECOND_PERSON, lights=lights), 1)
    assert errors.mean() < Video().watch(Sitter(**SECOND_PERSON, lights=lights), 1)[0].mean() / 2
    assert (errors < stated).all()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *(([LAMP], [np.add(LAMP, (step, 0, 0))]) for step in (0.2, 0.4, -1.2)),
        ([LAMP], [np.add(LAMP, (0, 0.25, 0))]),
        ([LAMP], []),
        *(([LAMP, WINDOW], [np.add(LAMP, (step, 0, 0)), WINDOW]) for step in (0.25,)),
        ([LAMP, WINDOW], [WINDOW]),
    ],
)
def test_moving_a_lamp_never_leaves_the_error_outside_its_bound_for_a_second(before, after):
    video, sitter = Video().calibrate(Sitter(lights=before)), Sitter(**SECOND_PERSON, lights=before)
    video.watch(sitter, 1.5)
    sitter.lights = after
    errors, stated = video.watch(sitter, 2.5)
    assert longest_run(errors > stated) < 30


def test_lights_that_come_back_are_known_at_once():
    video, sitter = Video().calibrate(Sitter()), Sitter(**SECOND_PERSON, lights=[(0, 0.9, -1)])
    without = video.watch(sitter, 3)[0].mean()
    sitter.lights = LAMP, WINDOW
    assert video.watch(sitter, 2)[0][15:].mean() < 0.6 * without


@pytest.mark.parametrize("has_tf", [False, True])
def test_a_camera_that_turns_is_followed_by_tf_and_else_noticed(has_tf):
    video, sitter = Video().calibrate(Sitter()), Sitter(**SECOND_PERSON)
    _, before = video.watch(sitter, 2)
    turn = np.radians(12)
    sitter.camera = cv2.Rodrigues(np.array([0, turn, 0]))[0]
    pose = Transform(rotation=(0, np.sin(turn / 2), 0, np.cos(turn / 2))) if has_tf else Transform()
    errors, stated = video.watch(sitter, 3, room_pose=pose)
    assert longest_run(errors > stated) < 30
    assert (errors.mean() < 3, np.median(stated) < 1.2 * np.median(before)) == (has_tf, has_tf)


def test_a_reflection_on_spectacles_is_not_taken_for_a_light():
    video = Video()
    errors, stated = video.watch(Sitter(lights=(), glare=True), 4)
    assert (errors < stated).all()
    assert errors[30:].mean() < Video().watch(Sitter(lights=()), 3)[0].mean() + 0.5


def test_one_person_cannot_make_the_room_sure_but_many_can():
    video, random = Video(), np.random.default_rng(0)
    video.watch(Sitter(), 2)
    soon = video.estimator.room.error
    errors, stated = video.watch(Sitter(), 5)
    assert video.estimator.room.error > 0.8 * soon
    assert (errors < stated).all()
    for who in range(2, 14):
        video.watch(Sitter(who, bias=random.normal(0, 3, 2)), 0.5)
    assert video.watch(Sitter(20, bias=(3, 5)), 1)[0].mean() < 3.5


@pytest.mark.parametrize("turn", [20, -30], ids=["outwards", "inwards"])
def test_the_lights_show_a_turned_eye_and_a_calibration_which_one_it_is(turn):
    video, sitter = Video().calibrate(Sitter()), Sitter(2, bias=(0, 3), left_turned_deg=turn)
    errors, stated = video.watch(sitter, 2)
    assert video.answer.followed_eye == FollowedEye.UNDECIDED
    assert np.mean(errors < stated) > 0.9
    errors, stated = video.calibrate(sitter).watch(sitter, 2)
    assert video.answer.followed_eye == FollowedEye.RIGHT
    assert errors.mean() < 1.5
    assert (errors < stated).all()
    assert video.watch(Sitter(3), 1)[0].mean() < 2


def test_no_eye_is_named_in_a_room_that_only_its_owner_has_shown():
    sitter = Sitter(left_turned_deg=20)
    video = Video().calibrate(sitter)
    errors, stated = video.watch(sitter, 2)
    assert video.answer.followed_eye == FollowedEye.UNDECIDED
    assert (errors < stated).all()


def room_of(*positions_mm, **more):
    lights = [{"position_mm": position} for position in positions_mm]
    return Room.from_document(
        {"format": "gazegraph/room", "version": 1, "lights": lights, **more}, "room"
    )


@pytest.mark.parametrize("seat", [(0, 0, 0.7), (0.2, -0.1, 0.6)])
def test_a_stated_light_serves_from_the_first_frame_at_any_seat(seat):
    sitter = Sitter(**SECOND_PERSON | {"seat": seat}, lights=[(0.15, -0.1, 0)])
    assert Video(room_of([150, -100, 0])).watch(sitter, 1)[0].mean() < 1.8


@pytest.mark.parametrize(
    ("positions", "more", "message"),
    [
        ([[0.2, 0.1, 0]], {}, "millimetres, not metres"),
        ([[200, 100]], {}, "x, y and z"),
        ([[200, float("nan"), 0]], {}, "x, y and z"),
        ([[200, 100, 0]] * 11, {}, "over 10 lights"),
        ([[200, 100, 0]], {"learnt_from": {"calibration": {"offset_deg": [0, 0]}}}, "error_deg"),
        ([[200, 100, 0]], {"version": 2}, "upgrade"),
    ],
)
def test_a_damaged_room_is_refused(positions, more, message):
    with pytest.raises(InputError, match=message):
        room_of(*positions, **more)
