"""Random sessions, calibrations, pauses, reloads and kills, with messages late and out of order."""

import math
import random
from collections import Counter
from contextlib import closing, suppress

import pytest
from support.lab import Lab

from gazegraph.errors import GazegraphError
from gazegraph.files.storage import parse_yaml
from gazegraph.graph import target_run, topics
from gazegraph.recordings.bag_files import find_bags
from gazegraph.recordings.bag_reader import Bag

STUDIES, STEPS = 8, 60


def place(participant):
    """Each person looks at a place of their own, which their calibration then holds too."""
    return (1 + int(participant or 0)) / 100


class Study:
    def __init__(self, lab, seed):
        self.lab, self.dice, self.participant, self.run = lab, random.Random(seed), "", None

    def step(self):
        steps = [self.new_session, self.pause, self.kill, self.reload, self.reset, self.consent]
        steps += [self.begin, self.target, self.finish, self.whole_run, self.look] * 2
        with suppress(GazegraphError):  # a refusal is a right answer
            self.dice.choice(steps)()
        self.look()

    def look(self):
        self.lab.look(place(self.participant))
        for _ in range(self.dice.choice([0, 3, 10, 100])):
            if waiting := self.lab.waiting():
                self.lab.deliver(self.dice.choice(waiting))

    def new_session(self):
        following = str(int(self.participant or 0) + 1)
        self.lab.seconds += 0.01
        self.lab.act("start_session", participant=following)
        self.participant = following

    def pause(self):
        self.lab.act(self.dice.choice(["stop_recording", "start_recording", "start_recording"]))

    def consent(self):
        session = self.lab.stages["recorder"].session.id
        self.lab.act("consent", session=session, given=self.dice.random() < 0.7)

    def kill(self):
        node = self.dice.choice(sorted(self.lab.stages))
        self.lab.kill(node)
        self.lab.start(node)
        # A reader is handed what is latched as it joins, before any sample that is sent later.
        while joining := [key for key in self.lab.waiting() if key[0] == node]:
            self.lab.deliver(self.dice.choice(joining))

    def reset(self):
        self.lab.act("reset")

    def begin(self):
        kind = self.dice.choice(["CALIBRATION", "CALIBRATION", "VALIDATION"])
        self.run = self.lab.act("begin_run", kind=kind, total=9)["run"]

    def target(self):
        self.lab.act("show_target", run=self.run, id=str(self.dice.random()), x=0.5, y=0.5)
        self.lab.look(place(self.participant))
        self.lab.settle()
        self.lab.act("measure", run=self.run, seconds=0.2)

    def finish(self):
        self.lab.act("finish_run", run=self.run)

    def whole_run(self):
        self.lab.settle()
        for step in (self.begin, self.target, self.target, self.finish):
            step()

    def reload(self):
        if self.run:
            self.lab.act("cancel_run", run=self.run)
        assert_page_equals_graph(self.lab)


def assert_page_equals_graph(lab):
    page, session, tracker = lab.page(), lab.stages["recorder"].session, lab.stages["tracker"]
    assert page["session"] == {name: getattr(session, name) for name in page["session"]}
    shown, listed = page["calibration"], lab.sent[topics.POINTS][-1].points
    assert shown["inForce"] == (tracker.offset is not None)
    validations = [v for v in lab.sent[topics.VALIDATION][-1:] if v.session == session.id]
    holding = [v for v in validations if v.header.stamp > tracker.announced.header.stamp]
    assert bool(shown["validation"]) == bool(holding)
    for validation in holding:
        figure = f"{math.degrees(validation.accuracy):.2f}".replace("nan", "failed")
        assert figure in shown["validation"]
    points = {"CALIBRATION": listed, None: tracker.announced.points}
    points["VALIDATION"] = holding and holding[0].points
    assert [point["id"] for point in shown["points"]] == [p.id for p in points[shown["redo"]]]


def assert_holds_one_person(bag, seen):
    (session,) = {(s.id, s.participant) for s in bag.messages(topics.SESSION)}
    own = pytest.approx(place(session[1]))
    for gaze in (*bag.messages(topics.GAZE_RAW), *bag.messages(topics.GAZE)):
        assert gaze.screen_x == own
    for gaze in bag.messages(topics.GAZE):
        assert gaze.error95 in (0, own)
        seen["calibrated samples" if gaze.error95 else "samples"] += 1
    for topic in (topics.MAPPING, topics.POINTS, topics.VALIDATION, topics.RUN):
        assert {message.session for message in bag.messages(topic)} <= {session[0]}
        seen[topic.name] += bag.count(topic)
    for held in bag.messages(topics.MAPPING):
        assert not held.document or parse_yaml(held.document, "")["x"] == own


def test_no_bag_holds_anothers_data_and_the_page_equals_the_graph(tmp_path, monkeypatch):
    monkeypatch.setattr(target_run, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr("os.fsync", lambda _: None)
    for seed in range(STUDIES):
        with closing(Lab(tmp_path / str(seed))) as lab:
            study = Study(lab, seed)
            for _ in range(STEPS):
                study.step()
            study.reload()
    seen = Counter()
    for path in find_bags([tmp_path]):
        with Bag(path) as bag:
            assert_holds_one_person(bag, seen)
    assert min(seen.values()) >= 10, seen
    assert len(seen) == 6
