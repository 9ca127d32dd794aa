"""The ``attention`` node."""

import dataclasses
import math
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from gazegraph.attention.anchors import Watch
from gazegraph.attention.audience import Audience
from gazegraph.attention.observer import Observer, Patience
from gazegraph.attention.scene import CAMERA, HISTORY, Scene
from gazegraph.attention.targets_file import read_targets
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.graph.health import Level
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.stage import Stage
from gazegraph.messages.attention import Shape, Target, Targets, TransformStamped
from gazegraph.messages.base import SECOND, Header
from gazegraph.messages.gaze import Gaze, Screen
from gazegraph.messages.study import Session

SLOT = SECOND // 64
"""The first sample in each slot is used. A 60 Hz source with some jitter has one at most."""
_LATE = SECOND // 2
_FRAME_WAIT = SECOND // 10
_TIDY_EVERY = SECOND // 10
_LONGEST_CLAIM_SECONDS = 3600
_WAITING_PEOPLE = 256


@dataclass(frozen=True)
class AttentionParameters(Parameters):
    targets_file: str = parameter("", "YAML file of named targets; more may come on 'targets'")
    camera_target: bool = parameter(
        False, "Take the lens as the target 'camera', unless the file has one for eye contact"
    )
    reflected_faces: bool = parameter(
        True, "Take faces in the corneal view that are no named target as the target 'face'"
    )
    settle: float = parameter(
        Patience.settle,
        "How long a target must be the likeliest for a look to start",
        minimum=0,
        maximum=5,
    )
    max_gap: float = parameter(
        Patience.max_gap,
        "The longest blink or loss of gaze that a look outlasts",
        minimum=0.1,
        maximum=10,
    )
    assumed_error95: float = parameter(
        Patience.assumed_error95, "Error radius of gaze that states none", minimum=0.001, maximum=1
    )


