"""Faces in a picture: by YuNet where its model is at hand, else by a Haar cascade."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import atan2, ceil, degrees, hypot
from pathlib import Path

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.errors import InputError
from gazegraph.faces.model import cached_model
from gazegraph.geometry.patches import grey, patch, transformed

_CASCADE = "haarcascade_frontalface_alt2.xml"
_SYSTEM_CASCADES = "/usr/share/opencv4/haarcascades", "/usr/share/opencv/haarcascades"


@dataclass(frozen=True)
class Detection:
    """A face, as the pixels of its `eyes`: the person's left, then their right."""

    eyes: Floats
    score: float = 1.0

    @property
    def spacing(self) -> float:
        return hypot(*(self.eyes[0] - self.eyes[1]))

    @property
    def roll(self) -> float:
        """Radians from the image's +x towards +y."""
        x, y = self.eyes[0] - self.eyes[1]
        return atan2(y, x)

    @property
    def centre(self) -> Floats:
        """The middle of the face, near the tip of the nose."""
        x, y = self.eyes[0] - self.eyes[1]
        return np.asarray(self.eyes.mean(axis=0) + 0.4 * np.array([-y, x]))

    @property
    def box(self) -> Floats:
        """An upright box round the face: x, y, width and height."""
        size = self.spacing * np.array([2.2, 2.6])
        return np.concatenate([self.centre - size / 2, size])

    def turned(self, roll: float) -> "Detection":
        """Return the face rolled further about its centre."""
        matrix = cv2.getRotationMatrix2D(tuple(self.centre), -degrees(roll), 1)
        return Detection(transformed(np.asarray(matrix), self.eyes), self.score)

    def overlaps(self, other: "Detection") -> bool:
        return hypot(*(self.centre - other.centre)) < max(self.spacing, other.spacing)


class FaceDetector(ABC):
    """Finds near-upright faces. One detector serves one thread."""

    name: str
    least_spacing: float
    """The eye spacing in pixels to which the smallest wanted face is shrunk."""

    def detect(
        self, pixels: Pixels, spacing_px: tuple[float, float], rolls: Sequence[float] = (0.0,)
    ) -> list[Detection]:
        """Return the faces, best first, whose eye spacing is roughly within `spacing_px`.

        Each of the `rolls` (radians) covers about 15 degrees either way, and costs one search.
        """
        size = np.array(pixels.shape[1::-1])
        faces = [
            face
            for roll in rolls
            for face in self._search(pixels, (size - 1) / 2, size, spacing_px, roll)
        ]
        faces.sort(key=lambda face: -face.score)
        return [f for rank, f in enumerate(faces) if not any(map(f.overlaps, faces[:rank]))]

    def confirm(self, pixels: Pixels, face: Detection) -> Detection | None:
        """Look again, closely, where a face is thought to be."""
        size, spacings = np.full(2, 3.8 * face.spacing), (0.7 * face.spacing, 1.4 * face.spacing)
        found = self._search(pixels, face.centre, size, spacings, face.roll)
        return max(filter(face.overlaps, found), key=lambda face: face.score, default=None)

    def _search(
        self, pixels: Pixels, centre: Floats, size: Floats, spacings: Sequence[float], roll: float
    ) -> list[Detection]:
        step = spacings[0] / self.least_spacing
        small, to_image = patch(
            pixels, centre, (ceil(size[0] / step), ceil(size[1] / step)), step, roll
        )
        found = self._upright_faces(small, spacings[1] / step)
        return [Detection(transformed(to_image, face.eyes), face.score) for face in found]

    @abstractmethod
    def _upright_faces(self, pixels: Pixels, largest_spacing: float) -> list[Detection]: ...


class YuNet(FaceDetector):
    """Wu, Peng and Yu's network, through OpenCV."""

    name = "YuNet"
    least_spacing = 14.0

    def __init__(self, model: Path) -> None:
        try:
            self._network = cv2.FaceDetectorYN.create(str(model), "", (32, 32), 0.7)
            self._upright_faces(np.zeros((64, 96), np.uint8), 1)
        except cv2.error:
            raise InputError(
                f"OpenCV {cv2.__version__} cannot run {model} as YuNet; give the file "
                "face_detection_yunet_2023mar.onnx and OpenCV 4.8 or later, or the model 'haar'"
            ) from None

    def _upright_faces(self, pixels: Pixels, largest_spacing: float) -> list[Detection]:
        self._network.setInputSize((pixels.shape[1], pixels.shape[0]))
        colour = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
        _, found = self._network.detect(colour)
        rows = np.asarray([] if found is None else found, float)
        faces = (Detection(row[4:8].reshape(2, 2)[::-1], float(row[14])) for row in rows)
        return [face for face in faces if self.least_spacing / 2 <= face.spacing <= largest_spacing]


class Haar(FaceDetector):
    """OpenCV's frontal cascade. It gives boxes only, so the eyes are where they usually are."""

    name = "Haar cascade"
    least_spacing = 8.0
    _EYES = np.array([[0.68, 0.4], [0.32, 0.4]])

    def __init__(self) -> None:
        # Debian's and Ubuntu's OpenCV lack cv2.data, or point it at an empty folder.
        folders = getattr(getattr(cv2, "data", None), "haarcascades", ""), *_SYSTEM_CASCADES
        files = [file for folder in folders if folder and (file := Path(folder, _CASCADE)).exists()]
        if not files:
            raise InputError(f"OpenCV's {_CASCADE} is missing; install the package opencv-data")
        self._cascade = cv2.CascadeClassifier(str(files[0]))

    def _upright_faces(self, pixels: Pixels, largest_spacing: float) -> list[Detection]:
        side = round(min(largest_spacing / np.ptp(self._EYES[:, 0]), max(pixels.shape)))
        # The cascade passes over windows of little contrast, as a dim face is.
        even = cv2.createCLAHE(4, (2, 2)).apply(grey(pixels))
        boxes, votes = self._cascade.detectMultiScale2(even, 1.15, 2, maxSize=(side, side))
        return [
            Detection(np.asarray(box[:2] + box[2] * self._EYES - 0.5), float(count / (count + 2)))
            for box, count in zip(boxes, votes, strict=True)
        ]


def load_detector(model: str = "") -> FaceDetector:
    """Return the detector for a YuNet file or ``haar``; by default, the best that runs here."""
    if model == "haar":
        return Haar()
    path = Path(model).expanduser() if model else cached_model()
    try:
        if not path.is_file():
            raise InputError(f"the face model {path} is missing; correct the path, or give none")
        return YuNet(path)
    except InputError:
        if model:
            raise
        return Haar()
