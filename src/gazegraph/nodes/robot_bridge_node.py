"""The shell of ``robot_bridge``: what it can offer depends on the packages of the robot's ROS."""

import importlib.util
import math
import re
from typing import TYPE_CHECKING, Any

from gazegraph.attention.robot_frames import person_frames
from gazegraph.graph.health import Level
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages.attention import Attention, TFMessage, TransformStamped
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.codec import serialize
from gazegraph.nodes import wire
from gazegraph.nodes.rviz_markers import marker_array
from gazegraph.nodes.shell import TICK_SECONDS, StageNode
from gazegraph.stages.robot_bridge import PERSON_FRAME, RobotBridge

if TYPE_CHECKING:
    from gazegraph.nodes.tf_lookup import TfLookup

OPTIONAL_PACKAGES = {
    "tf2_msgs": "TF frames",
    "tf2_ros": "targets in other frames",
    "hri_msgs": "ROS4HRI",
}
_LOOKUP_SECONDS = 0.02
_SLOW_PERIOD = SECOND // 15
_SAME_PERSON_METRES = 0.25


class RobotBridgeNode(StageNode[RobotBridge]):
    def configure(self) -> None:
        super().configure()
        node, stage = self.node, self.stage
        self._face_id = stage.parameters.face_id or "_".join(
            ["gazegraph", *re.findall(r"\w+", node.get_namespace())]
        )
        self._subject = self._face_id
        self._installed = {name for name in OPTIONAL_PACKAGES if importlib.util.find_spec(name)}
        self._say_what_is_off()
        self._markers = node.create_publisher(
            wire.ros_class("visualization_msgs/msg/MarkerArray"), "rviz/markers", 1
        )
        self._tf = self._tf_static = self._gazing = None
        self._people: list[str] = []
        if "tf2_msgs" in self._installed:
            self._tf = wire.create_publisher(node, Topic("/tf", TFMessage))
            self._tf_static = wire.create_publisher(
                node, Topic("/tf_static", TFMessage, Delivery.LATCHED)
            )
        if "hri_msgs" in self._installed:
            self._hri_gaze = wire.ros_class("hri_msgs/msg/Gaze")
            self._gazing = node.create_publisher(self._hri_gaze, "/humans/interactions/gazing", 10)
            ids = wire.ros_class("hri_msgs/msg/IdsList")
            node.create_subscription(ids, "/humans/persons/tracked", self._on_people, 1)
        self._lookup: TfLookup | None = None
        self._lookups = self.every(_LOOKUP_SECONDS, self._send_target_frames)
        self._lookups.cancel()
        self._sent_poses: dict[str, TransformStamped] = {}
        self._rig_frames: list[TransformStamped] = []
        self._slow_slot = self._ticked = 0
        stage.forward = self._forward
        stage.is_wanted = lambda: any(map(_is_heard, (self._markers, self._tf, self._gazing)))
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
        if self._tf_static and self._rig_frames != (frames := stage.rig_frames()):
            self._rig_frames = frames
            self._tf_static.publish(serialize(TFMessage(frames)))
        foreign = stage.foreign_frames()
        stage.health.clear("tf")
        if foreign and "tf2_ros" not in self._installed:
            problem = f"targets in {', '.join(sorted(foreign))} need tf2_ros; install it"
            stage.health.report("tf", f"{problem}, or give them in {stage.gaze_frame}", Level.WARN)
        # A buffer refuses transforms from before those it holds, as when a bag loops.
        if now < self._ticked:
            self._follow_tf(False)
        self._follow_tf(bool(foreign or (self._people and not stage.parameters.person_id)))
        # Poses that never change are repeated, for a node or a recording that started late.
        self._sent_poses = {n: pose for n, pose in self._sent_poses.items() if pose.header.stamp}
        self._ticked = now

    def _follow_tf(self, wanted: bool) -> None:
        if wanted and not self._lookup and "tf2_ros" in self._installed:
            from gazegraph.nodes.tf_lookup import TfLookup

            self._lookup = TfLookup(self.node)
            self._lookups.reset()
        elif self._lookup and not wanted:
            self._lookups.cancel()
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

    def _on_people(self, tracked: Any) -> None:
        self._people = list(tracked.ids)

    def _forward(self, state: Attention) -> None:
        if self._tf and _is_heard(self._tf) and state.status == Status.VALID:
            frames = person_frames(self._face_id, state, self.stage.face)
            self._tf.publish(serialize(TFMessage(frames)))
        if self._slow_slot == (slot := state.header.stamp // _SLOW_PERIOD):
            return
        self._slow_slot = slot
        if _is_heard(self._markers):
            self._markers.publish(
                marker_array(state, self.stage.targets.targets, self.stage.screen)
            )
        if self._gazing and (receiver := self.stage.receiver(state)) is not None:
            gaze = self._hri_gaze(sender=self._sender(state), receiver=receiver)
            gaze.header = wire.to_rclpy(state.header, type(gaze.header))
            self._gazing.publish(gaze)

    def _sender(self, state: Attention) -> str:
        """Return the subject's person id. Through a blink it stays what it was."""
        if self.stage.parameters.person_id:
            return self.stage.parameters.person_id
        if state.status == Status.VALID:
            places = {name: self._latest_pose(PERSON_FRAME + name) for name in self._people}
            near = [
                (math.dist(pose.transform.translation, state.origin), name)
                for name, pose in places.items()
                if pose
            ]
            self._subject = min([(_SAME_PERSON_METRES, self._face_id), *near])[1]
        return self._subject


def _is_heard(publisher: Any) -> bool:
    return bool(publisher and publisher.get_subscription_count())
