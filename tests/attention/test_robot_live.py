"""The bridge and the examples against real nodes. tf2 and hri_msgs exist only in a robot's ROS."""

import importlib.util
import math
import runpy
import time
from dataclasses import replace

import numpy as np
import pytest
from support.gazes import EYE, FRAME, gaze_at, sphere
from support.live import live_graph

from gazegraph.geometry.vectors import from_roll_pitch_yaw, minus, normalised
from gazegraph.graph import topics
from gazegraph.graph.topics import Topic
from gazegraph.messages.attention import (
    Attention,
    Target,
    Targets,
    TFMessage,
    Transform,
    TransformStamped,
)
from gazegraph.messages.base import Header, Pose, Status
from gazegraph.messages.camera import CameraInfo, RegionOfInterest
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.images import from_array
from gazegraph.messages.people import People, Person
from gazegraph.paths import share_directory

pytestmark = pytest.mark.live
EXAMPLES = share_directory() / "examples"
TF = Topic("/tf", TFMessage)
TARGETS = [sphere("robot", 0, radius_deg=4, eye_contact=True), sphere("toy", 20, radius_deg=4)]
SEATS = {1: (-0.5, 0.0, 1.5), 2: (0.5, 0.0, 1.5)}


@pytest.fixture(scope="module")
def graph():
    mount = {"parent_frame": "head", "mount": [0.0] * 6}
    nodes = {"attention", "robot_bridge"}
    with live_graph("corneal", only=nodes, parameters={"robot_bridge": mount}) as running:
        yield running


def look_until(graph, place, condition, targets=TARGETS, also=lambda stamp: None):
    """With no `place`, the person glances to and fro between robot and toy."""

    def step():
        stamp = time.time_ns()
        also(stamp)
        graph.client.send(topics.TARGETS, Targets(Header(), targets))
        graph.client.send(topics.GAZE, gaze_at(stamp, place or (20 * (time.time() % 1 > 0.5), 0)))
        return condition()

    return graph.wait(step)


def collect(graph, ros_type, topic):
    from gazegraph.nodes.wire import ros_class

    heard = []
    graph.client.node.create_subscription(ros_class(ros_type), topic, heard.append, 10)
    return heard


@pytest.fixture
def example(graph):
    nodes, executor = [], graph.client.node.executor

    def start(file, name, **options):
        nodes.append(
            runpy.run_path(str(EXAMPLES / file))[name](context=executor.context, **options)
        )
        executor.add_node(nodes[-1])
        return nodes[-1]

    yield start
    for node in nodes:
        executor.remove_node(node)


def test_the_bridge_idles_until_rviz_listens_and_says_what_is_off(graph):
    values = graph.wait(lambda: graph.health("robot_bridge")).values
    installed = importlib.util.find_spec("hri_msgs") is not None
    assert {v.key: v.value for v in values}["ROS4HRI"] == (
        "on" if installed else "off: needs hri_msgs"
    )
    assert graph.client.node.count_subscribers("/attention") == 0
    arrays = collect(graph, "visualization_msgs/msg/MarkerArray", "rviz/markers")
    look_until(graph, (20, 0), lambda: arrays and len(arrays[-1].markers) == 5)
    ray, *others = arrays[-1].markers
    assert (ray.header.frame_id, ray.points[0].z) == (FRAME, EYE[2])
    assert {marker.text for marker in others} == {"", "robot", "toy"}


def test_the_example_reacts_to_eye_contact(graph, example):
    example("eye_contact.py", "Greeter")
    said = collect(graph, "std_msgs/msg/String", "say")
    look_until(graph, None, lambda: [w.data[:10] for w in said][-2:] == ["Hello!", "You looked"])


def two_people(graph, goals):
    """Return a step that shows two people, each looking at the place that `goals` now gives."""

    def show(stamp):
        header, box = Header(stamp, FRAME), RegionOfInterest(160, 120, 120, 160)
        people = [Person(n, Status.VALID, box, Pose(seat)) for n, seat in SEATS.items()]
        info = CameraInfo(header, 480, 640)
        graph.client.send(topics.PEOPLE, People(header, Status.VALID, info, 1, people))
        for person, seat in SEATS.items():
            ray = normalised(minus(goals[person], seat))
            gaze = Gaze(header, Status.VALID, seat, ray, 0.02, person=person)
            graph.client.send(topics.PEOPLE_GAZE, gaze)

    return show


def test_the_example_turns_the_head_to_what_its_partner_attends_to(graph, example):
    example("turn_head.py", "HeadTurner")
    places = collect(graph, "geometry_msgs/msg/PointStamped", "look_at")
    robot, toy = (target.pose.position for target in TARGETS)
    goals = {1: toy, 2: toy}
    show = two_people(graph, goals)

    def call(stamp):
        goals[2] = robot if time.time() % 1.5 < 1 else SEATS[1]
        show(stamp)

    def turned_to(x):
        return lambda: places and places[-1].point.x == pytest.approx(x, abs=0.02)

    look_until(graph, (40, 0), turned_to(SEATS[2][0]), also=call)
    goals[2] = toy
    look_until(graph, (40, 0), turned_to(toy[0]), also=show)


