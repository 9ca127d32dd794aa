"""One person's gaze from all the cues that a glimpse allows."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gazegraph.arrays import Floats, triple, unit
from gazegraph.corneal import accuracy, eye_poses
from gazegraph.corneal.appearance_cue import TERMS, appearance_cue
from gazegraph.corneal.binocular import Agreement, EyeAngles, Shares, share_out
from gazegraph.corneal.cues import Cue, weighed
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.holding import Hold
from gazegraph.corneal.lights.cue import LightsReader
from gazegraph.corneal.lights.room import Room
from gazegraph.corneal.lights.spots import Spots
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.shape.cue import ShapeReader, ShapeReading
from gazegraph.corneal.sightline import Sightline
from gazegraph.corneal.smoothing import FixationFilter
from gazegraph.messages.base import Side, Status
from gazegraph.messages.cues import FollowedEye
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.messages.people import Method

_SHAPE_WILD, _CHECKED_SHAPE_WILD = 0.05, 0.003
"""Until a calibration has checked it on the person, the shape is known only from renders."""
_TURNED_EYE_VARIANCE = math.radians(12) ** 2
_FOCAL_SPREAD = 0.25
"""Of an assumed focal length. It turns the line to an eye by this share of its angle off axis."""


@dataclass(frozen=True, eq=False)
class Answer:
    """A gaze, and the share in it of head, network or landmarks, lights and shape."""

    gaze: Gaze
    weights: dict[str, float] = field(default_factory=dict)
    followed_eye: FollowedEye = FollowedEye.BOTH
    lights_trouble: str = ""


class Sitter:
    """All that is known of one person."""

    def __init__(self, who: int, profile: Profile | None, room: Room, method: str) -> None:
        self._who, self.profile = who, profile
        self._is_paper = method == "paper"
        self.fixating = profile.fixating if profile else None
        self._correction = profile.appearance if profile else None
        self._filter = FixationFilter()
        self._held: tuple[Hold, Answer] | None = None
        self.shape = ShapeReader(profile, method)
        self.enter(room)

    def enter(self, room: Room) -> None:
        """Start afresh with a room's lights."""
        self.lights = LightsReader(self._who, room)

    def offer_shapes(self, glimpse: Glimpse) -> None:
        """Learn the eyes' traits only from irises whose outlines are good enough."""
        for side in glimpse.found(accuracy.LARGE_IRIS_PX):
            self.shape.offer(glimpse.observation(side), glimpse.in_video)

    def answer(self, glimpse: Glimpse, learns: bool) -> Answer:
        """Unless it `learns`, the glimpse must have been studied."""
        if self._held and glimpse.in_video and (gaze := self._held[0].carried_to(glimpse)):
            return replace(self._held[1], gaze=gaze)
        if learns:
            self.offer_shapes(glimpse)
            self.shape.refit(when_due=True)
        answer = self.weigh(glimpse, learns)
        eyes = answer.gaze.eyes
        may_hold = self._is_close(glimpse) and eyes and not any(eye.status for eye in eyes)
        self._held = (Hold(glimpse, answer.gaze), answer) if may_hold and glimpse.in_video else None
        return answer

    def weigh(self, glimpse: Glimpse, learns: bool) -> Answer:
        """Answer from the cues themselves. Only the room learns from it."""
        readings = self._read_shapes(glimpse)
        face = None if self._is_paper else glimpse.face
        if glimpse.face_is_older and not all(r.is_steady for r in readings.values()):
            face = None
        if status := _refusal(glimpse, bool(readings), face is not None):
            eyes = [EyeGaze(eye.view.side, eye.status or status) for eye in glimpse.limbi]
            return Answer(Gaze(glimpse.header, status, eyes=eyes, person=glimpse.who))

        cues, agreement = [], Agreement()
        if readings:
            origin, shape, agreement = self._shape_cue(glimpse, readings)
            cues.append(shape)
        elif face:
            origin = np.array(face.head.position)
        sightline = Sightline(origin)
        if face and not (readings and face.method == Method.HEAD and self._is_close(glimpse)):
            appearance = appearance_cue(face, sightline, self._correction)
            cues.append(_beside(cues[0], appearance, face.method) if cues else appearance)
        cue = weighed(*cues) if len(cues) > 1 else cues[0]
        if not self._is_paper and cue.weights.get("head", 0) < 1:
            spots = partial(spots_of, glimpse, self.fixating)
            cue = self.lights.refine(cue, spots, glimpse.stamp, learns=learns)
            if agreement.followed == FollowedEye.BOTH:
                agreement = self.lights.agreement

        direction = sightline.direction(cue.angles)
        if not self._is_close(glimpse):
            (direction,) = self._filter.smooth(direction[None], glimpse.stamp)
        turn = direction - sightline.direction(cues[0].angles)
        eyes = _eyes(glimpse, readings, origin, direction, turn)
        first = next((eye for eye in eyes if math.isfinite(eye.reflection_u)), None)
        # The appearance, too, lies between eyes that point apart, so it cannot narrow that doubt.
        variances = np.maximum(cue.variances, agreement.doubt)
        error95 = accuracy.error95_of(variances + _lens_doubt(glimpse, origin))
        gaze = Gaze(glimpse.header, Status.VALID, triple(origin), triple(direction), error95)
        gaze.eyes, gaze.person = eyes, glimpse.who
        if first:
            gaze.reflection_u, gaze.reflection_v = first.reflection_u, first.reflection_v
        followed = agreement.followed if self.fixating is None else FollowedEye(self.fixating)
        return Answer(gaze, cue.weights, followed, self.lights.trouble)

    def _is_close(self, glimpse: Glimpse) -> bool:
        return self._is_paper or bool(glimpse.found(accuracy.LARGE_IRIS_PX))

    def _read_shapes(self, glimpse: Glimpse) -> dict[Side, ShapeReading]:
        # Beside a face, the shape of any iris yet measured on people adds nothing worth its time.
        least = accuracy.LARGEST_MEASURED_PX if glimpse.person else accuracy.SHAPE_FROM_PX
        sides = glimpse.found(0 if self._is_paper else least)
        if not sides:
            return {}
        face = None if self._is_paper or glimpse.face_is_older else glimpse.face
        appearance = np.array(face.direction) if face and face.method != Method.HEAD else None
        return self.shape.read([glimpse.observation(s) for s in sides], glimpse.stamp, appearance)

    def _shape_cue(
        self, glimpse: Glimpse, readings: dict[Side, ShapeReading]
    ) -> tuple[Floats, Cue, Agreement]:
        """Origins and directions share their weights, so the ray meets the point of fixation."""
        sightline = Sightline(next(iter(readings.values())).cornea)
        shares = share_out(
            {
                side: EyeAngles(sightline.angles(eye.direction), np.full(2, eye.bias + eye.noise))
                for side, eye in readings.items()
            },
            self.fixating,
        )
        eyes, weights = [readings[side] for side in shares.weights], list(shares.weights.values())
        origin = np.array(weights) @ [eye.cornea for eye in eyes]
        direction = unit(np.array(weights) @ [eye.direction for eye in eyes])
        bias, noise = np.array(weights) @ [(eye.bias, eye.noise) for eye in eyes]
        is_checked = bool(self.profile and self.profile.eyes)
        cue = Cue(
            Sightline(origin).angles(direction),
            np.full(2, bias),
            noise + shares.agreement.doubt + self._shape_doubt(glimpse, shares),
            {"shape": 1.0},
            wild=_CHECKED_SHAPE_WILD if is_checked else _SHAPE_WILD,
        )
        return origin, cue, shares.agreement

    def _shape_doubt(self, glimpse: Glimpse, shares: Shares) -> float:
        if self._is_paper:
            return 0.0
        radius = max(eye.ellipse.r_major for eye in glimpse.found().values())
        has_failed = self.profile and self.profile.shape_failed
        sees_only_turned = self.fixating not in (None, *shares.weights)
        doubt = accuracy.SMALL_IRIS_SHAPE if has_failed else accuracy.shape_doubt(radius)
        return doubt**2 + sees_only_turned * _TURNED_EYE_VARIANCE


