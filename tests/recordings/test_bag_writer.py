"""The bags we write: standard, never replaced, and whole after a kill or a full disk."""

import errno
import os
import subprocess
import sys

import pytest
import yaml
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags.highlevel import AnyReader
from support.bags import at, gaze_at, study, write_bag

from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.recordings import bag_writer
from gazegraph.recordings.bag_reader import Bag
from gazegraph.recordings.bag_writer import BagWriter


def points_by_rosbags(path):
    with AnyReader([path]) as reader:
        return [
            reader.deserialize(data, connection.msgtype).screen_x
            for connection, _, data in reader.messages()
            if connection.topic == "/gaze"
        ]


def commit(writer):
    """Force a commit and wait for it."""
    writer._committing.exception()
    writer._due = 0
    writer.commit_if_due()
    writer._committing.exception()


def test_two_other_libraries_decode_it_from_its_embedded_definitions(tmp_path):
    bag = write_bag(tmp_path / "bag", study())
    with (bag / "bag_0.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        points = [m.decoded_message.screen_x for m in reader.iter_decoded_messages(["/gaze"])]
        assert reader.get_header().profile == "ros2"
    assert len(points) == 700
    assert points == pytest.approx(points_by_rosbags(bag), nan_ok=True)


def test_metadata_has_the_form_that_humble_reads(tmp_path):
    bag = write_bag(tmp_path / "bag", study(), namespace="/rig")
    information = yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert (information["version"], information["storage_identifier"]) == (5, "mcap")
    assert information["starting_time"] == {"nanoseconds_since_epoch": at(0)}
    entries = {e["topic_metadata"]["name"]: e for e in information["topics_with_message_count"]}
    assert entries["/rig/gaze"]["message_count"] == 700
    (latched,) = yaml.safe_load(entries["/rig/screen"]["topic_metadata"]["offered_qos_profiles"])
    assert latched["durability"] == 1


def test_a_recording_is_never_replaced(tmp_path):
    write_bag(tmp_path, study())
    with pytest.raises(InputError, match="never replaced"):
        BagWriter(tmp_path)


def test_a_long_bag_is_split_and_opens_after_every_commit(tmp_path, monkeypatch):
    monkeypatch.setattr(bag_writer, "COMMITS_PER_FILE", 3)
    with BagWriter(tmp_path) as writer:
        for index in range(8):
            writer.write(topics.GAZE, gaze_at(index, x=index), at(index))
            commit(writer)
            assert points_by_rosbags(tmp_path) == list(range(index + 1))
    assert len(list(tmp_path.glob("*.mcap"))) >= 3


def test_order_survives_a_clock_that_jumps_back(tmp_path):
    with BagWriter(tmp_path) as writer:
        for index, seconds in enumerate([100, 101, 100.9, 3, 4]):
            writer.write(topics.GAZE, gaze_at(seconds, x=index), at(seconds))
    with Bag(tmp_path) as bag:
        times = [time for _, time, _ in bag.records(topics.GAZE)]
    assert times == [at(seconds) for seconds in (100, 101, 101, 101, 102)]
    assert points_by_rosbags(tmp_path) == [0, 1, 2, 3, 4]


def test_a_full_disk_leaves_the_last_commit_whole(tmp_path, monkeypatch):
    writer = BagWriter(tmp_path)
    writer.write(topics.GAZE, gaze_at(0, x=0), at(0))
    commit(writer)
    limit, write = (tmp_path / "bag_0.mcap").stat().st_size + 100, os.write

    def write_until_full(descriptor, data):
        room = limit - os.lseek(descriptor, 0, os.SEEK_CUR)
        if room <= 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, data[:room])

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", write_until_full)
        writer.write(topics.GAZE, gaze_at(1, x=1), at(1))
        with pytest.raises(OSError, match="No space"):
            writer.close()
    assert points_by_rosbags(tmp_path) == [0]


def test_a_writer_that_dies_within_a_commit_loses_only_that_commit(tmp_path):
    script = f"""
import os, pathlib, sys
sys.path[:] = {sys.path!r}
from support.bags import *
writer = BagWriter(pathlib.Path({str(tmp_path)!r}))
for index in range(3):
    writer._committing.result()
    if index == 2:
        write = os.write
        os.write = lambda descriptor, data: (write(descriptor, data[:90]), os._exit(9))
    writer.write(topics.GAZE, gaze_at(index, x=index), at(index))
    writer._commit().result()
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    with Bag(tmp_path) as bag:
        assert [gaze.screen_x for gaze in bag.messages(topics.GAZE)] == [0, 1]
