import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from support.gazes import EYE, FRAME, START, toward

from gazegraph.attention.robot_frames import head_pose, person_frames
from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.attention import Attention, Target, Targets, Transform, TransformStamped
from gazegraph.messages.base import Header, Status
from gazegraph.messages.face import Face
from gazegraph.stages.robot_bridge import RobotBridge, RobotBridgeParameters

HEADER = Header(START, FRAME)


def turn(frame):
    return Rotation.from_quat(frame.transform.rotation)


def test_looking_straight_ahead_is_the_rotation_of_rep_155():
    state = Attention(HEADER, Status.VALID, origin=EYE, direction=toward(0))
    face, gaze = person_frames("x", state, head_pose(state, None, None))
    assert (face.child_frame_id, gaze.header.frame_id, gaze.child_frame_id) == (
        "face_x",
        "face_x",
        "gaze_x",
    )
    assert turn(face).apply([(1, 0, 0), (0, 0, 1)]) == pytest.approx(
        np.array([(0, 0, -1), (0, -1, 0)])
    )
    assert turn(gaze).as_euler("xyz") == pytest.approx([-math.pi / 2, 0, -math.pi / 2])


@given(st.floats(-80, 80), st.floats(-80, 80), st.floats(-0.03, 0.03), st.floats(-0.03, 0.03))
def test_the_gaze_frame_lies_on_the_ray_however_the_head_is_turned(right, down, roll, yaw):
    state = Attention(
        HEADER, Status.VALID, origin=EYE, direction=toward(right, down), point=(1, 2, 3)
    )
    head = Face(HEADER, Status.VALID, left_eye=(0.06, roll, 0.6 + yaw), right_eye=EYE)
    face, gaze, focus = person_frames("x", state, head_pose(state, None, head))
    assert (turn(face) * turn(gaze)).apply((0, 0, 1)) == pytest.approx(state.direction, abs=1e-9)
    assert turn(face).apply(
        gaze.transform.translation
    ) + face.transform.translation == pytest.approx(EYE)
    assert face.transform.translation == pytest.approx((0.03, roll / 2, 0.6 + yaw / 2))
    assert (focus.child_frame_id, focus.transform.translation) == ("focus_x", (1, 2, 3))


def bridge_with(*targets, frame=FRAME, **parameters):
    bridge = RobotBridge(RobotBridgeParameters(**parameters))
    Pipeline([bridge]).send(topics.ALL_TARGETS, Targets(Header(0, frame), list(targets)))
    return bridge


def test_the_rig_hangs_from_its_mount_as_an_optical_frame():
    bridge = bridge_with(parent_frame="head", mount=(0.1, 0, 0, 0, 0, math.pi / 2))
    wide, narrow = bridge.rig_frames({}, ["narrow"])
    assert (wide.header.frame_id, wide.child_frame_id, narrow.header.frame_id) == (
        "head",
        FRAME,
        FRAME,
    )
    assert turn(wide).apply([(0, 0, 1), (0, 1, 0)]) == pytest.approx(
        np.array([(0, 1, 0), (0, 0, -1)])
    )
    assert bridge_with().rig_frames({}, []) == []


COLOUR = "camera_color_optical_frame"
REALSENSE = {
    child: TransformStamped(Header(5, parent), child, pose)
    for parent, child, pose in [
        ("camera_link", "camera_color_frame", Transform((0, 0.015, 0))),
        ("camera_color_frame", COLOUR, Transform(rotation=(-0.5, 0.5, -0.5, 0.5))),
    ]
}


def test_a_realsense_is_mounted_by_its_root_and_gets_the_rigs_frames():
    bridge = bridge_with(frame=COLOUR, parent_frame="head", mount=(0.1, 0, 0, 0, 0, math.pi / 2))
    root, *others = bridge.rig_frames(REALSENSE, ["narrow"])
    assert (root.header.frame_id, root.child_frame_id) == ("head", "camera_link")
    assert root.transform.translation == pytest.approx((0.115, 0, 0))
    assert turn(root).as_euler("xyz") == pytest.approx([0, 0, math.pi / 2])
    assert [(frame.header.frame_id, frame.child_frame_id) for frame in others] == [
        (COLOUR, FRAME),
        (COLOUR, "narrow_optical_frame"),
    ]


@pytest.mark.parametrize("holder", ["head", "head_tilt_link"])
def test_a_camera_that_the_robot_has_mounted_gets_no_second_parent(holder):
    bridge = bridge_with(frame=COLOUR, parent_frame="head")
    urdf = {"camera_link": TransformStamped(Header(5, holder), "camera_link", Transform())}
    assert [f.child_frame_id for f in bridge.rig_frames(REALSENSE | urdf, [])] == [FRAME]
    assert f"hangs from {holder} already" in bridge.health.summary()[1]


def test_who_receives_the_gaze():
    bridge = bridge_with(Target("mother", frame_id="person_ab"), Target("toy", frame_id=FRAME))
    states = [
        Attention(HEADER, Status.VALID, name, eye_contact=name == "me")
        for name in ("me", "mother", "toy", "", "person 2")
    ]
    assert [bridge.receiver(state) for state in states] == ["", "ab", None, None, 2]
    assert bridge.foreign_frames() == {"person_ab"}


@pytest.mark.parametrize("parameters", [{"mount": (1, 2)}, {"face_id": "1 a"}])
def test_bad_parameters(parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        bridge_with(**parameters)