class Attention(Stage[AttentionParameters]):
    """Says which target is being looked at, and when each look starts and ends."""

    parameters_type = AttentionParameters
    shares_results = True
    kept = topics.ALL_TARGETS

    def __init__(self, parameters: AttentionParameters) -> None:
        super().__init__(parameters)
        self._scene = Scene()
        self._stored_file: list[Target] = []
        self._announced = Targets(Header())
        self._latest = Header()
        self._session_start = self._restored_at = self._tidied = 0
        self._begin()
        self._attention = self.advertise(topics.ATTENTION)
        self._looks = self.advertise(topics.LOOKS)
        self._people_attention = self.advertise(topics.PEOPLE_ATTENTION)
        self._people_looks = self.advertise(topics.PEOPLE_LOOKS)
        self._anchors = self.advertise(topics.ANCHORS)
        self._all_targets = self.advertise(topics.ALL_TARGETS)
        self.subscribe(topics.GAZE, self._on_gaze, required=True, wants=self._wants)
        self.subscribe(topics.PEOPLE_GAZE, self._on_anyones_gaze)
        self.subscribe(topics.TARGETS, self._on_targets)
        self.subscribe(topics.TARGET_FRAMES, self._on_frame)
        self.subscribe(topics.SCREEN, self._on_screen)
        self.subscribe(topics.SESSION, self._on_session)
        if parameters.reflected_faces:
            self.subscribe(topics.CORNEA_FACES, self._scene.add_faces)

    def restore(self, message: Targets) -> None:
        self._restored_at = message.header.stamp
        lasting = [target for target in message.targets if not target.lifetime]
        self._stored_file = [target for target in lasting if target.file]
        self._scene.change(Targets(Header(), [target for target in lasting if not target.file]))

    def start(self) -> None:
        sent = self._scene.newest(0)
        if self.parameters.targets_file:
            path = Path(self.parameters.targets_file).expanduser()
            # A bag may be reprocessed on a computer that lacks the file.
            stored = [t for t in self._stored_file if t.file == str(path) and not path.exists()]
            self._scene.change(Targets(Header(), [*(stored or read_targets(path)), *sent]))
        named = self._scene.newest(0)
        if self.parameters.camera_target and not any(t.eye_contact for t in named):
            self._scene.change(Targets(Header(), [CAMERA, *named]))
        self._announce(0)

    def stop(self) -> None:
        self._interrupt()

    def _wants(self, stamp: int) -> bool:
        """Return whether a gaze sample of this stamp would be used."""
        if self._is_last_sessions(stamp):
            return False
        return stamp // SLOT > self._latest.stamp // SLOT or stamp < self._latest.stamp - _LATE

    def _is_last_sessions(self, stamp: int) -> bool:
        return 0 < self._session_start - stamp < HISTORY

    def _begin(self) -> None:
        given = self.parameters
        patience = Patience(given.settle, given.max_gap, given.assumed_error95)
        self._observer = Observer(self._scene, patience)
        self._audience = Audience(self._scene, patience)
        self._waiting: deque[Gaze] = deque()
        self._waiting_people: deque[Gaze] = deque(maxlen=_WAITING_PEOPLE)
        self._watch: Watch | None = None

    def _interrupt(self) -> None:
        self._decide_ready(wait=False)
        for look in self._observer.interrupt(self._latest):
            self._looks.publish(look)
        for look in self._audience.interrupt():
            self._people_looks.publish(look)
        self._begin()

    def _on_session(self, session: Session) -> None:
        if not session.id or session.id == self.session_id:
            return
        goes_on = not self.session_id and 0 < session.header.stamp <= self._restored_at
        self.session_id, self._session_start = session.id, session.header.stamp
        self._interrupt()
        if not goes_on:
            start = self._effective(session.header.stamp)
            self._scene.end_session(start)
            self._announce_change(start)

    def _effective(self, stamp: int) -> int:
        """Return when a change holds: without a stamp on the gaze's clock, from the next sample."""
        now = self._latest.stamp
        # A stamp far ahead of the gaze is from another clock, as beside a bag being played.
        return stamp if stamp and not 0 < now < stamp - HISTORY else now and now + 1

    def _on_gaze(self, gaze: Gaze) -> None:
        stamp = gaze.header.stamp
        if not self._wants(stamp):
            return
        if stamp < self._latest.stamp:
            self._interrupt()
            self._scene.rewind(stamp)
        self._latest = gaze.header
        self._waiting.append(gaze)
        self._decide_ready()
        if abs(stamp - self._tidied) >= _TIDY_EVERY:
            self._tidied = stamp
            self._scene.forget_before(stamp - HISTORY)
            self._report_unplaced()
            self._announce_change(stamp)

    def _on_anyones_gaze(self, gaze: Gaze) -> None:
        if not self._is_last_sessions(gaze.header.stamp):
            self._waiting_people.append(gaze)
            self._decide_ready()

    def _decide_ready(self, wait: bool = True) -> None:
        queues = (self._waiting_people, self._decide_anyones), (self._waiting, self._decide)
        for waiting, decide in queues:
            while waiting and not (wait and self._awaits_frames(waiting[0].header)):
                decide(waiting.popleft())

    def _awaits_frames(self, sample: Header) -> bool:
        may_wait = self._latest.stamp - sample.stamp < _FRAME_WAIT
        return may_wait and self._scene.frames.are_behind(sample)

    def _decide_anyones(self, gaze: Gaze) -> None:
        state, looks = self._audience.observe(gaze, gaze.person)
        for look in looks:
            self._people_looks.publish(look)
        self._people_attention.publish(state)

    def _decide(self, gaze: Gaze) -> None:
        for look in self._audience.dismiss(gaze.header):
            self._people_looks.publish(look)
        heads = self._audience.heads.seen_by(gaze, gaze.person)
        state, looks = self._observer.observe(gaze, gaze.person, heads)
        for look in looks:
            self._looks.publish(look)
        self._attention.publish(state)
        self._send_anchors(gaze.header)

    def _send_anchors(self, sample: Header) -> None:
        if not self._watch:
            return
        try:
            for anchor in self._watch.advance(self._scene, self._observer.eye, sample):
                self._anchors.publish(anchor)
        except InputError as error:
            self.health.report("anchors", f"no anchors: {error}", Level.WARN)
            self._watch = None
        if self._watch and self._watch.is_over:
            self._watch = None

    def _on_targets(self, changes: Targets) -> None:
        if not 0 <= changes.watched_for <= _LONGEST_CLAIM_SECONDS:
            raise InputError(f"watched_for must be 0 to {_LONGEST_CLAIM_SECONDS} s")
        stamp = self._effective(changes.header.stamp)
        self._scene.change(
            dataclasses.replace(changes, header=Header(stamp, changes.header.frame_id))
        )
        self._announce_change(stamp)
        if changes.watched:
            self._claim(changes.watched, stamp, stamp + math.floor(changes.watched_for * SECOND))

    def _claim(self, name: str, start: int, end: int) -> None:
        if not self._scene.target(name, max(start, self._latest.stamp)):
            raise InputError(f"{name!r} is said to be watched, but is no target")
        self.health.clear("anchors")
        if self._watch and self._watch.target == name and start <= self._watch.end:
            self._watch.end = end
            return
        if self._watch:
            self._watch.end = min(self._watch.end, start, self._latest.stamp)
            self._send_anchors(self._latest)
        self._watch = Watch(name, start, end)

    def _on_frame(self, pose: TransformStamped) -> None:
        self._scene.frames.add(pose)
        self._decide_ready()

    def _on_screen(self, screen: Screen) -> None:
        self._scene.screen = ScreenGeometry.from_message(screen)

    def _announce_change(self, stamp: int) -> None:
        old = self._announced.targets, self._announced.header.frame_id
        if old != (self._scene.newest(self._latest.stamp), self._latest.frame_id):
            self._announce(stamp)

    def _announce(self, stamp: int) -> None:
        targets = self._scene.newest(self._latest.stamp)
        self._announced = Targets(Header(stamp, self._latest.frame_id), targets)
        self._all_targets.publish(self._announced)
        self.health.values["targets"] = len(targets)

    def _report_unplaced(self) -> None:
        self.health.clear("unplaced")
        for target in self._observer.unplaced[:1]:
            cause = (
                "the rig has no screen; give it a screen file"
                if target.shape == Shape.SCREEN and not self._scene.screen
                else f"TF does not join its frame to {self._latest.frame_id!r}; see robot_bridge"
            )
            self.health.report("unplaced", f"{target.name!r} is left out: {cause}", Level.WARN)
