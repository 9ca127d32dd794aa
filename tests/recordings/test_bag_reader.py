"""Bags from other recorders and other releases, and damaged ones."""

import shutil
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from support.bags import at, gaze_at, header, study, write_bag

from gazegraph.analysis.sources.bag import read_bag
from gazegraph.errors import InputError
from gazegraph.files.storage import read_yaml, write_yaml
from gazegraph.graph import topics
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.messages.base import Header
from gazegraph.messages.camera import CompressedImage, RegionOfInterest, Window
from gazegraph.messages.codec import serialize, typestore
from gazegraph.messages.diagnostics import KeyValue
from gazegraph.messages.images import from_array, to_depth, to_pixels
from gazegraph.messages.lens import LensState
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.recordings.bag_files import find_bags
from gazegraph.recordings.bag_reader import Bag, parse_remappings
from gazegraph.recordings.bag_writer import _LATCHED_QOS, METADATA

FORMAT_1 = Path(__file__).parent / "bag_format_1"


def foreign_bag(path, messages, storage=StoragePlugin.MCAP, compression=None, version=9):
    """Write (full topic name, message) pairs as ``ros2 bag record`` would."""
    writer = Writer(path, version=version, storage_plugin=storage)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for index, (name, message) in enumerate(messages):
            if name not in connections:
                connections[name] = writer.add_connection(
                    name, message.ROS_TYPE, typestore=typestore()
                )
            writer.write(connections[name], at(index), serialize(message))
    return path


def points(path, **options):
    with Bag(path, **options) as bag:
        return [gaze.screen_x for gaze in bag.messages(topics.GAZE)]


@pytest.mark.parametrize(
    ("storage", "compression", "version"),
    [
        (StoragePlugin.MCAP, None, 9),
        (StoragePlugin.MCAP, CompressionMode.STORAGE, 8),
        (StoragePlugin.MCAP, CompressionMode.FILE, 9),
        (StoragePlugin.SQLITE3, CompressionMode.MESSAGE, 9),
        (StoragePlugin.SQLITE3, CompressionMode.FILE, 8),
    ],
)
def test_every_storage_among_a_robots_topics(tmp_path, storage, compression, version):
    messages = [
        ("/robot/head/gaze", gaze_at(0, 0.1)),
        ("/robot/head/truth/gaze", gaze_at(0, 0.9)),
        ("/other/gaze", KeyValue("the same name", "another type")),
        ("/robot/head/gaze", gaze_at(1, 0.2)),
    ]
    assert points(foreign_bag(tmp_path / "b", messages, storage, compression, version)) == [
        0.1,
        0.2,
    ]


def test_humbles_sqlite3_without_definitions_split_and_without_metadata(tmp_path):
    for number in (9, 10):
        with closing(sqlite3.connect(tmp_path / f"bag_{number}.db3")) as database, database:
            database.executescript(
                "CREATE TABLE topics(id, name, type, serialization_format, offered_qos_profiles);"
                "CREATE TABLE messages(id, topic_id, timestamp, data);"
                "INSERT INTO topics VALUES (1, '/gaze', 'gazegraph_ros/msg/Gaze', 'cdr', '');"
            )
            row = at(number), serialize(gaze_at(number, number))
            database.execute("INSERT INTO messages VALUES (1, 1, ?, ?)", row)
    assert points(tmp_path) == [9, 10]


def test_two_rigs_need_a_choice(tmp_path):
    bag = foreign_bag(tmp_path / "b", [("/a/gaze", gaze_at(0, 0.1)), ("/b/gaze", gaze_at(0, 0.2))])
    with pytest.raises(InputError, match="/a, /b; choose one with --namespace"):
        points(bag)
    assert points(bag, namespace="/b/") == [0.2]


def test_other_names_need_a_remapping(tmp_path):
    bag = foreign_bag(tmp_path / "b", [("/eyes", gaze_at(0, 0.1))])
    with pytest.raises(InputError, match="only /eyes; name them with --remap"):
        points(bag)
    assert points(bag, remap=parse_remappings(["gaze:=/eyes"])) == [0.1]
    with pytest.raises(InputError, match="TOPIC:=RECORDED"):
        parse_remappings(["gazes:=/eyes"])


def test_compressed_pictures_and_depth_come_as_images(tmp_path):
    picture = np.random.default_rng(0).integers(0, 255, (4, 6, 3), np.uint8)
    inverse = cv2.imencode(".png", np.array([[0, 300]], np.uint16))[1].tobytes()
    depth = np.frombuffer(struct.pack("<i2f", 0, 100, 100) + inverse, np.uint8)
    png = CompressedImage(header(0), "bgr8; png", cv2.imencode(".png", picture)[1].ravel())
    messages = [
        ("/narrow/image_raw/compressed", png),
        ("/wide/color/image_raw/compressed", png),
        ("/wide/color/image_raw", from_array(header(0), picture)),
        ("/depth/compressedDepth", CompressedImage(header(0), "32FC1; compressedDepth", depth)),
    ]
    remap = {"wide/depth/image_raw": "/depth"}
    with Bag(foreign_bag(tmp_path / "b", messages), remap=remap) as bag:
        for topic in (topics.NARROW_IMAGE, topics.WIDE_COLOR):
            (image,) = bag.messages(topic)
            np.testing.assert_array_equal(to_pixels(image), picture)
        np.testing.assert_allclose(to_depth(*bag.messages(topics.WIDE_DEPTH)), [[np.nan, 0.5]])


