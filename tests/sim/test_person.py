"""How the simulated person behaves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.arrays import angle_between
from gazegraph.messages.base import SECOND, Header, Side, Status
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.room import DISTANCE, TARGETS
from gazegraph.sim.scene import INFRARED_CAMERA, Scene

START = 1_800_000_000 * SECOND
RIG = load_rig()
ON, OFF = MarkerKind.STIMULUS_ON, MarkerKind.STIMULUS_OFF


def truth(scene, stamp):
    camera = RIG.narrow[0] if len(scene.sides) == 2 else INFRARED_CAMERA
    return scene.truth(scene.person.at(stamp), stamp, scene.viewpoint(camera))


def stamps(seconds, rate, start=START):
    return [start + index * SECOND // rate for index in range(int(seconds * rate))]


@given(st.integers(0, 99), st.integers(0, 2 * START))
def test_the_person_depends_on_seed_and_time_alone(seed, stamp):
    first, second = Scene.corneal(RIG, seed), Scene.corneal(RIG, seed)
    second.person.at(stamp + 12345678)
    assert repr(truth(first, stamp)) == repr(truth(second, stamp))


@given(st.integers(0, 99), st.integers(0, START))
def test_both_visual_axes_meet_the_target_and_lie_nasal_of_the_optical_ones(seed, stamp):
    moment = Scene.corneal(RIG, seed).person.at(stamp)
    for eye in moment.eyes:
        assert angle_between(eye.visual_axis, moment.target - eye.frame.origin) < 1e-5
        nasal = (eye.visual_axis - eye.optical_axis)[0] * (1 if eye.side == Side.RIGHT else -1)
        assert 2.5 < np.degrees(nasal) < 6.5


@pytest.mark.parametrize("scene", [Scene.corneal(RIG), Scene.infrared()], ids=["corneal", "ir"])
def test_the_eyes_blink_now_and_then_and_range_widely(scene):
    samples = [truth(scene, stamp) for stamp in stamps(14, 30)]
    directions = np.array([s.direction for s in samples if s.status == Status.VALID])
    blinks = [s for s in samples if s.status == Status.BLINK]
    assert 0.01 < len(blinks) / len(samples) < 0.1
    assert np.isnan(blinks[0].direction).all()
    assert np.degrees(np.median(angle_between(directions.mean(0), directions))) > 8


def test_saccades_join_all_the_targets_at_the_main_sequence_s_pace():
    person = Scene.corneal(RIG).person
    points = np.array([person.at(stamp).target for stamp in stamps(10, 200)])
    for direction in TARGETS.values():
        assert np.linalg.norm(points - DISTANCE * direction, axis=1).min() < 1e-9
    speeds = np.degrees(angle_between(points[1:], points[:-1])) * 200
    assert 400 < speeds.max() < 800
    assert 0.02 < np.mean(speeds > 1) < 0.1


def test_the_head_sways_as_far_as_it_is_told():
    person = Scene.corneal(RIG, sway=(0.001, 0.05)).person
    reach = np.abs([person.at(stamp).head.origin for stamp in stamps(60, 4)]).max(axis=0)
    np.testing.assert_allclose(reach[[0, 2]], (0.001, 0.05), rtol=0.1)


def test_a_stimulus_on_the_screen_holds_the_gaze_until_it_is_off():
    scene = Scene.infrared()
    before = truth(scene, START + SECOND // 10)
    scene.notice(Marker(Header(START), ON, screen_x=0.02, screen_y=0.97))
    scene.notice(Marker(Header(START + SECOND), MarkerKind.NOTE))
    scene.notice(Marker(Header(START + 3 * SECOND), OFF, screen_x=0.02, screen_y=0.97))
    assert repr(truth(scene, START + SECOND // 10)) == repr(before)
    held = [truth(scene, stamp) for stamp in stamps(2.5, 10, START + SECOND // 2)]
    points = [(g.screen_x, g.screen_y) for g in held if g.status == Status.VALID]
    np.testing.assert_allclose(points, [(0.02, 0.97)] * len(points), atol=1e-6)
    later = START + 4 * SECOND
    np.testing.assert_allclose(
        scene.person.at(later).target, Scene.infrared().person.at(later).target
    )


@pytest.mark.parametrize(
    ("frame", "position", "followed"),
    [
        pytest.param("wide_optical_frame", (0.1, -0.2, 0.0), True, id="ahead"),
        pytest.param("wide_optical_frame", (0.0, 0.0, 2.0), False, id="behind the head"),
        pytest.param("wide_optical_frame", (np.nan, 0.0, 0.0), False, id="NaN"),
        pytest.param("map", (0.1, -0.2, 0.0), False, id="unknown frame"),
    ],
)
def test_a_stimulus_in_space_is_followed_if_it_can_be_seen(frame, position, followed):
    scene, later = Scene.corneal(RIG), START + SECOND
    free = scene.frame.from_parent(scene.person.at(later).target)
    scene.notice(Marker(Header(START, frame), ON, position=position))
    target = scene.frame.from_parent(scene.person.at(later).target)
    np.testing.assert_allclose(target, position if followed else free, atol=1e-9)