def test_the_example_reads_attention_in_its_namespace_only(graph, example):
    reader = example("read_attention.py", "Reader", namespace="/left")
    left = replace(topics.ATTENTION, name="/left/attention")

    def say(stamp):
        graph.client.send(left, Attention(Header(stamp), Status.UNSURE))

    look_until(graph, (0, 0), lambda: reader.answer, also=say)
    assert reader.answer == "cannot tell"


def test_ros4hri_hears_of_everyone(graph):
    pytest.importorskip("hri_msgs.msg")
    gazing = collect(graph, "hri_msgs/msg/Gaze", "/humans/interactions/gazing")
    tracked = collect(graph, "hri_msgs/msg/IdsList", "/humans/faces/tracked")
    regions = collect(
        graph, "hri_msgs/msg/NormalizedRegionOfInterest2D", "/humans/faces/gazegraph_2/roi"
    )
    frames = graph.client.collect(TF)
    show = two_people(graph, {1: SEATS[2], 2: TARGETS[0].pose.position})
    pairs = {("gazegraph_1", "gazegraph_2"), ("gazegraph_2", "")}

    def heard():
        return regions and frames and pairs <= {(gaze.sender, gaze.receiver) for gaze in gazing}

    look_until(graph, (40, 0), heard, also=show)
    assert tracked[-1].ids == ["gazegraph_1", "gazegraph_2"]
    assert (regions[-1].xmin, regions[-1].ymax) == (0.25, 0.5)
    assert "gaze_gazegraph_2" in {one.child_frame_id for sent in frames for one in sent.transforms}


def test_the_example_saves_the_persons_view(graph, example, tmp_path, monkeypatch):
    pytest.importorskip("cv_bridge")
    monkeypatch.chdir(tmp_path)
    example("own_view.py", "Snapshots")

    def show(stamp):
        view = from_array(Header(stamp), np.zeros((8, 8, 3), np.uint8))
        graph.client.send(topics.CORNEA_VIEW, view)

    assert look_until(graph, None, lambda: list(tmp_path.glob("look_*.png")), also=show)


def test_tf_finds_the_person_from_the_robots_head(graph):
    pytest.importorskip("tf2_ros")
    from gazegraph.nodes.tf_lookup import TfLookup

    lookup = TfLookup(graph.client.node)
    graph.client.publisher(topics.NARROW_WINDOW)
    gaze = look_until(graph, (0, 0), lambda: lookup.latest("head", "gaze_gazegraph"))
    assert gaze.transform.translation == pytest.approx((EYE[2], 0, 0), abs=1e-9)
    assert graph.wait(lambda: lookup.latest("head", "narrow_optical_frame"))


def test_a_target_in_the_robots_base_is_found_when_the_head_has_turned(graph):
    pytest.importorskip("tf2_ros")
    turned = Transform(rotation=from_roll_pitch_yaw(0, 0, math.pi / 2))
    states = graph.client.collect(topics.ATTENTION)

    def turn_head(stamp):
        graph.client.send(TF, TFMessage([TransformStamped(Header(stamp, "base"), "head", turned)]))

    # The person is 0.6 m along the base's y, and the cup 45 degrees to their right.
    cup = Target("cup", frame_id="base", pose=Pose((-0.6, 0, 0)))
    look_until(graph, (45, 0), lambda: states and states[-1].target == "cup", [cup], turn_head)
    assert states[-1].point == pytest.approx((-0.6, 0, 0), abs=0.01)


def test_ros4hri_hears_which_tracked_person_looks_at_whom(graph):
    pytest.importorskip("tf2_ros")
    hri = pytest.importorskip("hri_msgs.msg")
    gazing = collect(graph, "hri_msgs/msg/Gaze", "/humans/interactions/gazing")
    tracked = graph.client.node.create_publisher(hri.IdsList, "/humans/persons/tracked", 1)
    people = {"child": (0.02, 0, 0.62), "mother": (0.6, 0, 0)}

    def track(stamp):
        tracked.publish(hri.IdsList(ids=list(people)))
        header = Header(stamp, FRAME)
        frames = [TransformStamped(header, f"person_{n}", Transform(p)) for n, p in people.items()]
        graph.client.send(TF, TFMessage(frames))

    def hears(*pair):
        return lambda: gazing and (gazing[-1].sender, gazing[-1].receiver) == pair

    targets = [*TARGETS, Target("mum", frame_id="person_mother", radius=0.1)]
    look_until(graph, (0, 0), hears("child", ""), targets, track)
    look_until(graph, (-45, 0), hears("child", "mother"), targets, track)
    assert gazing[-1].header.frame_id == FRAME
