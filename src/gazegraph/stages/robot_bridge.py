"""The ``robot_bridge`` node. Its shell holds all that needs tf2, ROS4HRI or RViz messages."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass

from gazegraph.attention.audience import looked_at_person
from gazegraph.attention.rig_frames import mount_frame
from gazegraph.attention.scene import frame_of
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.graph.health import Level
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.stage import Stage
from gazegraph.messages.attention import Attention, Targets, Transform, TransformStamped
from gazegraph.messages.base import Header
from gazegraph.messages.face import Face
from gazegraph.messages.gaze import Screen
from gazegraph.messages.people import People
from gazegraph.rig.rig_file import load_rig

PERSON_FRAME = "person_"
ROBOT = ""
"""ROS4HRI's id for the robot itself."""


@dataclass(frozen=True)
class RobotBridgeParameters(Parameters):
    rig_file: str = parameter("", "The rig whose narrow cameras get TF frames; empty: the default")
    parent_frame: str = parameter(
        "", "The robot's frame that carries the rig; empty if its URDF has the gaze's frame"
    )
    mount: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0, 0.0, 0.0, 0.0),
        "x, y, z, roll, pitch and yaw of the camera in parent_frame, with x out of the lens, z up",
    )
    room_frame: str = parameter(
        "", "A frame fixed in the room, whose pose gaze_estimator needs if the camera turns"
    )
    face_id: str = parameter(
        "", "Ends the names of the face_, gaze_ and focus_ frames; empty: gazegraph and namespace"
    )
    person_id: str = parameter(
        "", "The subject's ROS4HRI id; empty takes the tracked person who is where the eyes are"
    )


class RobotBridge(Stage[RobotBridgeParameters]):
    """Joins gaze to a robot: TF frames, targets in its frames, ROS4HRI and RViz markers.

    It publishes ``/tf``, ``/tf_static``, ``rviz/markers`` and ROS4HRI's topics under ``/humans``,
    each only while something subscribes.
    """

    parameters_type = RobotBridgeParameters
    shares_results = True

    def __init__(self, parameters: RobotBridgeParameters) -> None:
        super().__init__(parameters)
        if len(parameters.mount) != 6:
            raise InputError("parameter mount must be six numbers: x, y, z, roll, pitch, yaw")
        if not re.fullmatch(r"([A-Za-z]\w*)?", parameters.face_id, re.ASCII):
            raise InputError("parameter face_id must be a letter, then letters, digits or _")
        self.rig = load_rig(parameters.rig_file)
        self.targets = Targets(Header())
        self.screen: ScreenGeometry | None = None
        self.face: Face | None = None
        self.is_wanted: Callable[[], bool] = lambda: False
        self.people: People | None = None
        self.forward_subject: Callable[[Attention], None] = lambda _: None
        self.forward_anyone: Callable[[Attention], None] = lambda _: None
        self.forward_people: Callable[[People], None] = lambda _: None
        self.target_frames = self.advertise(topics.TARGET_FRAMES)
        self.subscribe(topics.ALL_TARGETS, self._on_targets)
        self.subscribe(topics.SCREEN, self._on_screen)

        def is_wanted() -> bool:
            return self.is_wanted()

        self.subscribe(topics.FACE, self._on_face, when=is_wanted)
        self.subscribe(topics.PEOPLE, self._on_people, when=is_wanted)
        self.subscribe(topics.ATTENTION, lambda a: self.forward_subject(a), when=is_wanted)
        self.subscribe(topics.PEOPLE_ATTENTION, lambda a: self.forward_anyone(a), when=is_wanted)

    @property
    def gaze_frame(self) -> str:
        """Empty until gaze has flowed."""
        return self.targets.header.frame_id

    def foreign_frames(self) -> set[str]:
        """Return the frames that other nodes need the poses of."""
        frames = {frame_of(target, self.screen) for target in self.targets.targets}
        frames.add(self.parameters.room_frame)
        return frames - {"", self.gaze_frame} if self.gaze_frame else set()

    def rig_frames(
        self, known: Mapping[str, TransformStamped], running: Container[str]
    ) -> list[TransformStamped]:
        """Return the frames that never move against the gaze's, and that no one else gives.

        `known` holds other nodes' static frames by child, and `running` narrow cameras' names.
        """
        own, given = self.gaze_frame, self.parameters
        if not own:
            return []
        # The rig's name for the wide camera's frame, which RViz's layout takes as fixed.
        poses = {self.rig.wide.frame_id: Transform()}
        for camera in self.rig.narrow:
            if camera.name in running:
                poses[camera.frame_id] = Transform(camera.pose.position, camera.pose.orientation)
        frames = [
            TransformStamped(Header(0, own), name, pose)
            for name, pose in poses.items()
            if name != own and name not in known
        ]
        self.health.clear("mount")
        if given.parent_frame:
            try:
                frames.insert(0, mount_frame(given.parent_frame, own, given.mount, known))
            except InputError as error:
                self.health.report("mount", str(error), Level.WARN)
        return frames

    def receiver(self, state: Attention) -> str | int | None:
        """Return whom the person is looking at: a ROS4HRI id, an id in `People`, or None."""
        if state.eye_contact:
            return ROBOT
        if (person := looked_at_person(state.target)) is not None:
            return person
        for target in self.targets.targets:
            if target.name == state.target and target.frame_id.startswith(PERSON_FRAME):
                return target.frame_id.removeprefix(PERSON_FRAME) or None
        return None

    def _on_targets(self, targets: Targets) -> None:
        self.targets = targets

    def _on_screen(self, screen: Screen) -> None:
        self.screen = ScreenGeometry.from_message(screen)

    def _on_people(self, people: People) -> None:
        self.people = people
        self.forward_people(people)

    def _on_face(self, face: Face) -> None:
        self.face = face
