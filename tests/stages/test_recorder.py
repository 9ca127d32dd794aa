"""Sessions, consent and which bag gets what."""

import errno
import shutil
import stat
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.bags import SCREEN, at, gaze_at, header

from gazegraph.graph import topics
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.attention import Look, Target, Targets
from gazegraph.messages.calibration import Validation
from gazegraph.messages.camera import RegionOfInterest, Window
from gazegraph.messages.images import from_array
from gazegraph.messages.services import Empty, FileRequest, SessionRequest, Switch
from gazegraph.messages.study import Calibration, Marker, MarkerKind, Settings, Terms
from gazegraph.recordings.bag_files import find_bags
from gazegraph.recordings.bag_reader import Bag, NoDataError
from gazegraph.recordings.mcap_file import McapFile
from gazegraph.rig.rig_file import load_rig, save_rig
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

    def start_session(self, participant, seconds, consent=False):
        """Return the new bag."""
        self.recorder.now = lambda: at(seconds)
        return Path(self.call("start_session", SessionRequest(participant, consent)).message)

    def calibration(self, topic, seconds, document=""):
        self.send(topic, Calibration(header(seconds), self.recorder.session.id, "", document))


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


def test_a_bag_begins_after_every_node_has_forgotten_the_last_person(tmp_path):
    with running(tmp_path) as rig:
        rig.start_session("P01", 0)
        rig.calibration(topics.TRACKER, 0, "P01's")
        rig.calibration(topics.WARP, 0, "P01's")
        late = Calibration(header(10), rig.recorder.session.id, "fit", "P01's")
        bag = rig.start_session("P02", 10)
        rig.send(topics.MARKERS, Marker(header(10), MarkerKind.TRIAL_START))
        rig.send(topics.WARP, late)
        rig.look(11)
        rig.calibration(topics.WARP, 11)
        rig.look(12)
        rig.recorder.now = lambda: at(13)
        rig.recorder.maintain()
        assert "calibration/tracker is still the last" in rig.recorder.health.summary()[1]
        rig.calibration(topics.TRACKER, 13)
        rig.look(13)
        rig.look(14)
        rig.recorder.maintain()
        assert "reset" not in rig.recorder.health.problems
    assert looks(bag) == [[14]]
    assert [warp.document for warp in read(bag, topics.WARP)] == [""]
    assert len(read(bag, topics.MARKERS)) == 1


def test_late_samples_looks_and_regions_of_the_last_person_stay_out(tmp_path):
    with running(tmp_path) as rig:
        targets = [Target("toy"), Target("mother", for_session=True)]
        rig.send(topics.ALL_TARGETS, Targets(header(0), targets))
        bag = rig.start_session("P02", 10)
        rig.look(9)
        rig.look(10)
        for start in (5, 11):
            rig.send(topics.LOOKS, Look(header(12), "toy", True, at(start), at(12), 1, False))
    assert looks(bag) == [[10]]
    assert [look.start for look in read(bag, topics.LOOKS)] == [at(11)]
    assert read(bag, topics.ALL_TARGETS)[0].targets[0].name == "toy"
    assert len(read(bag, topics.ALL_TARGETS)[0].targets) == 1


def test_samples_of_another_clock_are_recorded(tmp_path):
    with running(tmp_path) as rig:
        rig.start_session("P01", 3600)
        rig.look(1)
    assert looks(tmp_path) == [[1]]


def test_a_double_click_makes_one_session_and_keeps_its_consent(tmp_path):
    with running(tmp_path) as rig:
        bag = rig.start_session("P01", 0, consent=True)
        assert rig.start_session("P01", 0.3) == bag
        assert rig.recorder.session.consent
        assert rig.start_session("P01", 5) != bag


def test_withdrawn_consent_holds_on_every_rig_until_it_is_given_again(tmp_path):
    with running(tmp_path) as rig:
        rig.start_session("P01", 0)
        rig.call("consent", Switch(False))
        kept = rig.recorder.session
    with running(tmp_path, kept) as rig:
        assert "withdrawn" in rig.call("start").message
        assert "withdrawn" in rig.call("record", FileRequest(str(tmp_path / "x"))).message
        assert "withdrawn" in str(rig.start_session("P01", 5))
        rig.look(6)
        rig.call("consent", Switch(True))
        rig.look(7)
    assert looks(tmp_path) == [[7]]


def test_a_validation_made_in_a_pause_opens_the_next_bag_of_that_person_alone(tmp_path):
    with running(tmp_path) as rig:
        rig.start_session("P01", 0)
        rig.call("stop")
        rig.send(topics.VALIDATION, Validation(header(1), rig.recorder.session.id, 0.01, 0.0))
        bags = Path(rig.call("start").message), rig.start_session("P02", 5)
    assert [[v.accuracy for v in read(bag, topics.VALIDATION)] for bag in bags] == [[0.01], []]


def test_only_this_user_can_read_a_bag(tmp_path):
    with running(tmp_path / "study") as rig:
        rig.start_session("P01", 0)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes == {0o600, 0o700}


@pytest.mark.parametrize("binned", [False, True])
def test_recording_goes_on_when_its_folder_is_deleted(tmp_path, binned):
    with running(tmp_path / "study") as rig:
        rig.look(1)
        folder = tmp_path / "study"
        while not (folder / "metadata.yaml").exists():
            rig.recorder.maintain()
        folder.rename(tmp_path / ".Trash-1000") if binned else shutil.rmtree(folder)
        rig.recorder.maintain()
        rig.look(2)
        assert "was removed while recording" in rig.recorder.health.summary()[1]
    assert looks(folder) == [[2]]


def test_recording_follows_a_renamed_folder(tmp_path):
    with running(tmp_path / "study") as rig:
        while not (tmp_path / "study" / "metadata.yaml").exists():
            rig.recorder.maintain()
        (tmp_path / "study").rename(tmp_path / "pilot")
        rig.look(1)
        rig.recorder.maintain()
        assert rig.recorder.session.bag == str(tmp_path / "pilot")
    assert "name: /gaze\n" in (tmp_path / "pilot" / "metadata.yaml").read_text()
    assert (looks(tmp_path), (tmp_path / "study").exists()) == ([[1]], False)


def test_a_second_camera_is_recorded_and_the_description_of_a_face_is_not(tmp_path):
    (first,) = (default := load_rig()).narrow
    second = replace(first, name="narrow2", frame_id="second")
    save_rig(tmp_path / "rig.yaml", replace(default, narrow=(first, second)))
    with running(tmp_path / "bag", rig_file=str(tmp_path / "rig.yaml")) as rig:
        rig.send(narrow_topics("narrow2").window, Window(header(0), RegionOfInterest()))
        heard = {inlet.topic for inlet in rig.recorder.inlets}
    assert "/narrow2/window" in (tmp_path / "bag" / "metadata.yaml").read_text()
    assert {narrow_topics("narrow2").lens_state, topics.PEOPLE, topics.PEOPLE_ATTENTION} <= heard
    assert topics.SUBJECT not in heard
