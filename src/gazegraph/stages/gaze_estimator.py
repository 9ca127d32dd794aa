"""The ``gaze_estimator`` node."""

import math
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.attention.frames import Frames
from gazegraph.corneal.advice import advice
from gazegraph.corneal.calibration import Fixation, typical
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.lights.room import Room, read_room
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.shape.cue import METHODS
from gazegraph.corneal.sitter import Answer
from gazegraph.errors import InputError
from gazegraph.files.storage import Document, dump_yaml, parse_yaml, read_yaml
from gazegraph.geometry.projection import is_assumed
from gazegraph.geometry.screen import read_screen
from gazegraph.graph import topics
from gazegraph.graph.calibrated import write_calibration
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.point_calibrated import PointCalibratedStage
from gazegraph.messages import services
from gazegraph.messages.attention import Transform
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.cues import Cues, FollowedEye
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.messages.limbus import Limbus
from gazegraph.messages.people import NOBODY, People, Person
from gazegraph.messages.services import Empty, FileRequest, Outcome, PointRequest
from gazegraph.messages.study import Calibration

_OLDEST_FACE = SECOND // 4
_KEPT_FRAMES = 8
_CUES_PERIOD = SECOND // 2
_FRESH_STARTS = "start", "session", "room"
"""The reasons of announcements at which the room is what its stored form says."""


@dataclass(frozen=True)
class GazeEstimatorParameters(Parameters):
    method: str = parameter(
        "default",
        "default weighs all cues; paper takes the limbus of a textbook eye, as Chong et al. do",
        choices=tuple(METHODS),
    )
    profile: str = parameter("", "the first subject's profile; without one, population values")
    screen_file: str = parameter("", "a screen's corners in the gaze's frame, for screen points")
    close_ups: bool = parameter(
        True, "answer each eye/limbus, with the latest people; false answers each people alone"
    )
    room_file: str = parameter("", "the room's lights, saved or stated; without it they are learnt")
    room_frame: str = parameter(
        "", "for a camera that moves: a frame fixed in the room, as robot_bridge looks it up"
    )


