"""The shell of ``robot_bridge``: what it can offer depends on the packages of the robot's ROS."""

import importlib.util
import math
import re
import time
from typing import TYPE_CHECKING, Any

from gazegraph.attention.robot_frames import face_region, head_pose, person_frames
from gazegraph.geometry.vectors import is_finite
from gazegraph.graph.health import Level
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages.attention import Attention, TFMessage, TransformStamped
from gazegraph.messages.base import SECOND, UNKNOWN, Point
from gazegraph.messages.codec import deserialize, serialize
from gazegraph.messages.people import People
from gazegraph.nodes import wire
from gazegraph.nodes.shell import TICK_SECONDS, StageNode
from gazegraph.stages.robot_bridge import PERSON_FRAME, RobotBridge

if TYPE_CHECKING:
    from gazegraph.nodes.ros4hri import Ros4Hri
    from gazegraph.nodes.tf_lookup import TfLookup

OPTIONAL_PACKAGES = {
    "tf2_msgs": "TF frames",
    "tf2_ros": "targets in other frames",
    "hri_msgs": "ROS4HRI",
}
_LOOKUP_SECONDS = 0.02
_SLOW_PERIOD = SECOND // 15
_SAME_PERSON_METRES = 0.25
_DISCOVERY_SECONDS = 2.0
"""Static frames cannot be taken back, so those of other nodes are heard first."""
_TF_STATIC = Topic("/tf_static", TFMessage, Delivery.LATCHED)


