"""The networks that read a face, and what they make of one."""

from dataclasses import dataclass, replace
from math import cos, hypot, log, nan

import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.errors import InputError
from gazegraph.faces import cues
from gazegraph.faces.eyes import CLOSED_BELOW, WIDTH_IN_SPACINGS, Eye, EyeLandmarks
from gazegraph.faces.finder import FaceFinder, Found, load_finder
from gazegraph.faces.mesh import FaceMesh, FaceShape
from gazegraph.faces.pose import FacePose
from gazegraph.files import models
from gazegraph.messages.base import Side
from gazegraph.messages.people import Method

METHODS = "auto", "network", "landmarks"
MAX_PEOPLE = 8
_SURE_SCORE, _FAINT_LOGIT = 0.8, -6
_EDGE_IN_SPACINGS = 0.2
_MISS_IN_SPACINGS = 0.4
_BROWS_IN_SPACINGS, _FOREHEAD_IN_SPACINGS = 0.35, 1.0
_FAR_EYE_HIDDEN = np.radians(35)


@dataclass(frozen=True)
class Reading:
    """A face's pose, its eyes (None where one does not show), and its angles as in `cues`."""

    pose: FacePose
    eyes: tuple[Eye | None, ...] = (None, None)
    method: Method = Method.HEAD
    angles: tuple[float, float] = (nan, nan)
    downcast: bool = False
    """The lids are low because the person looks down, as at a table."""

    @property
    def telling_eyes(self) -> list[Eye]:
        """The eyes that show well. The nose half hides the far one of a turned head."""
        seen = [eye for eye in self.eyes if eye]
        near = self.eyes[Side.RIGHT if self.pose.yaw > 0 else Side.LEFT]
        return [near] if near and abs(self.pose.yaw) > _FAR_EYE_HIDDEN else seen

    @property
    def openness(self) -> float:
        """The mean of the telling eyes, as a line of dark lashes may pass for one open eye."""
        eyes = self.telling_eyes
        return sum(eye.openness for eye in eyes) / len(eyes) if eyes else nan

    @property
    def lids_are_low(self) -> bool:
        return self.openness <= CLOSED_BELOW

    @property
    def is_blink(self) -> bool:
        return self.lids_are_low and not self.downcast

    @property
    def eyes_tell(self) -> bool:
        """Whether the eyes, and not only the head, can give a direction."""
        return all(self.eyes) and not self.lids_are_low

    @property
    def on_eyes(self) -> FacePose:
        """The pose, with the eyes where their own landmarks put them."""
        pairs = zip(self.eyes, self.pose.eyes, strict=True)
        return replace(self.pose, eyes=np.array([eye.centre if eye else at for eye, at in pairs]))

    def moved(self, matrix: Floats) -> "Reading":
        """Return the face under a 2x3 similarity."""
        eyes = tuple(eye and eye.moved(matrix) for eye in self.eyes)
        return Reading(self.pose.moved(matrix), eyes, self.method, self.angles)


class FaceReader:
    """Serves one thread. `method` reads the eyes: by default the network, if its model is here."""

    def __init__(self, method: str = "auto", face_model: str = "") -> None:
        check_method(method)
        by_network = method == "network" or (method == "auto" and models.GAZE.path())
        self.network = cues.GazeNetwork() if by_network else None
        self.method = Method.NETWORK if by_network else Method.LANDMARKS
        self.finder: FaceFinder = load_finder(face_model)
        self.mesh, self._landmarks = FaceMesh(), EyeLandmarks()

    def shape(self, pixels: Pixels, found: Found) -> FaceShape | None:
        """Return the face that a finder saw, unless the mesh disowns it."""
        if not any(in_picture(eye, found.pose.spacing, pixels) for eye in found.pose.eyes):
            return None
        # Finders place the eyes of a face that the picture's top cuts off just inside it.
        headroom = found.pose.between_eyes[1] / found.pose.spacing
        if headroom < _BROWS_IN_SPACINGS:
            return None
        shape = self.mesh.find(pixels, found.pose)
        is_whole = headroom > _FOREHEAD_IN_SPACINGS
        if is_whole:
            shape = self.mesh.find_rolled(pixels, found.pose, shape) or shape
            if shape.is_sure:  # also of a rolled face, whose eyes the finder misplaces
                return shape if shows(shape, pixels) else None
        # The mesh doubts bowed and turned heads, so a finder that is sure may overrule it.
        may_overrule = is_whole and found.score > _SURE_SCORE
        believed = shape.logit > (_FAINT_LOGIT if may_overrule else 0)
        # Shown a face whose eyes are beyond the picture, it takes nostrils or lips for them.
        missed = hypot(*(shape.pose.between_eyes - found.pose.between_eyes)) / shape.pose.spacing
        resized = abs(log(shape.pose.spacing / found.pose.spacing))
        agreed = max(missed, resized) < _MISS_IN_SPACINGS
        return shape if believed and agreed and shows(shape, pixels) else None

    def eyes(self, pixels: Pixels, face: FacePose) -> tuple[Eye | None, ...]:
        """Return the left and the right eye, or None for one that does not show."""
        width = WIDTH_IN_SPACINGS * face.spacing
        return tuple(
            self._landmarks.find(pixels, face.eyes[side], width, face.roll, side)
            if face.shows_eyes and in_picture(face.eyes[side], face.spacing, pixels)
            else None
            for side in Side
        )

    def aimed(self, reading: Reading, views: list[Floats]) -> Reading:
        """Return `reading` with its angles. `views` are the network's, if it is in use."""
        face = reading.pose
        if not reading.eyes_tell:
            return Reading(face, reading.eyes, Method.HEAD, (face.yaw, face.pitch))
        if self.network:
            terms = cues.network_terms(np.mean(views, axis=0), face)
            right, up = (cues.NETWORK_GAINS @ terms).tolist()
        else:
            eyes = [eye for eye in reading.telling_eyes if eye.is_open]
            each = [cues.LANDMARKS_GAINS @ cues.landmark_terms([eye], face) for eye in eyes]
            right, up = np.mean(each, axis=0).tolist()
        return Reading(face, reading.eyes, self.method, (right, up))

    def read(self, pixels: Pixels, face: FacePose) -> Reading:
        """Read a face as well as one picture allows."""
        return self.aimed(*self.measure(pixels, face))

    def measure(self, pixels: Pixels, face: FacePose) -> tuple[Reading, list[Floats]]:
        """Return what `aimed` takes."""
        reading, views = Reading(face, self.eyes(pixels, face)), []
        if self.network and reading.eyes_tell:
            views = [self.network.read(pixels, reading.on_eyes, view) for view in cues.VIEWS]
        return reading, views


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")


def in_picture(eye: Floats, spacing: float, pixels: Pixels) -> bool:
    """Return whether the eye at a pixel is whole."""
    (u, v), (height, width) = eye.tolist(), pixels.shape[:2]
    return bool(min(u, v, width - u, height - v) > _EDGE_IN_SPACINGS * spacing)


def shows(shape: FaceShape, pixels: Pixels) -> bool:
    """Return whether at least one eye of a face is in the picture."""
    return any(in_picture(eye, shape.pose.spacing, pixels) for eye in shape.pose.eyes)


def given_pose(eyes: Floats, yaw: float, pitch: float) -> FacePose:
    """Return the pose of a face whose eyes and head another tracker found."""
    return FacePose(eyes, hypot(*(eyes[0] - eyes[1])) / max(cos(yaw), 0.3), yaw, pitch)