class GazeEstimator(PointCalibratedStage[GazeEstimatorParameters, Glimpse, Fixation]):
    """Weighs the face's appearance, the room's lights and the limbus's shape into gaze."""

    parameters_type = GazeEstimatorParameters
    shares_results = True
    kept = topics.PROFILE

    def __init__(self, parameters: GazeEstimatorParameters) -> None:
        super().__init__(parameters)
        screen, profile = (
            Path(p).expanduser() for p in (parameters.screen_file, parameters.profile)
        )
        self._screen = read_screen(screen) if parameters.screen_file else None
        room = read_room(parameters.room_file) if parameters.room_file else None
        self._estimator, self._subject = Estimator(room, parameters.method), NOBODY
        self._frames, self._cues_at = Frames(), 0
        self._people: deque[People] = deque(maxlen=_KEPT_FRAMES)
        self.adopt(read_yaml(profile) if parameters.profile else None, profile)

        self._gaze = self.advertise(topics.GAZE)
        self._everyone = self.advertise(topics.PEOPLE_GAZE)
        self._cues = self.advertise(topics.CUES)
        self._screen_outlet = self.advertise(topics.SCREEN) if self._screen else None
        self.subscribe(topics.PEOPLE, self._on_people, required=not parameters.close_ups)
        if parameters.close_ups:
            self.subscribe(topics.EYE_LIMBUS, self._on_limbus, required=True)
        if parameters.room_frame:
            self.subscribe(topics.TARGET_FRAMES, self._frames.add)
        self.serve("save_room", services.FILE, self._save_room)
        self.serve("load_room", services.FILE, self._load_room)
        self.serve("reset_room", services.TRIGGER, self._reset_room)

    def start(self) -> None:
        super().start()
        if self._screen and self._screen_outlet:
            self._screen_outlet.publish(self._screen.to_message(self.last_stamp))

    def calibration(self) -> Document | None:
        profile = self._estimator.sitter(self._subject).profile
        return profile.to_document() if profile else None

    def adopt(self, document: Document | None, source: object) -> None:
        # Learning starts afresh from the stored form, so that a bag gives the live result again.
        profile = None if document is None else Profile.from_document(document, source)
        self._estimator.adopt(self._subject, profile)
        self.health.values["calibrated"] = profile is not None
        if profile is None:
            self.forget_looks()

    def forget_person(self) -> None:
        room = Room.from_document(self._estimator.room.to_document(), "the room")
        self._estimator, self._subject = Estimator(room, self.parameters.method), NOBODY
        self._people.clear()
        super().forget_person()

    def room(self) -> str:
        room = self._estimator.room
        return dump_yaml(room.to_document()) if room.patterns else ""

    def restore(self, message: Calibration) -> None:
        is_first = not self.last_stamp
        if message.reason == "subject" and not is_first:
            return  # The next frame names the subject, whose profile is kept by their id.
        if message.reason == "session":
            self.forget_person()
        if is_first or message.reason in _FRESH_STARTS:
            self._restore_room(message.room)
        if is_first or message.reason != "room":
            super().restore(message)
        if message.reason == "solve" and not is_first:
            self._estimator.trust_looks(self._subject)

    def look(self, request: PointRequest, samples: list[Glimpse]) -> Fixation:
        target = np.array(request.target)
        marked = np.array([request.reflection_u, request.reflection_v])
        is_marked = np.isfinite(marked).all()
        on_screen = np.array([request.screen_x, request.screen_y])
        # Beside a reflection, (0, 0) is a field left out, not the screen's corner.
        if self._screen and not np.isfinite(target).all() and (on_screen.any() or not is_marked):
            target = self._screen.positions(on_screen)
        if not (np.isfinite(target).all() or is_marked):
            raise InputError("give a target or a reflection; screen points need a screen_file")
        look = Fixation(typical(samples), target)
        if not (look.glimpse.face or look.glimpse.limbi):
            raise InputError("only the head was tracked during that look; face the camera more")
        seen = [
            sample.found()[request.side] for sample in samples if request.side in sample.found()
        ]
        if is_marked and seen:
            # The mark was made on the last frame.
            limbi = look.glimpse.found() | {request.side: seen[-1]}
            pixel = seen[-1].view.camera_info.from_full_image(marked)
            glimpse = replace(look.glimpse, limbi=list(limbi.values()))
            return Fixation(glimpse, target, pixel, request.side)
        if not look.has_target:
            side = request.side.name.lower()
            raise InputError(f"the {side} eye was not tracked during that look")
        return look

    def fit(self, looks: list[Fixation]) -> tuple[Floats, Mask]:
        result = self._estimator.calibrate(self._subject, looks)
        self.adopt(result.profile.to_document(), "the calibration")
        self._estimator.trust_looks(self._subject)
        return result.errors, result.kept

    def _save_room(self, request: FileRequest) -> Outcome:
        """Save the room's lights, which hold nothing personal."""
        room, path = self._estimator.room, Path(request.path).expanduser()
        if not room.patterns:
            raise InputError("no steady light has been found yet")
        write_calibration(path, room.to_document(), participant="")
        return Outcome(message=f"saved {path.resolve()}")

    def _load_room(self, request: FileRequest) -> Outcome:
        """Replace the room's lights by those of a file."""
        self._estimator.enter(read_room(request.path))
        self.announce("room")
        return Outcome(message=f"loaded {request.path}")

    def _reset_room(self, _: Empty) -> Outcome:
        """Forget the room's lights, and learn them again."""
        self._estimator.enter(Room())
        self.announce("room")
        return Outcome(message="the lights were forgotten")

    def _restore_room(self, text: str) -> None:
        source = self.kept.name
        if text or not self.parameters.room_file:
            room = Room.from_document(parse_yaml(text, source), source) if text else Room()
            self._estimator.enter(room)

    def _on_people(self, people: People) -> None:
        self._people.append(people)
        if not self.parameters.close_ups:
            self._follow(people.subject)
            glimpse = self._glimpse(people.header, people, people.the_subject())
            self._answer_subject(glimpse, people.status)
        if self._everyone.is_watched():
            for person in people.people:
                if person.id != people.subject:
                    glimpse = replace(self._glimpse(people.header, people, person), who=person.id)
                    self._everyone.publish(self._on_screen(self._estimator.estimate(glimpse).gaze))

    def _on_limbus(self, limbus: Limbus) -> None:
        self._follow(limbus.person)
        stamp = limbus.header.stamp
        fresh = (p for p in reversed(self._people) if 0 <= stamp - p.header.stamp <= _OLDEST_FACE)
        people = next(fresh, None)
        person = people.the_subject() if people and people.subject == limbus.person else None
        glimpse = self._glimpse(limbus.header, people, person)
        glimpse.limbi = limbus.eyes
        self._answer_subject(glimpse, limbus.status)

    def _follow(self, subject: int) -> None:
        """A profile belongs to its person. One that came before any subject is the first's."""
        before, self._subject = self._subject, subject
        if subject == before:
            return
        waiting = self._estimator.sitter(NOBODY).profile if before == NOBODY else None
        self._estimator.forget(NOBODY)
        if waiting:
            self._estimator.adopt(subject, waiting)
        elif before != NOBODY or self.calibration():
            self.forget_looks(interrupted=True)
            self.health.values["calibrated"] = self.calibration() is not None
            self.announce("subject")

    def _glimpse(self, header: Header, people: People | None, person: Person | None) -> Glimpse:
        frame = self.parameters.room_frame
        return Glimpse(
            header,
            self._subject,
            person,
            lens_is_assumed=bool(people and is_assumed(people.camera_info)),
            face_is_older=bool(people and people.header.stamp != header.stamp),
            room_pose=self._frames.at(header, frame) if frame else Transform(),
        )

    def _answer_subject(self, glimpse: Glimpse, status: Status) -> None:
        if glimpse.person or glimpse.limbi:
            answer = self._estimator.estimate(glimpse)
        else:
            answer = Answer(Gaze(glimpse.header, status or Status.LOST, person=glimpse.who))
        gaze, stamp = self._on_screen(answer.gaze), glimpse.header.stamp
        self.remember(stamp, None if gaze.status else glimpse)
        self._gaze.publish(gaze)
        if glimpse.person and self._everyone.is_watched():
            self._everyone.publish(gaze)
        if not (gaze.status == Status.BLINK or 0 <= stamp - self._cues_at < _CUES_PERIOD):
            self._cues_at = stamp
            self._tell_cues(glimpse, answer)

    def _tell_cues(self, glimpse: Glimpse, answer: Answer) -> None:
        room, weights = self._estimator.room, answer.weights
        hint = advice(glimpse, answer, room)
        self.health.values["cues"] = ", ".join(weights)
        self.health.values["followed eye"] = answer.followed_eye.name.lower()
        self.health.update("eyes", hint if answer.followed_eye == FollowedEye.UNDECIDED else "")
        if self._cues.is_watched():
            in_use = (
                self._estimator.sitter(glimpse.who).lights.in_use if "lights" in weights else []
            )
            lights = room.shown(in_use, glimpse.room_pose or Transform())
            shares = list(weights), np.array(list(weights.values()))
            self._cues.publish(
                Cues(glimpse.header, *shares, answer.followed_eye, lights, room.error, hint)
            )

    def _on_screen(self, gaze: Gaze) -> Gaze:
        """Fill in the points on the screen."""
        screen, frame = self._screen, gaze.header.frame_id
        if screen and screen.frame_id == frame:
            self.health.clear("screen")
            rays: list[Gaze | EyeGaze] = [gaze, *gaze.eyes]
            for ray in rays:
                if math.isfinite(ray.direction[0]):
                    ray.screen_x, ray.screen_y = screen.hit(ray.direction, ray.origin)
        elif screen and not gaze.status:
            self.health.report(
                "screen",
                f"the screen is given in {screen.frame_id} and gaze in {frame}; "
                "give the screen's corners in the gaze's frame",
            )
        return gaze