class RobotBridgeNode(StageNode[RobotBridge]):
    def configure(self) -> None:
        super().configure()
        node, stage = self.node, self.stage
        self._face_id = stage.parameters.face_id or "_".join(
            ["gazegraph", *re.findall(r"\w+", node.get_namespace())]
        )
        self._subject = 0
        self._person_ids: dict[int, str] = {}
        self._installed = {name for name in OPTIONAL_PACKAGES if importlib.util.find_spec(name)}
        self._say_what_is_off()
        self._markers = node.create_publisher(
            wire.ros_class("visualization_msgs/msg/MarkerArray"), "rviz/markers", 1
        )
        self._tf = self._tf_static = None
        self._known_frames: dict[str, TransformStamped] = {}
        self._rig_frames: list[TransformStamped] = []
        self._ever_sent: set[TransformStamped] = set()
        self._heard_from = time.monotonic() + _DISCOVERY_SECONDS
        if "tf2_msgs" in self._installed:
            self._tf = wire.create_publisher(node, Topic("/tf", TFMessage))
            self._tf_static = wire.create_publisher(node, _TF_STATIC)
            wire.create_subscription(node, _TF_STATIC, self._on_static_frames)
        self._hri: Ros4Hri | None = None
        if "hri_msgs" in self._installed:
            from gazegraph.nodes import ros4hri

            self._hri = ros4hri.Ros4Hri(node)
        self._lookup: TfLookup | None = None
        self._lookups: Any = None
        self._sent_poses: dict[str, TransformStamped] = {}
        self._slots: dict[int | None, int] = {}
        self._ticked = 0
        stage.forward_subject, stage.forward_anyone = self._forward_subject, self._forward_anyone
        stage.forward_people = self._forward_people
        outlets = [
            self._markers,
            self._tf,
            *((self._hri.gazing, self._hri.faces) if self._hri else ()),
        ]
        stage.is_wanted = lambda: any(map(_is_heard, outlets))
        self.every(TICK_SECONDS, self._tick)

    def _say_what_is_off(self) -> None:
        absent = [name for name in OPTIONAL_PACKAGES if name not in self._installed]
        for name, feature in OPTIONAL_PACKAGES.items():
            self.stage.health.values[feature] = f"off: needs {name}" if name in absent else "on"
        if absent:
            off = ", ".join(f"{OPTIONAL_PACKAGES[name]} ({name})" for name in absent)
            self.node.get_logger().info(f"off, as this ROS lacks their packages: {off}")

    def _tick(self) -> None:
        stage, now = self.stage, self.now()
        self._send_rig_frames()
        foreign = stage.foreign_frames()
        stage.health.clear("tf")
        if foreign and "tf2_ros" not in self._installed:
            problem = f"targets in {', '.join(sorted(foreign))} need tf2_ros; install it"
            stage.health.report("tf", f"{problem}, or give them in {stage.gaze_frame}", Level.WARN)
        # A buffer refuses transforms from before those it holds, as when a bag loops.
        if now < self._ticked:
            self._follow_tf(False)
        self._follow_tf(bool(foreign or (self._hri and self._hri.persons)))
        # Poses that never change are repeated, for a node or a recording that started late.
        self._sent_poses = {n: pose for n, pose in self._sent_poses.items() if pose.header.stamp}
        self._ticked = now

    def _on_static_frames(self, data: bytes) -> None:
        frames = deserialize(data, TFMessage).transforms
        self._known_frames |= {f.child_frame_id: f for f in frames if f not in self._ever_sent}

    def _send_rig_frames(self) -> None:
        if not self._tf_static or time.monotonic() < self._heard_from:
            return
        names = (camera.name for camera in self.stage.rig.narrow)
        running = [
            n
            for n in names
            if self.node.count_publishers(self.resolve(narrow_topics(n).window.name))
        ]
        if self._rig_frames != (frames := self.stage.rig_frames(self._known_frames, running)):
            self._rig_frames = frames
            self._ever_sent.update(frames)
            self._tf_static.publish(serialize(TFMessage(frames)))

    def _follow_tf(self, wanted: bool) -> None:
        if wanted and not self._lookup and "tf2_ros" in self._installed:
            from gazegraph.nodes.tf_lookup import TfLookup

            self._lookup = TfLookup(self.node)
            self._lookups = self.every(_LOOKUP_SECONDS, self._send_target_frames)
        elif self._lookup and not wanted:
            self.node.destroy_timer(self._lookups)
            self._lookup.close()
            self._lookup = None

    def _send_target_frames(self) -> None:
        poses = {}
        for frame in self.stage.foreign_frames():
            if pose := self._latest_pose(frame):
                poses[frame] = pose
                if pose != self._sent_poses.get(frame):
                    self.stage.target_frames.publish(pose)
        self._sent_poses = poses

    def _latest_pose(self, frame: str) -> TransformStamped | None:
        return self._lookup.latest(self.stage.gaze_frame, frame) if self._lookup else None

    def _forward_people(self, people: People) -> None:
        present = {person.id for person in people.people} | {self._subject}
        self._person_ids = {n: name for n, name in self._person_ids.items() if n in present}
        self._slots = {n: slot for n, slot in self._slots.items() if n in present or n is None}
        if self._hri and _is_heard(self._hri.faces):
            regions = {self._own_id(one.id): face_region(one, people) for one in people.people}
            self._hri.send_faces(people.header, regions)

    def _forward_subject(self, state: Attention) -> None:
        self._subject = state.person
        self._send_frames(self._face_id, state)
        if self._is_due(None, state):
            self._send_gazing(state)
            if _is_heard(self._markers):
                from gazegraph.nodes.rviz_markers import marker_array

                stage = self.stage
                self._markers.publish(marker_array(state, stage.targets.targets, stage.screen))

    def _forward_anyone(self, state: Attention) -> None:
        self._send_frames(self._own_id(state.person), state)
        if state.person != self._subject and self._is_due(state.person, state):
            self._send_gazing(state)

    def _is_due(self, whose: int | None, state: Attention) -> bool:
        last, self._slots[whose] = self._slots.get(whose), state.header.stamp // _SLOW_PERIOD
        return last != self._slots[whose]

    def _send_frames(self, face_id: str, state: Attention) -> None:
        if self._tf and _is_heard(self._tf) and is_finite(*state.direction):
            head = head_pose(state, self.stage.people, self.stage.face)
            self._tf.publish(serialize(TFMessage(person_frames(face_id, state, head))))

    def _send_gazing(self, state: Attention) -> None:
        if self._hri and (receiver := self.stage.receiver(state)) is not None:
            if isinstance(receiver, int):
                people = self.stage.people.people if self.stage.people else []
                place = next((one.head.position for one in people if one.id == receiver), UNKNOWN)
                receiver = self._hri_id(receiver, place)
            self._hri.send_gaze(state.header, self._hri_id(state.person, state.origin), receiver)

    def _own_id(self, person: int) -> str:
        return f"{self._face_id}_{person}" if person else self._face_id

    def _hri_id(self, person: int, place: Point) -> str:
        """Return the id of the tracked person who is there. Through a blink it stays as it was."""
        if person == self._subject and self.stage.parameters.person_id:
            return self.stage.parameters.person_id
        if self._hri and is_finite(*place):
            poses = {name: self._latest_pose(PERSON_FRAME + name) for name in self._hri.persons}
            near = [
                (math.dist(pose.transform.translation, place), name)
                for name, pose in poses.items()
                if pose
            ]
            self._person_ids[person] = min([(_SAME_PERSON_METRES, self._own_id(person)), *near])[1]
        return self._person_ids.get(person, self._own_id(person))


def _is_heard(publisher: Any) -> bool:
    return bool(publisher and publisher.get_subscription_count())
