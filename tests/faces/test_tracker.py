"""Ids and readings through a video, on photographs of real people that are moved about."""

from dataclasses import replace
from itertools import count

import cv2
import numpy as np
import pytest
from support.portraits import Sitter, photograph

from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.faces import follower
from gazegraph.faces.finder import BlazeFace
from gazegraph.faces.identity import EdgeDirections, Embedding
from gazegraph.faces.mesh import FaceMesh, FaceShape
from gazegraph.faces.stills import StillReader
from gazegraph.faces.tracker import FaceTracker
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.people import NOBODY, Method
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.stills import people_still

CAMERA = load_rig().wide
SKIN = 140, 160, 210


class Film:
    """A tracker that is shown ten frames a second."""

    def __init__(self, **options):
        self.tracker, self._stamps = FaceTracker(**options), count(0, SECOND // 10)

    def show(self, pixels, frames=1):
        infos = (CAMERA.camera_info(next(self._stamps)) for _ in range(frames))
        return [self.tracker.update(pixels, info) for info in infos][-1]

    def ids(self, *sitters, frames=1):
        """Return the ids in the last of some frames, from the picture's left to its right."""
        people = self.show(scene(*sitters), frames).people
        return [person.id for person in sorted(people, key=lambda person: person.box.x_offset)]


def scene(*sitters):
    return photograph(sitters, CAMERA, CAMERA.camera_info())[0]


def with_closed_eyes(sitter):
    """Draw each cheek up over its eye, and a line of lashes on it."""
    pixels = sitter.pixels.copy()
    for x, y, radius in sitter.labels.round().astype(int).tolist():
        lid = (*pixels[y + 4 * radius, x, :3].tolist(), 255)
        cv2.ellipse(pixels, (x, y), (3 * radius, 3 * radius // 2), 0, 0, 360, lid, -1)
        cv2.ellipse(pixels, (x, y), (5 * radius // 2, radius // 2), 0, 0, 180, (30, 30, 40, 255), 6)
    return replace(sitter, pixels=pixels)


def pretend_pose(monkeypatch, **angles):
    """A flat photograph cannot turn, so the mesh is made to say that it has."""
    fit = FaceMesh._fit

    def turned(*arguments):
        shape = fit(*arguments)
        return replace(shape, pose=replace(shape.pose, **angles))

    monkeypatch.setattr(FaceMesh, "_fit", turned)


@pytest.fixture
def ann(shared_data):
    return Sitter.number(shared_data, 0, at=(0, 0, 0.6))


@pytest.fixture
def bob(shared_data):
    return Sitter.number(shared_data, 4, at=(0, 0, 0.6))


@pytest.mark.parametrize("all_models", [True, False], ids=["all models", "MediaPipe's alone"])
def test_a_stranger_in_the_same_place_is_someone_else(ann, bob, all_models):
    film = Film(method="landmarks")
    if not all_models:
        film.tracker.reader.finder, film.tracker.roster.describer = BlazeFace(), EdgeDirections()
    assert [film.ids(sitter, frames=2) for sitter in (ann, bob, ann)] == [[1], [2], [1]]


def test_after_a_cut_the_place_does_not_vouch_for_a_half_hidden_face(ann, bob, monkeypatch):
    monkeypatch.setattr(FaceShape, "is_bare", False)
    monkeypatch.setattr(Embedding, "possible", -1)  # as between two children
    film, elsewhere = Film(), scene(bob)
    elsewhere[:, :200] = elsewhere[:, 440:] = 255
    here = scene(ann)
    here[:, :200] = 0
    assert [film.show(pixels, 2).people[0].id for pixels in (here, elsewhere, here)] == [1, 2, 1]


def test_an_id_given_on_trust_is_taken_back_when_the_face_shows(ann, bob, monkeypatch):
    film = Film()
    film.ids(ann, frames=2)
    with monkeypatch.context() as hidden:
        hidden.setattr(FaceShape, "is_bare", False)
        hidden.setattr(Embedding, "possible", -1)
        assert film.ids(bob, frames=12) == [1]
    assert film.ids(bob, frames=12) == [2]
    assert film.ids(ann, frames=2) == [1]


def test_people_who_leave_and_swap_seats_keep_their_ids(ann, bob):
    film = Film()
    left, right = film.ids(ann.moved(x=-0.15), bob.moved(x=0.15), frames=2)
    assert film.ids(frames=25) == []
    assert film.ids(bob.moved(x=-0.15, z=0.2), ann.moved(x=0.1, roll_deg=15), frames=2) == [
        right,
        left,
    ]


def test_an_id_lasts_while_the_head_rolls_and_recedes(ann):
    film, steps = Film(), np.linspace(0, 1, 12)
    moves = (ann.moved(0.1 * step, z=0.6 * step, roll_deg=60 * step) for step in steps)
    assert [film.ids(sitter) for sitter in moves] == [[1]] * len(steps)
    assert np.degrees(film.tracker.roster.known[1].pose.roll) == pytest.approx(60, abs=5)


def test_an_id_outlasts_a_hand_that_passes_before_the_face(ann):
    film, clear, seen = Film(), scene(ann), set()
    film.show(clear, 2)
    for x in range(180, 500, 40):
        hidden = cv2.ellipse(clear.copy(), (x, 260), (60, 110), 0, 0, 360, SKIN, -1)
        seen |= {person.id for person in film.show(hidden).people}
    assert film.show(clear, 2).the_subject().id == 1
    assert seen == {1}


def test_eight_people_get_an_id_each_and_a_ninth_none(shared_data):
    places = [(x, y, 1.3) for y in (-0.33, 0, 0.33) for x in (-0.4, 0, 0.4)]
    sitters = [Sitter.number(shared_data, index, at=at) for index, at in enumerate(places)]
    assert sorted(Film(method="landmarks").ids(*sitters, frames=2)) == list(range(1, 9))


def test_in_hindsight_the_subject_is_not_the_experimenter_who_started_the_camera(ann, bob):
    film = Film(method="landmarks")
    film.ids(ann, frames=3)
    (stayer,) = film.ids(bob, frames=5)
    assert film.tracker.main_person() == film.tracker.subject != stayer
    film.ids(bob, frames=5)
    assert film.tracker.main_person() == stayer


def test_half_a_face_at_the_edge_is_not_the_subject(ann, bob):
    film, half = Film(), ann.moved(x=0.3)
    people = film.show(scene(half), 2)
    assert (len(people.people), people.subject) == (1, NOBODY)
    assert film.show(scene(half, bob.moved(x=-0.2)), 2).the_subject().box.x_offset < 200


@pytest.mark.parametrize("y", [-0.24, -0.25, -0.27])
def test_a_face_whose_eyes_are_above_the_picture_is_nobody(ann, bob, y):
    assert Film().ids(ann.moved(-0.15, y), bob.moved(0.15, y)) == []


@pytest.mark.parametrize("method", ["network", "landmarks"])
def test_closed_eyes_are_a_blink_in_that_very_frame(ann, method):
    film, shut = Film(method=method), with_closed_eyes(ann)
    frames = [film.show(scene(sitter)).the_subject() for sitter in (ann, ann, shut, ann)]
    assert [person.status for person in frames].index(Status.BLINK) == 2
    assert np.isnan(frames[2].direction).all()
    assert frames[3].status is Status.VALID


@pytest.mark.parametrize(("pitch", "lasting"), [(0.0, Status.BLINK), (-0.6, Status.VALID)])
def test_lids_that_stay_low_on_a_bowed_head_are_a_look_down(ann, monkeypatch, pitch, lasting):
    pretend_pose(monkeypatch, pitch=pitch)
    film, pixels = Film(), scene(with_closed_eyes(ann))
    assert film.show(pixels, 3).the_subject().status is Status.BLINK
    person = film.show(pixels, 4).the_subject()
    assert person.status is lasting
    assert lasting is Status.BLINK or person.direction[1] > 0.5


def test_a_head_turned_too_far_answers_from_its_pose_with_a_wide_error(ann, monkeypatch):
    def answer():
        info = CAMERA.camera_info()
        person = StillReader().people(scene(ann), info).the_subject()
        return person, Estimator().estimate(Glimpse(info.header, 1, person)).gaze

    facing = answer()[1]
    pretend_pose(monkeypatch, yaw=np.radians(65))
    person, gaze = answer()
    assert (person.method, gaze.status) == (Method.HEAD, Status.VALID)
    assert gaze.direction[0] == pytest.approx(np.sin(np.radians(65)), abs=0.05)
    assert gaze.error95 > 3 * facing.error95


@pytest.mark.parametrize(("distance", "light"), [(0.3, 1), (1.5, 1), (0.6, 1 / 8)])
def test_a_look_into_the_lens_is_read_near_far_and_in_the_dark(ann, distance, light):
    pixels = cv2.convertScaleAbs(scene(replace(ann, at=(0, 0, distance))), alpha=light)
    person = StillReader().people(pixels, CAMERA.camera_info()).the_subject()
    assert person.head.position[2] == pytest.approx(distance, rel=0.1)
    assert np.degrees(np.arccos(-person.direction[2])) < 10


@pytest.mark.parametrize("roll_deg", [45, 90, -135, 180])
def test_someone_who_lies_down_is_read_like_anyone(ann, roll_deg):
    film = Film()
    (person,) = film.show(scene(replace(ann, roll_deg=roll_deg)), 8).people
    assert np.cos(person.head_roll - np.radians(roll_deg)) > 0.99
    assert np.degrees(np.arccos(-person.direction[2])) < 10


def test_a_thorough_reading_follows_a_shift_too_small_to_notice(ann, monkeypatch):
    monkeypatch.setattr(follower, "_NEW_GAZE", 1)
    pixels = ann.pixels.copy()
    for x, y, radius in ann.labels.round().astype(int).tolist():
        iris = np.s_[y - radius : y + radius, x - 2 * radius : x + 2 * radius]
        pixels[iris] = np.roll(pixels[iris], radius // 3, axis=1)
    shifted, misses = scene(replace(ann, pixels=pixels)), []
    still = StillReader().people(shifted, CAMERA.camera_info()).the_subject()
    for film in (Film(thorough=True), Film()):
        film.show(scene(ann), 12)
        misses.append(abs(film.show(shifted, 6).the_subject().direction[0] - still.direction[0]))
    assert 2 * misses[0] < misses[1]


def test_simulated_people_keep_their_ids_while_they_turn_and_the_camera_pans():
    film = Film()
    stills = (people_still(1 + step / 4, people=2, pan_deg=8) for step in range(12))
    assert {tuple(p.id for p in film.show(still.pixels).people) for still in stills} == {(1, 2)}
