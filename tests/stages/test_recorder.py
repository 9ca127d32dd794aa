"""Sessions, consent and which bag gets what."""

import errno
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from support.bags import SCREEN, gaze_at, header

from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.images import from_array
from gazegraph.messages.services import Empty, FileRequest, SessionRequest, Switch
from gazegraph.messages.study import Calibration, Settings, Terms
from gazegraph.recordings.bag_files import find_bags
from gazegraph.recordings.bag_reader import Bag, NoDataError
from gazegraph.recordings.mcap_file import McapFile
from gazegraph.stages import recorder as recorder_module
from gazegraph.stages.recorder import Recorder, RecorderParameters

TOBII = Terms(header(0), "Eye tracking by Tobii", needs_consent=True)


class Rig:
    def __init__(self, recorder, pipeline):
        self.recorder, self.send = recorder, pipeline.send

    def call(self, name, request=None):
        return self.recorder.endpoints[name].call(request or Empty())

    def look(self, x):
        self.send(topics.GAZE, gaze_at(x, x))


@contextmanager
def running(directory, kept=None, **parameters):
    recorder = Recorder(RecorderParameters(directory=str(directory), **parameters))
    if kept:
        recorder.restore(kept)
    with Pipeline([recorder]) as pipeline:
        yield Rig(recorder, pipeline)


def read(path, topic):
    try:
        with Bag(path) as bag:
            return list(bag.messages(topic))
    except NoDataError:
        return []


def looks(directory):
    """Return what each bag with gaze holds."""
    found = ([gaze.screen_x for gaze in read(bag, topics.GAZE)] for bag in find_bags([directory]))
    return sorted(filter(None, found))


def test_the_first_bag_takes_the_directory_and_later_ones_lie_in_it(tmp_path):
    for x in (1, 2, 3):
        with running(tmp_path / "study") as rig:
            rig.look(x)
    assert looks(tmp_path / "study") == [[1], [2], [3]]
    assert read(tmp_path / "study", topics.GAZE)[0].screen_x == 1


def test_nothing_is_recorded_until_asked(tmp_path):
    with running("") as rig:
        rig.look(1)
        assert (rig.recorder.session.id, rig.recorder.session.recording) == ("", False)
        assert rig.call("record", FileRequest(str(tmp_path))).message == str(tmp_path)
        assert "already" in rig.call("record", FileRequest(str(tmp_path))).message
        rig.look(2)
    assert looks(tmp_path) == [[2]]


def test_under_simulated_time_it_waits_for_the_clock(tmp_path):
    recorder = Recorder(RecorderParameters(directory=str(tmp_path)))
    recorder.now = lambda: 0
    with Pipeline([recorder]) as pipeline:
        pipeline.send(topics.SCREEN, SCREEN.to_message(0))
        recorder.now = lambda: 5
        recorder.maintain()
    with Bag(tmp_path) as bag:
        assert (bag.start, bag.count(topics.SCREEN)) == (5, 1)


def test_a_session_gets_the_settings_but_not_the_last_persons_calibration(tmp_path):
    with running(tmp_path) as rig:
        rig.send(topics.SCREEN, SCREEN.to_message(0))
        for node in ("a", "b"):
            rig.send(topics.SETTINGS, Settings(header(0), node, node, "1", "{}"))
        rig.send(topics.PROFILE, Calibration(header(0), "", "load", "kappa: 5"))
        assert rig.call("start_session", SessionRequest("../P 01/\u00e9")).success
    _, bag = find_bags([tmp_path])
    assert bag.parent == tmp_path
    assert bag.name.startswith("P_01_\u00e9_20")
    assert read(bag, topics.SESSION)[0].participant == "../P 01/\u00e9"
    assert [len(read(bag, t)) for t in (topics.SCREEN, topics.SETTINGS, topics.PROFILE)] == [
        1,
        2,
        0,
    ]