def spots_of(glimpse: Glimpse, fixating: Side | None = None) -> list[Spots]:
    """Return the highlights of each eye that has any, and is not known to be turned."""
    pose, eyes = glimpse.room_pose, glimpse.found(accuracy.LIGHTS_FROM_PX).values()
    lit = (eye for eye in eyes if len(eye.highlights) and fixating in (None, eye.view.side))
    return [Spots(eye, pose) for eye in lit] if pose else []


def _beside(shape: Cue, appearance: Cue, method: Method) -> Cue:
    """Doubt an uncalibrated appearance by its gain's error, at the angles that the shape shows.

    Its own angles would understate that, since it falls short of looks far from the camera.
    """
    if not appearance.uncalibrated_share:
        return appearance
    errors, gain = accuracy.APPEARANCE[method], TERMS.index("own_axis")
    squares = errors.usual[:, gain] ** 2 + errors.personal[:, gain] ** 2
    return replace(appearance, bias=appearance.bias + squares * shape.angles**2)


def _refusal(glimpse: Glimpse, has_shape: bool, has_face: bool) -> Status:
    """Return why there is no answer, or VALID."""
    person = glimpse.person
    if has_shape:
        return Status.VALID
    # A close-up tells a blink sooner and more surely than the face does.
    close_ups = [eye.status for eye in glimpse.limbi if _is_close_up(eye.view)]
    if close_ups and all(status == Status.BLINK for status in close_ups):
        return Status.BLINK
    if has_face:
        return Status.VALID
    if person and person.status:
        return person.status
    if not person and glimpse.found() and not glimpse.found(accuracy.SHAPE_FROM_PX):
        return Status.TOO_FAR
    return min((eye.status or Status.LOST for eye in glimpse.limbi), default=Status.LOST)


def _is_close_up(view: EyeCamera) -> bool:
    focal = view.camera_info.k[0] / max(view.camera_info.binning_x, 1)
    return bool(focal * view.limbus_radius >= accuracy.LARGEST_MEASURED_PX * view.depth)


def _lens_doubt(glimpse: Glimpse, origin: Floats) -> Floats | float:
    if not glimpse.lens_is_assumed:
        return 0.0
    off_axis = np.arctan(origin[:2] / origin[2])
    return np.asarray((_FOCAL_SPREAD * np.sin(2 * off_axis) / 2) ** 2)


def _eyes(
    glimpse: Glimpse,
    readings: dict[Side, ShapeReading],
    origin: Floats,
    direction: Floats,
    turn: Floats,
) -> list[EyeGaze]:
    if not glimpse.limbi and glimpse.person:
        return [
            EyeGaze(eye.side, eye.status, *(() if eye.status else (eye.centre, triple(direction))))
            for eye in glimpse.person.eyes
        ]
    eyes = []
    for limbus in glimpse.limbi:
        side = limbus.view.side
        if side in readings:
            eye = eye_poses.from_shape(limbus, readings[side], turn)
            eyes.append(replace(eye, pupil_diameter=glimpse.observation(side).pupil_diameter))
        elif limbus.status == Status.VALID and not _is_close_up(limbus.view):
            eyes.append(eye_poses.from_gaze(limbus, origin, direction))
        else:
            eyes.append(EyeGaze(side, limbus.status or Status.LOST))
    return eyes
