"""Follows one person's face through a video, and never passes to another person."""

from collections.abc import Callable
from itertools import cycle
from math import inf

import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.faces.appearance import Appearance, Gallery
from gazegraph.faces.detector import Detection, FaceDetector
from gazegraph.faces.flow import FaceFlow
from gazegraph.geometry.iris_template import SURE_SCORE, find_iris

ROLLS = 0.0, 0.4, -0.4
SAME_PERSON = 0.89
"""The likeness that a face needs to be taken for the subject: to the last frame, or after a gap
to an earlier view."""

_STILL_ALIKE = 0.65
_SPACING_IN_WIDTHS = 0.045, 0.5
_IRIS_IN_SPACINGS = 0.093
_NUDGE_IN_SPACINGS, _JUMP_IN_SPACINGS = 0.1, 0.45
_CONFIRM_SECONDS, _UNCONFIRMED_SECONDS = 0.25, 1.5
_SCAN_SECONDS, _SEARCH_SECONDS = 0.4, 0.06


class SubjectTracker:
    """Optical flow carries the face, and a few detections a second correct it.

    `rank` chooses the subject while there is none: the lowest wins, and infinity rules a face out.
    No frame pays for more than one search of the whole image.
    """

    def __init__(self, detector: FaceDetector, rank: Callable[[Detection], float]) -> None:
        self._detector, self._rank = detector, rank
        self.become(Gallery())

    def become(self, subject: Gallery) -> None:
        """Follow the person in `subject` from now on; if it is empty, choose again."""
        self.subject = subject
        self._strangers = Gallery()
        self._flow: FaceFlow | None = None
        self._last_view: list[Floats] = []
        self._confirmed = self._checked = self._scanned = -inf
        self._iris_score = 0.0
        self._rolls = cycle(ROLLS)
        self._others: dict[float, list[Detection]] = {}

    @property
    def others(self) -> list[Detection]:
        """The other faces, where the latest searches saw them."""
        subject = [self._flow.face] if self._flow else []
        faces = subject + [face for found in self._others.values() for face in found]
        return [f for i, f in enumerate(faces) if not any(map(f.overlaps, faces[:i]))][
            len(subject) :
        ]

    def update(self, seconds: float, pixels: Pixels) -> Detection | None:
        """Return the subject's face in the next frame."""
        face = self._follow(seconds, pixels)
        interval = _SCAN_SECONDS if face else _SEARCH_SECONDS
        if abs(seconds - self._scanned) >= interval and not (face and seconds == self._checked):
            self._scanned = seconds
            face = self._scan(seconds, pixels, face)
        self._flow = FaceFlow(pixels, face) if face else None
        return face

    def select(self, seconds: float, pixels: Pixels, point: Floats) -> bool:
        """Make the face at a pixel the subject; return False if there is none."""
        known = [self._flow.face] if self._flow else []
        faces = known + self._faces(pixels, ROLLS)
        near = [face for face in faces if np.all(abs(point - face.centre) < 0.6 * face.box[2:])]
        if not near:
            return False
        face = min(near, key=lambda face: float(np.linalg.norm(point - face.centre)))
        self.become(Gallery())
        self._accept(seconds, face, Appearance(pixels, face))
        self._flow = FaceFlow(pixels, face)
        return True

    def _follow(self, seconds: float, pixels: Pixels) -> Detection | None:
        face = self._flow.follow(pixels) if self._flow else None
        if face is None or not _in_picture(face, pixels):
            return None
        # Flow would gladly carry on across a cut, or stick to whatever covers the face.
        appearance = Appearance(pixels, face)
        if appearance.likeness(self._last_view) < SAME_PERSON:
            return None
        if not self._is_subject(appearance, _STILL_ALIKE):
            return None
        self._last_view = [appearance.view]
        if abs(seconds - self._checked) >= _CONFIRM_SECONDS:
            self._checked = seconds
            face = self._confirm(seconds, pixels, face)
        return face if abs(seconds - self._confirmed) < _UNCONFIRMED_SECONDS else None

    def _confirm(self, seconds: float, pixels: Pixels, face: Detection) -> Detection:
        detected = self._detector.confirm(pixels, face)
        found = _on_irises(pixels, detected or face)
        # In a blink an eyebrow's end may pass for a faint iris, and must not draw the eyes away.
        convincing = found and found.score > min(self._iris_score, SURE_SCORE)
        if found and _apart(found, face) < (
            _JUMP_IN_SPACINGS if convincing else _NUDGE_IN_SPACINGS
        ):
            self._accept(seconds, found, Appearance(pixels, found))
            return found
        if detected and _apart(detected, face) < _JUMP_IN_SPACINGS:  # the eyes are shut
            self._confirmed = seconds
        return face

    def _scan(self, seconds: float, pixels: Pixels, subject: Detection | None) -> Detection | None:
        roll = next(self._rolls)
        faces = self._others[roll] = self._faces(pixels, (roll,), subject)
        if subject:
            for face in faces:
                # A likeness this great is a mirror or a photograph, and would oust the subject.
                if self.subject.likeness(appearance := Appearance(pixels, face)) < SAME_PERSON:
                    self._strangers.learn(appearance)
            return subject
        if self.subject.first:
            seen = [(face, Appearance(pixels, face)) for face in faces]
            seen.sort(key=lambda pair: -self.subject.likeness(pair[1]))
            chosen = [pair for pair in seen if self._is_subject(pair[1], SAME_PERSON)]
        else:
            eligible = sorted((face for face in faces if self._rank(face) < inf), key=self._rank)
            chosen = [(face, Appearance(pixels, face)) for face in eligible[:1]]
        if not chosen:
            return None
        face, appearance = chosen[0]
        self._accept(seconds, face, appearance)
        self._others = {roll: [other for other in faces if other is not face]}
        return face

    def _faces(
        self, pixels: Pixels, rolls: tuple[float, ...], known: Detection | None = None
    ) -> list[Detection]:
        """Return the faces, `known` aside, that stand up to a second look."""
        smallest, largest = (share * max(pixels.shape) for share in _SPACING_IN_WIDTHS)
        found = self._detector.detect(pixels, (smallest, largest), rolls)
        new = (rough for rough in found if not (known and known.overlaps(rough)))
        return [face for rough in new if (face := self._second_look(pixels, rough))]

    def _second_look(self, pixels: Pixels, rough: Detection) -> Detection | None:
        """Detectors understate the roll, so try others until both irises are plain."""
        looks = []
        for roll in ROLLS:
            if face := self._detector.confirm(pixels, rough.turned(roll)):
                looks.append(_on_irises(pixels, face) or Detection(face.eyes, 0))
            if looks and looks[-1].score > SURE_SCORE:
                break
        return max(looks, key=lambda face: face.score, default=None)

    def _is_subject(self, appearance: Appearance, needed: float) -> bool:
        return self.subject.likeness(appearance) > max(needed, self._strangers.likeness(appearance))

    def _accept(self, seconds: float, face: Detection, appearance: Appearance) -> None:
        self._iris_score = max(self._iris_score, face.score) if self._flow else face.score
        self.subject.learn(appearance)
        self._last_view = [appearance.view]
        self._confirmed = self._checked = seconds


def _on_irises(pixels: Pixels, face: Detection) -> Detection | None:
    """Detectors miss the eyes by a limbus radius. The score is the fainter iris's."""
    radius = _IRIS_IN_SPACINGS * face.spacing
    left, right = (find_iris(pixels, eye, radius, 3, face.roll) for eye in face.eyes)
    if left is None or right is None:
        return None
    found = Detection(np.array([left.centre, right.centre]), min(left.score, right.score))
    return found if 0.7 < found.spacing / face.spacing < 1.4 else None


def _apart(one: Detection, other: Detection) -> float:
    """Return the farther eye's distance from its counterpart, in eye spacings."""
    return float(np.linalg.norm(one.eyes - other.eyes, axis=1).max()) / one.spacing


def _in_picture(face: Detection, pixels: Pixels) -> bool:
    return bool(np.all((face.eyes >= 0) & (face.eyes < pixels.shape[1::-1])))
