"""Roughly where the faces in a picture are: by YuNet where it is at hand, else by BlazeFace."""

from abc import ABC, abstractmethod
from itertools import product
from math import ceil, hypot
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.errors import InputError
from gazegraph.faces.network import Network
from gazegraph.faces.pose import FacePose
from gazegraph.files import models
from gazegraph.geometry.patches import colour, levelled, patch, shrunk, transformed

LEAST_SPACING_PX = 25
_LEAST_SPACING_IN_SIDES = 0.013
"""An infant 2.5 m from a usual lens; smaller faces in a large picture are not sought."""
_OVERLAP = 0.2
_ZOOM = 3
_SAME_STEP = 1.1
_WIDTH_IN_SPACINGS = 2.3


class Tile(NamedTuple):
    """The part of a picture that one run of a network sees."""

    centre: Floats
    step: float
    roll: float = 0.0


class Found(NamedTuple):
    pose: FacePose
    score: float


class FaceFinder(ABC):
    """Finds faces that are rolled by up to about 30 degrees. Serves one thread."""

    name: str
    size: tuple[int, int]
    least_spacing: float
    """The eye spacing, in the network's pixels, to which the smallest wanted face is shrunk."""

    def tiles(self, pixels: Pixels) -> list[Tile]:
        """Return tiles that together show every face: the whole picture, then ever finer ones."""
        picture, size = np.array(pixels.shape[1::-1]), np.array(self.size)
        smallest = max(LEAST_SPACING_PX, _LEAST_SPACING_IN_SIDES * picture.max())
        finest, step = smallest / self.least_spacing, float((picture / size).max())
        tiles = [Tile((picture - 1) / 2, step)]
        while step > _SAME_STEP * finest:
            step = max(step / _ZOOM, finest)
            axes = map(_tile_centres, picture, step * size)
            tiles += [Tile(np.array(centre), step) for centre in product(*axes)]
        return tiles

    def find(self, pixels: Pixels, tiles: list[Tile] | None = None) -> list[Found]:
        """Return the faces in some `tiles`, or else in the whole picture, best first."""
        found = [face for tile in tiles or self.tiles(pixels) for face in self._in(pixels, tile)]
        kept: list[Found] = []
        for face in sorted(found, key=lambda face: -face.score):
            if not any(face.pose.overlaps(other.pose) for other in kept):
                kept.append(face)
        return kept

    def near(self, pixels: Pixels, face: FacePose) -> Found | None:
        """Look closely where a face was last seen."""
        tile = Tile(face.centre, face.spacing / (_ZOOM * self.least_spacing), face.roll)
        return next((f for f in self.find(pixels, [tile]) if f.pose.overlaps(face)), None)

    def _in(self, pixels: Pixels, tile: Tile) -> list[Found]:
        if tile.roll:
            small, to_image = patch(pixels, tile.centre, self.size, tile.step, tile.roll)
        else:
            small, to_image = shrunk(pixels, tile.centre, self.size, tile.step)
        found = []
        for eyes, width, score in zip(*self._detect(levelled(colour(small))), strict=True):
            # The eyes of a turned head look closer together than they are.
            spacing = max(hypot(*(eyes[0] - eyes[1])), width / _WIDTH_IN_SPACINGS) * tile.step
            found.append(Found(FacePose(transformed(to_image, eyes), spacing), float(score)))
        return found

    @abstractmethod
    def _detect(self, small: Pixels) -> tuple[Floats, Floats, Floats]:
        """Return each candidate's (2, 2) eyes, the width of its box and its score."""


def _tile_centres(length: float, tile: float) -> Floats:
    if length <= tile:
        return np.array([length / 2])
    count = 1 + ceil((length - tile) / (tile * (1 - _OVERLAP)))
    return np.linspace(tile / 2, length - tile / 2, count)


def _cells(size: tuple[int, int], stride: int) -> Floats:
    """Return the x, y and stride of each cell of a network's output."""
    y, x = np.mgrid[0 : size[1] : stride, 0 : size[0] : stride].reshape(2, -1)
    return np.column_stack([x, y, np.full(len(x), float(stride))])


class YuNet(FaceFinder):
    """Wu, Peng and Yu's network."""

    name, size, least_spacing = "YuNet", (416, 256), 8.0
    _STRIDES, _LEAST_SCORE = (8, 16, 32), 0.6

    def __init__(self, path: Path) -> None:
        kinds = "cls", "obj", "bbox", "kps"
        outputs = [f"{kind}_{stride}" for kind in kinds for stride in self._STRIDES]
        try:
            self._network = Network(path, outputs, (1, 3, *self.size[::-1]))
        except RuntimeError:
            raise InputError(
                f"cannot run {path} as YuNet; give {next(iter(models.YUNET.files))}, or no model"
            ) from None
        self._cells = np.vstack([_cells(self.size, stride) for stride in self._STRIDES])

    def _detect(self, small: Pixels) -> tuple[Floats, Floats, Floats]:
        outputs, levels = self._network(small.transpose(2, 0, 1)), len(self._STRIDES)
        kinds, objects, boxes, points = (
            np.concatenate(outputs[start : start + levels]).reshape(len(self._cells), -1)
            for start in range(0, len(outputs), levels)
        )
        scores = np.sqrt(kinds * objects).ravel()
        good = scores > self._LEAST_SCORE
        cells = self._cells[good, None]
        eyes = cells[..., :2] + cells[..., 2:] * points[good, :4].reshape(-1, 2, 2)[:, ::-1]
        return eyes, np.exp(boxes[good, 2]) * cells[:, 0, 2], scores[good]


class BlazeFace(FaceFinder):
    """Bazarevsky and colleagues' network, in MediaPipe's full-range form."""

    name, size, least_spacing = "BlazeFace", (192, 192), 6.0
    _STRIDE, _LEAST_LOGIT = 4, 0.0

    def __init__(self) -> None:
        self._network = Network(models.BLAZE_FACE.needed(), ("Identity", "Identity_1"))
        self._cells = _cells(self.size, self._STRIDE)[:, :2] + (self._STRIDE - 1) / 2

    def _detect(self, small: Pixels) -> tuple[Floats, Floats, Floats]:
        rgb = cv2.cvtColor(small, cv2.COLOR_BGR2RGB)
        boxes, logits = self._network(rgb * np.float32(2 / 255) - 1)
        good = logits > self._LEAST_LOGIT
        boxes = boxes.reshape(len(logits), -1)[good]
        eyes = self._cells[good, None] + boxes[:, 4:8].reshape(-1, 2, 2)[:, ::-1]
        return eyes, boxes[:, 2], 1 / (1 + np.exp(-logits[good]))


def load_finder(model: str = "") -> FaceFinder:
    """Return the finder for a YuNet file; by default, the best whose model is here."""
    path = Path(model).expanduser() if model else models.YUNET.path()
    if path and not path.is_file():
        raise InputError(f"the face model {path} is missing; correct the path, or give none")
    return YuNet(path) if path else BlazeFace()
