"""One face through a video. A network runs only when the pixels that it would see have changed."""

from dataclasses import replace
from itertools import cycle
from math import inf

import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.faces.cues import VIEWS, View
from gazegraph.faces.mesh import FaceShape
from gazegraph.faces.reader import FaceReader, Reading, shows
from gazegraph.faces.template import Template

# Templates: their pixels, and how many eye spacings they are wide.
_FACE_SIZE, _FACE_SPAN = (28, 28), 1.9
_EYES_SIZE, _EYES_SPAN = (56, 12), 1.55
# Changes, as `Template.find` gives them.
_UNRELATED = 0.7
_ABRUPT = 0.3
_NEW_SHAPE = 0.25
_NEW_GAZE = 0.12
_NEW_LIDS = 0.35
_STALE_SECONDS = 1.0
_SLIP_IN_SPACINGS, _REFRAME_IN_SPACINGS = 0.12, 0.25
_COMPARE_SECONDS = 0.5
_STILL = np.eye(2, 3)


class Follower:
    """Call `follow` and then `read` for each frame."""

    def __init__(
        self, reader: FaceReader, seconds: float, pixels: Pixels, shape: FaceShape
    ) -> None:
        self._reader, self._motion = reader, _STILL
        self._reading = Reading(shape.pose)
        self._eyes: Template | None = None
        self._read_at = self._compared_at = -inf
        self._lids_change = inf
        self._differences: dict[View, Floats] = {}
        self._turns = cycle(VIEWS[1:])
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

    def read(self, seconds: float, pixels: Pixels) -> Reading:
        """Return the eyes and their direction in the frame that was last followed."""
        face, reader = self.shape.pose, self._reader
        change = self._eyes.find(pixels, self._motion)[1] if self._eyes else inf
        reading = self._reading = replace(self._reading, pose=face)
        if change < _NEW_GAZE and abs(seconds - self._read_at) < _STALE_SECONDS:
            return reading
        self._lids_change += max(change, _NEW_GAZE)
        if self._lids_change > _NEW_LIDS or not (reader.network and reading.eyes_tell):
            reading, self._lids_change = Reading(face, reader.eyes(pixels, face)), 0
        self._reading = reader.aimed(reading, self._views(seconds, pixels, reading))
        step = _EYES_SPAN * face.spacing / _EYES_SIZE[0]
        self._eyes = Template(pixels, face.between_eyes, _EYES_SIZE, step, face.roll)
        self._read_at = seconds
        return self._reading

    def _views(self, seconds: float, pixels: Pixels, reading: Reading) -> list[Floats]:
        """The other views differ from the first by steady amounts, so they are run in turn."""
        network, face = self._reader.network, reading.on_eyes
        if not (network and reading.eyes_tell):
            return []
        first = network.read(pixels, face, VIEWS[0])
        if abs(seconds - self._compared_at) > _COMPARE_SECONDS:
            for view in [next(self._turns)] if self._differences else VIEWS[1:]:
                self._differences[view] = network.read(pixels, face, view) - first
            self._compared_at = seconds
        return [first, *(first + difference for difference in self._differences.values())]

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
        self._face = Template(pixels, face.centre, _FACE_SIZE, step, face.roll)
