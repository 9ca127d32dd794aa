"""Telling the subject's face from the others in the room, by the directions of its edges."""

import base64
from collections import deque

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.faces.detector import Detection
from gazegraph.geometry.patches import edge_directions, grey, patch

_SIDE, _CELL, _MARGIN, _BINS = 48, 4, 2, 8
_SPAN_IN_SPACINGS = 2.2
_FAINT_SLOPE = 0.04
_ANGLES = np.arange(_BINS) * 2 * np.pi / _BINS
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)
_SHIFTS = _MARGIN, 0, 2 * _MARGIN
_LENGTH = (_SIDE // _CELL) ** 2 * _BINS
_NOVEL = 0.94
_FIRST_VIEWS, _LATER_VIEWS = 4, 16


class Appearance:
    """Histograms of edge direction over a face, at several small shifts."""

    def __init__(self, pixels: Pixels, face: Detection) -> None:
        side, step = _SIDE + 2 * _MARGIN, face.spacing * _SPAN_IN_SPACINGS / _SIDE
        small, _ = patch(pixels, face.centre, (side, side), step, face.roll)
        smooth = np.asarray(cv2.GaussianBlur(grey(small), (0, 0), 0.8), np.uint8)
        along = np.maximum(np.dstack(edge_directions(smooth, _FAINT_SLOPE)) @ _DIRECTIONS, 0)
        cells = cv2.GaussianBlur(along * along, (7, 7), 1.5)[_CELL // 2 :, _CELL // 2 :]
        shifted = np.array(
            [cells[y : y + _SIDE : _CELL, x : x + _SIDE : _CELL] for y in _SHIFTS for x in _SHIFTS]
        )
        self._shifted = _normalised(
            (shifted - shifted.mean(-1, keepdims=True)).reshape(-1, _LENGTH)
        )
        self.view: Floats = self._shifted[0].copy()

    def likeness(self, views: list[Floats]) -> float:
        """Return the best correlation with any of `views`, or 0 if there are none."""
        return float((np.array(views) @ self._shifted.T).max()) if views else 0.0


class Gallery:
    """Views of a face: the first few for good, and the latest that showed something new."""

    def __init__(self, encoded: tuple[str, ...] = ()) -> None:
        self.first = [_decode(text) for text in encoded[:_FIRST_VIEWS]]
        self._later: deque[Floats] = deque(maxlen=_LATER_VIEWS)

    def likeness(self, appearance: Appearance) -> float:
        return appearance.likeness([*self.first, *self._later])

    def learn(self, appearance: Appearance) -> None:
        if self.likeness(appearance) < _NOVEL:
            (self.first if len(self.first) < _FIRST_VIEWS else self._later).append(appearance.view)

    def encoded(self) -> list[str]:
        """Return the first views as text, from which a gallery can be built again."""
        levels = (np.round(127 * view / np.abs(view).max()).astype(np.int8) for view in self.first)
        return [base64.b64encode(view.tobytes()).decode() for view in levels]


def _decode(text: str) -> Floats:
    levels = np.frombuffer(base64.b64decode(text), np.int8).reshape(_LENGTH)
    return _normalised(levels.astype(np.float32))


def _normalised(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
