"""What would narrow the error of a person's gaze."""

import math

from gazegraph.corneal.accuracy import LIGHTS_FROM_PX
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.lights.room import Room
from gazegraph.corneal.sitter import Answer
from gazegraph.messages.cues import FollowedEye

_WELL_KNOWN = math.radians(2.2)
_EYES = {
    FollowedEye.LEFT: "the right eye was turned away at calibration, so the left one is followed",
    FollowedEye.RIGHT: "the left eye was turned away at calibration, so the right one is followed",
    FollowedEye.UNDECIDED: (
        "the eyes point apart; calibrate, to find the one that fixates (with small irises, "
        "after someone else has)"
    ),
}


def advice(glimpse: Glimpse, answer: Answer, room: Room) -> str:
    """Return the most pressing piece, or nothing."""
    if answer.gaze.status:
        return ""
    if answer.followed_eye in _EYES:
        return _EYES[answer.followed_eye]
    if "head" in answer.weights:
        return "only the head's pose shows; move the camera nearer, or to where the face points"
    if glimpse.room_pose is None:
        return "TF does not give the camera's pose in room_frame, so the lights are not used"
    if answer.lights_trouble:
        return f"{answer.lights_trouble}; the error is wider until the lights are known again"
    if not glimpse.found(LIGHTS_FROM_PX):
        return f"irises of {LIGHTS_FROM_PX} px in radius would show the room's lights"
    if "lights" not in answer.weights:
        return "no steady light shows in the eyes; one lamp beside the camera would help"
    if room.error > _WELL_KNOWN and "shape" not in answer.weights:
        return "one calibration, by anyone, would tell exactly where the lights are"
    return ""
