"""Telling people apart. What is kept here identifies a face, so it is never published."""

from abc import ABC, abstractmethod
from collections import deque
from math import inf, radians

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels, unit
from gazegraph.faces.mesh import FaceShape
from gazegraph.faces.network import Network
from gazegraph.files import models
from gazegraph.geometry.patches import colour, edge_directions, grey, levelled, sampled

_LANDMARKS = np.array(
    [(0.683, 0.462), (0.316, 0.462), (0.5, 0.641), (0.349, 0.825), (0.653, 0.825)]
)
"""Where Intel's network wants the eyes, the nose and the mouth's corners."""
_VIEWS = 16
_NOVEL = 0.96


class Describer(ABC):
    """Turns a face into a unit vector. Likeness is the dot product of two."""

    name: str
    length: int
    sure: float
    """The likeness at which a face is someone who was seen before, wherever it shows."""
    plausible: float
    """That at which it is the person who has just been there."""
    possible: float
    """The same for a face that is partly hidden, or was never lost. Other children reach it."""
    first_interval: float
    interval: float
    """Seconds between the first few views of a face, and between later ones."""
    largest_turn = inf
    """Radians of the head's yaw between two views, beyond which it cannot judge them."""

    @abstractmethod
    def describe(self, pixels: Pixels, face: FaceShape) -> Floats: ...


class Embedding(Describer):
    """Intel's re-identification network."""

    name, length = "network", 256
    sure, plausible, possible, first_interval, interval = 0.6, 0.5, 0.25, 0.5, 3.0
    _SIZE = 128

    def __init__(self) -> None:
        self._network = Network(models.IDENTITY.needed(), ("658",))

    def describe(self, pixels: Pixels, face: FaceShape) -> Floats:
        small = colour(_aligned(pixels, face, _LANDMARKS * self._SIZE, self._SIZE))
        return unit(self._network(small.transpose(2, 0, 1))[0])


class EdgeDirections(Describer):
    """Histograms of edge direction, which know a face only in a pose that they have seen."""

    name, length = "edge directions", 1152
    sure, plausible, possible, first_interval, interval = 0.92, 0.85, 0.5, 0.0, 0.0
    largest_turn = radians(11)
    _SIZE, _CELL, _FAINT_SLOPE = 48, 4, 0.04
    _PLACES = (_LANDMARKS - (0.104, 0.213)) * 59.5
    _ANGLES = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    _DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)

    def describe(self, pixels: Pixels, face: FaceShape) -> Floats:
        small = grey(_aligned(pixels, face, self._PLACES, self._SIZE))
        smooth = np.asarray(cv2.GaussianBlur(small, (0, 0), 0.8), np.uint8)
        along = np.dstack(edge_directions(smooth, self._FAINT_SLOPE)) @ self._DIRECTIONS
        cell = slice(self._CELL // 2, None, self._CELL)
        cells = cv2.GaussianBlur(np.maximum(along, 0) ** 2, (7, 7), 1.5)[cell, cell]
        return unit((cells - cells.mean(axis=-1, keepdims=True)).ravel() + np.finfo(float).eps)


def load_describer(name: str = "") -> Describer:
    """Return the describer of that name; by default, the best whose model is here."""
    by_network = name == Embedding.name or (not name and models.IDENTITY.path())
    return Embedding() if by_network else EdgeDirections()


def _aligned(pixels: Pixels, face: FaceShape, places: Floats, size: int) -> Pixels:
    """Return the square in which the face's five landmarks lie nearest to `places`."""
    points = np.vstack([face.pose.eyes, face.nose_and_mouth]) @ (1, 1j)
    turn, shift = np.polyfit(places @ (1, 1j), points, 1)
    to_image = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return levelled(sampled(pixels, to_image, (size, size)))


class Gallery:
    """One person's views: their mean, and the latest that showed something new."""

    def __init__(self, view: Floats) -> None:
        self.total, self.count = view, 1
        self._latest = deque([view], maxlen=_VIEWS)

    @property
    def mean(self) -> Floats:
        return unit(self.total)

    @property
    def views(self) -> list[Floats]:
        return list(self._latest)

    def likeness(self, view: Floats) -> float:
        return float((np.array([self.mean, *self._latest]) @ view).max())

    def learn(self, view: Floats) -> None:
        self.total, self.count = self.total + view, self.count + 1
        if max(view @ kept for kept in self._latest) < _NOVEL:
            self._latest.append(view)

    def absorb(self, other: "Gallery") -> None:
        self.total, self.count = self.total + other.total, self.count + other.count
        self._latest.extend(other._latest)
