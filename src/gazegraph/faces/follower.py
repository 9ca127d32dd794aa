"""One face through a video. A network runs only when the pixels that it would see have changed."""

from dataclasses import replace
from math import inf, radians

import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.faces.mesh import FaceShape
from gazegraph.faces.reader import FaceReader, Reading, shows
from gazegraph.faces.template import Piece, Template
from gazegraph.faces.views import Views

# Templates: their pixels, and how many eye spacings they are wide.
_FACE_SIZE, _FACE_SPAN = (28, 28), 1.6
_FACE_BELOW_EYES = 0.25  # which leaves the mouth out
_EYES_SIZE, _EYES_SPAN = (56, 12), 1.55
# Changes, as `Piece` gives them.
_UNRELATED = 0.7
_ABRUPT = 0.22
_NEW_SHAPE = 0.25
_NEW_GAZE, _COARSE_SPACING_PX = 0.12, 80
"""On a larger face smaller shifts can be read, so down to half that change counts."""
_NEW_LIDS, _BLINK = 0.6, 0.28
_HALF_OPEN = 0.23
"""Lids that are this low may close with little change."""
_STALE_SECONDS = 1.0
_SLIP_IN_SPACINGS, _REFRAME_IN_SPACINGS = 0.12, 0.25
_REFINE_SECONDS, _THOROUGH_SECONDS = 0.18, 0.025
_BOWED, _LONGEST_BLINK_SECONDS = radians(-20), 0.4
_STILL = np.eye(2, 3)


class Follower:
    """Call `follow` and then `read` for each frame."""

    shape: FaceShape
    fitted_at: float
    _face: Template
    _change: float

    def __init__(
        self, reader: FaceReader, seconds: float, pixels: Pixels, shape: FaceShape
    ) -> None:
        self._reader, self._motion = reader, _STILL
        self._reading = Reading(shape.pose)
        self._eyes: Piece | None = None
        self._read_at = self._lids_at = -inf
        self._lids_change, self._opened_at = inf, seconds
        self._views = Views(reader.network) if reader.network else None
        self.abrupt = False
        """Whether the face changed in the last frame as it would at a cut."""
        self._settle(seconds, pixels, shape)

    def follow(self, seconds: float, pixels: Pixels) -> bool:
        """Move `shape` to the next frame, and return whether the face is still there."""
        motion, change = self._face.find(pixels, self._motion)
        self.abrupt, self._change = change - self._change > _ABRUPT, change
        if change < _UNRELATED:
            self._motion, self.shape = motion, self.shape.moved(motion)
            self._reading = self._reading.moved(motion)
        else:
            self._motion, self._eyes = _STILL, None
        if change > _NEW_SHAPE or abs(seconds - self.fitted_at) > _STALE_SECONDS:
            if (shape := self._fit(pixels)) is None:
                return False
            # The mesh slips to a face that slides in front, while the template stays behind.
            self.abrupt |= shape.pose.apart(self.shape.pose) > _SLIP_IN_SPACINGS
            self._settle(seconds, pixels, shape)
        return shows(self.shape, pixels)

    def read(self, seconds: float, pixels: Pixels, thorough: bool) -> Reading:
        """Return the eyes and their direction in the frame that was last followed.

        A shift of a few degrees hardly changes the pixels, so only a `thorough` reading, which
        renews one view in each frame, follows it promptly.
        """
        reading = self._read(seconds, pixels, thorough)
        if not reading.lids_are_low:
            self._opened_at = seconds
        elif reading.pose.pitch < _BOWED and seconds - self._opened_at > _LONGEST_BLINK_SECONDS:
            return replace(reading, downcast=True)
        return reading

    def _read(self, seconds: float, pixels: Pixels, thorough: bool) -> Reading:
        face, reader, views = self.shape.pose, self._reader, self._views
        change = self._eyes.change(pixels, self._motion) if self._eyes else inf
        reading = self._reading = replace(self._reading, pose=face)
        idle = abs(seconds - self._read_at)
        least = min(max(_NEW_GAZE * _COARSE_SPACING_PX / face.spacing, _NEW_GAZE / 2), _NEW_GAZE)
        if change > least or idle > _STALE_SECONDS:
            self._lids_change += max(change, _NEW_GAZE)
            blinking = change > _BLINK or not reading.openness > _HALF_OPEN
            if blinking or self._lids_change > _NEW_LIDS or not (views and reading.eyes_tell):
                reading = self._with_lids(seconds, pixels)
            angles = views.begin(pixels, reading.on_eyes) if views and reading.eyes_tell else []
            step = _EYES_SPAN * face.spacing / _EYES_SIZE[0]
            self._eyes = Piece(pixels, face.between_eyes, _EYES_SIZE, step, face.roll)
        elif thorough and idle > _THOROUGH_SECONDS:
            told, angles = reading.eyes_tell, []
            if abs(seconds - self._lids_at) > _REFINE_SECONDS:
                reading = self._with_lids(seconds, pixels)
            if views and reading.eyes_tell:
                angles = (views.refine if told else views.begin)(pixels, reading.on_eyes)
        elif idle > _REFINE_SECONDS and views and reading.eyes_tell and not views.are_complete:
            angles = views.refine(pixels, reading.on_eyes)
        else:
            return reading
        self._reading, self._read_at = reader.aimed(reading, angles), seconds
        return self._reading

    def _with_lids(self, seconds: float, pixels: Pixels) -> Reading:
        self._lids_change, self._lids_at = 0, seconds
        return Reading(self.shape.pose, self._reader.eyes(pixels, self.shape.pose))

    def _fit(self, pixels: Pixels) -> FaceShape | None:
        mesh, last = self._reader.mesh, self.shape
        shape = mesh.follow(pixels, last)
        if shape.pose.apart(last.pose) > _REFRAME_IN_SPACINGS:
            shape = mesh.follow(pixels, shape)
        if shape.logit > 0:
            return shape
        found = self._reader.finder.near(pixels, last.pose)
        return self._reader.shape(pixels, found) if found else None

    def _settle(self, seconds: float, pixels: Pixels, shape: FaceShape) -> None:
        face = shape.pose
        self.shape, self.fitted_at, self._change = shape, seconds, 0.0
        step = _FACE_SPAN * face.spacing / _FACE_SIZE[0]
        self._face = Template(pixels, face.at(0, _FACE_BELOW_EYES), _FACE_SIZE, step, face.roll)
