from dataclasses import replace

from support.gazes import FRAME, START, watching

from gazegraph.attention.scene import CAMERA
from gazegraph.geometry.vectors import minus, normalised
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.gaze import Gaze

SEATS = {1: (-0.3, 0.0, 1.0), 2: (0.3, 0.0, 1.0)}
LENS = 0.0, 0.0, 0.0


def play(run, seconds, subject, goals):
    for _ in range(round(30 * seconds)):
        header = Header(run.now, FRAME)
        own = Gaze(header, Status.NO_FACE)
        for person, goal in goals.items():
            ray = normalised(minus(goal, SEATS[person]))
            gaze = Gaze(header, Status.VALID, SEATS[person], ray, 0.1, person=person)
            run.send(topics.PEOPLE_GAZE, gaze)
            own = gaze if person == subject else own
        run.send(topics.GAZE, replace(own, person=subject))
        run.now += SECOND // 30


def ends(looks):
    return [(look.person, look.target, look.interrupted) for look in looks if look.ended]


def test_everyone_has_looks_of_their_own_and_may_look_at_each_other():
    with watching(CAMERA) as run:
        states, looks = run.collect(topics.PEOPLE_ATTENTION), run.collect(topics.PEOPLE_LOOKS)
        play(run, 0.5, 1, {1: SEATS[2], 2: LENS})
        assert [(s.person, s.target, s.eye_contact) for s in states[-2:]] == [
            (1, "person 2", False),
            (2, "camera", True),
        ]
        assert (run.states[-1].person, run.states[-1].target) == (1, "person 2")
        play(run, 0.3, 1, {1: LENS, 2: LENS})
        play(run, 1, 1, {})
        assert ends(looks) == [(1, "person 2", False), (1, "camera", True), (2, "camera", True)]
    assert states[0].header.stamp == START


def test_a_new_subject_does_not_inherit_the_look():
    with watching(CAMERA) as run:
        for subject in SEATS:
            play(run, 0.5, subject, dict.fromkeys(SEATS, LENS))
    assert ends(run.looks) == [(1, "camera", True), (2, "camera", True)]
    assert all(look.dwell < 0.5 for look in run.looks)