def test_a_message_with_fewer_fields_than_todays(tmp_path):
    store, name = get_typestore(Stores.ROS2_HUMBLE), "gazegraph_ros/msg/Gaze"
    store.register(
        get_types_from_msg("std_msgs/Header header\nuint8 status\nfloat64 screen_x", name)
    )
    old_header = store.deserialize_cdr(serialize(header(0)), Header.ROS_TYPE)
    with Writer(tmp_path / "b", version=9) as writer:
        connection = writer.add_connection("/gaze", name, typestore=store)
        writer.write(
            connection, 1, store.serialize_cdr(store.types[name](old_header, 0, 0.3), name)
        )
    with Bag(tmp_path / "b") as bag:
        columns = bag.columns(topics.GAZE, "screen_x", "screen_y")
    np.testing.assert_array_equal([*columns.values()], [[0.3], [np.nan]])


def test_a_bag_of_format_1_opens():
    with Bag(FORMAT_1) as bag:
        recording = read_bag(bag)[0]
    assert (recording.participant, len(recording.stamps)) == ("P01", 20)
    assert recording.points[0] == pytest.approx([0.26, 0.5])
    assert [trial.label for trial in recording.trials] == ["warm-up"]


def test_a_later_format_is_refused(tmp_path):
    metadata = shutil.copytree(FORMAT_1, tmp_path / "b") / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("version: 1", "version: 2"))
    with pytest.raises(InputError, match="upgrade gazegraph"):
        points(metadata)


def test_a_marker_without_a_stamp_gets_its_log_time(tmp_path):
    messages = [("/gaze", gaze_at(0)), ("/markers", Marker(Header(), MarkerKind.NOTE))]
    with Bag(foreign_bag(tmp_path / "b", messages)) as bag:
        assert read_bag(bag)[0].markers[0].header.stamp == at(1)


def test_a_copy_cut_short_is_refused_rather_than_read_in_part(tmp_path):
    file = write_bag(tmp_path, study()) / "bag_0.mcap"
    file.write_bytes(file.read_bytes()[:3000])
    with pytest.raises(InputError, match=r"damaged.* of its 2110 messages can be read"):
        points(tmp_path)


@pytest.mark.parametrize("name", ["absent", "notes.txt", "empty"])
def test_what_is_no_bag(tmp_path, name):
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "empty").mkdir()
    for use in (points, lambda path: find_bags([path])):
        with pytest.raises(InputError, match=r"give a folder with metadata\.yaml"):
            use(tmp_path / name)


@given(st.sampled_from(["bag_0.mcap", "metadata.yaml"]), st.floats(0, 0.999), st.binary(max_size=6))
def test_damage_gives_a_refusal_or_the_right_answer(tmp_path_factory, name, place, noise):
    bag = shutil.copytree(FORMAT_1, tmp_path_factory.mktemp("damage") / "b")
    data = (bag / name).read_bytes()
    offset = int(place * len(data))
    (bag / name).write_bytes(data[:offset] + (noise and noise + data[offset + len(noise) :]))
    try:
        with Bag(bag) as damaged:
            found = read_bag(damaged)[0].points[:, 0].tolist()
    except InputError:
        return
    assert found == points(FORMAT_1)


@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def test_metadata_that_disagrees_with_the_files_on_qos_hides_nothing(tmp_path, storage):
    metadata = foreign_bag(tmp_path / "b", [("/gaze", gaze_at(0))], storage, version=8) / METADATA
    document = read_yaml(metadata)
    (topic,) = document["rosbag2_bagfile_information"]["topics_with_message_count"]
    topic["topic_metadata"]["offered_qos_profiles"] = _LATCHED_QOS
    write_yaml(metadata, document)
    assert len(points(tmp_path / "b")) == 1


def test_a_second_cameras_window_and_lens_belong_to_the_rig(tmp_path):
    own, window = narrow_topics("narrow2"), Window(header(0), RegionOfInterest())
    lens = LensState(header(0), 0)
    held = [
        ("/lab/gaze", gaze_at(0)),
        ("/lab/narrow2/window", window),
        ("/lab/narrow2/lens/state", lens),
    ]
    with Bag(foreign_bag(tmp_path / "b", held)) as bag:
        assert set(bag.topics) == {topics.GAZE, own.window, own.lens_state}


def test_what_a_killed_reprocessing_left_is_no_bag_of_the_study(tmp_path):
    for name in ("P01", ".P02.partial/bag"):
        shutil.copytree(FORMAT_1, tmp_path / name)
    assert find_bags([tmp_path]) == [tmp_path / "P01"]