def test_a_pause_keeps_session_and_calibration(tmp_path):
    with running(tmp_path) as rig:
        rig.call("start_session", SessionRequest("P01"))
        session = rig.recorder.session.id
        rig.send(topics.PROFILE, Calibration(header(0), session, "solve", "kappa: 5"))
        rig.look(1)
        rig.call("stop")
        rig.look(2)
        bag = tmp_path / rig.call("start").message
        rig.look(3)
        assert rig.recorder.session.id == session
    assert looks(tmp_path) == [[1], [3]]
    assert read(bag, topics.PROFILE)[0].reason == "solve"


@pytest.mark.parametrize(("stopped", "expected"), [(False, [[1]]), (True, [])])
def test_a_restart_carries_on_as_it_was(tmp_path, stopped, expected):
    with running(tmp_path) as rig:
        rig.call("start_session", SessionRequest("P01", consent=True))
        if stopped:
            rig.call("stop")
        kept = rig.recorder.session
    with running(tmp_path, kept) as rig:
        rig.send(topics.TERMS, TOBII)
        rig.look(1)
        assert rig.recorder.session.id == kept.id
    assert looks(tmp_path) == expected


@pytest.mark.parametrize("participant", ["", "  ", "a\nb", "x" * 65])
def test_a_bad_identifier_changes_nothing(tmp_path, participant):
    with running(tmp_path) as rig:
        assert "1 to 64" in rig.call("start_session", SessionRequest(participant)).message
        assert rig.recorder.session.bag == str(tmp_path)


def test_each_participant_must_consent_before_anything_is_stored(tmp_path, monkeypatch):
    monkeypatch.setattr("gazegraph.recordings.bag_writer.COMMIT_SECONDS", 1000)
    with running(tmp_path) as rig:
        rig.look(1)
        rig.send(topics.TERMS, TOBII)
        rig.look(2)
        assert "demands consent" in rig.recorder.health.summary()[1]
        bag = tmp_path / rig.call("consent", Switch(True)).message
        rig.look(3)
        # Refused, but the new child must not be recorded, or calibrated, as the last one.
        assert not rig.call("start_session", SessionRequest("P02")).success
        assert rig.recorder.session.id
        assert not rig.call("start").success
        rig.look(4)
        assert rig.call("start_session", SessionRequest("P03", consent=True)).success
        rig.look(5)
        rig.call("consent", Switch(False))
        rig.look(6)
    assert looks(tmp_path) == [[3], [5]]
    assert read(bag, topics.TERMS) == [TOBII]


@pytest.mark.parametrize("room_video", [False, True])
def test_the_room_is_recorded_only_when_asked(tmp_path, room_video):
    image = from_array(header(1), np.zeros((48, 64, 3), np.uint8))
    with running(tmp_path, room_video=room_video) as rig:
        for topic in (topics.WIDE_COLOR, topics.NARROW_IMAGE, topics.CORNEA_VIEW):
            rig.send(topic, image)
    with Bag(tmp_path) as bag:
        assert set(bag.topics) - {topics.SESSION} == ({topics.WIDE_COLOR} if room_video else set())
        assert [room.header for room in bag.messages(topics.WIDE_COLOR)] == [header(1)] * room_video


def test_a_full_disk_is_reported_and_recording_resumes(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(recorder_module, "_CHECK_SECONDS", 0)
    usage = shutil.disk_usage(tmp_path)
    with running(tmp_path) as rig:
        while not (tmp_path / "metadata.yaml").exists():
            rig.recorder.maintain()
        with monkeypatch.context() as patch:
            patch.setattr(McapFile, "commit", refuse)
            patch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=0))
            patch.setattr("gazegraph.recordings.bag_writer._MAX_PENDING_BYTES", 0)
            for _ in range(4):
                rig.look(1)
            assert "No space left" in rig.recorder.health.summary()[1]
            rig.recorder.maintain()
            assert not rig.recorder.session.recording
        rig.recorder.maintain()
        rig.look(2)
        assert "recording" not in rig.recorder.health.problems
    assert looks(tmp_path) == [[2]]
