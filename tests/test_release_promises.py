"""What release 0.1.0 stored still opens, and the Python of its manual still runs."""

import numpy as np
from support.guides import ROOT

from gazegraph.corneal.unwarp import own_view
from gazegraph.graph import topics
from gazegraph.graph.plugins import all_topics
from gazegraph.recordings.bag_reader import Bag
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions
from gazegraph.saccades.events import detect_events
from gazegraph.sim.examples import example_file
from gazegraph.sim.stills import eye_still, infrared_still

CORNEAL = ROOT / "tests/recordings/corneal_bag_format_1"
"""Three simulated frames of a session with a profile. The files that its settings name are gone."""


def directions(path):
    with Bag(path) as bag:
        columns = bag.columns(topics.GAZE, "direction.x", "direction.y", "direction.z")
    return np.column_stack([columns[f"direction.{axis}"] for axis in "xyz"])


def test_every_message_of_its_corneal_bag_is_read():
    with Bag(CORNEAL) as bag:
        read = sum(len(list(bag.messages(topic))) for topic in all_topics().values())
    assert f"message_count: {read}\n" in (CORNEAL / "metadata.yaml").read_text()


def test_its_corneal_bag_is_reprocessed_with_its_profile(gazegraph, tmp_path):
    gazegraph("reprocess", CORNEAL, "--out", tmp_path / "again")
    then, now = directions(CORNEAL), directions(tmp_path / "again")
    assert len(now) == 3
    assert np.degrees(np.linalg.norm(now[-1] - then[-1])) < 1.5
    with Bag(tmp_path / "again") as bag:
        assert list(bag.messages(topics.PROFILE))[-1].document


def test_the_own_view_from_its_messages():
    with Bag(CORNEAL) as bag:
        image, gaze = (next(bag.messages(topic)) for topic in (topics.EYE_IMAGE, topics.GAZE))
    assert own_view(image.crops[0], gaze.eyes[0]).std() > 10


def test_events_from_a_file():
    options = GazeOptions((1920, 1080), (528, 297), 650)
    recording = read_gaze_file(example_file("distorted.csv"), options)
    events = detect_events(recording.times, recording.degrees)
    assert any(e.kind == "saccade" and e.amplitude > 5 and e.times[0] > 0 for e in events)


def test_stills():
    still = eye_still("ball", seed=3)
    assert still.truth.direction[2] < 0 < still.limbus.mean() < max(still.pixels.shape)
    assert len(infrared_still(0.2, 0.7).glints) == 4
