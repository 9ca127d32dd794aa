"""The openly licensed photographs, as canvases to paint on."""

import csv
from pathlib import Path

import cv2
import numpy as np
from painting import HEIGHT, SCALE, WIDTH, Eye, X

from gazegraph.faces.eyes import EyeLandmarks
from gazegraph.geometry.patches import patch
from gazegraph.messages.base import Side

EYE_WIDTH = 4.4
"""In iris radii."""
CORNER_REACH = 0.2
"""MediaPipe's outline stops about this many radii short of the corners."""
PATCHES_PER_FACE = 60
NOSE_SHARE = 0.15
"""Of all parts of a face, a nostril is most like an iris."""
LEFT_OUT = 4
"""Every fourth sitter, from the first, is kept for the benchmark."""


def _labels(folder: Path) -> list[tuple[str, np.ndarray, float]]:
    """Each sitter has two rows."""
    with (folder / "labels.csv").open() as table:
        return [
            (row["file"], np.array([float(row["cx"]), float(row["cy"])]), float(row["r_major"]))
            for number, row in enumerate(csv.DictReader(table))
            if number // 2 % LEFT_OUT
        ]


def eyes(data: Path) -> list[Eye]:
    """Return eyes with their makers' circles, and with lids that are model-labelled."""
    found, landmarks = [], EyeLandmarks()
    for folder in (data / "eyes/london", data / "eyes/canada"):
        for name, centre, radius in _labels(folder):
            pixels = cv2.imread(str(folder / name))
            side = Side.RIGHT if "_l" in name else Side.LEFT  # named as the picture shows them
            outline = landmarks.find(pixels, centre, EYE_WIDTH * radius, 0, side).lids
            canvas, _ = patch(pixels, centre, (WIDTH, HEIGHT), radius / SCALE)
            lids = _lid_heights((outline - centre) / radius)
            found.append(Eye(canvas.astype(np.float32), lids, np.zeros(2), np.eye(2)))
    return found


def _lid_heights(outline: np.ndarray) -> np.ndarray:
    """Turn points round the opening into the height of each lid in every column."""
    left, *between, right = outline[outline[:, 0].argsort()]
    between = np.array(between)
    slope = (right - left) / (right - left)[0]
    is_upper = between[:, 1] < left[1] + slope[1] * (between[:, 0] - left[0])
    ends = left - CORNER_REACH * slope, right + CORNER_REACH * slope
    lids = [np.vstack([ends[0], between[own], ends[1]]) for own in (is_upper, ~is_upper)]
    return np.array([np.interp(X, *lid.T) for lid in lids], np.float32)


def clutter(data: Path, random: np.random.Generator) -> list[np.ndarray]:
    """Return patches of portraits, at many scales, in which no eye shows."""
    folder, patches = data / "faces/london", []
    labels = _labels(folder)
    for (name, left, _), (_, right, _) in zip(labels[::2], labels[1::2], strict=True):
        pixels, wanted = cv2.imread(str(folder / name)), len(patches) + PATCHES_PER_FACE
        while len(patches) < wanted:
            centre = (left + right) / 2 + random.uniform((-330, -380), (330, 520))
            step, roll = np.exp(random.uniform(-0.7, 1.2)), random.normal(0, 0.6)
            if random.random() < NOSE_SHARE:
                centre = (left + right) / 2 + random.normal((0, 175), (35, 20))
                step = np.exp(random.uniform(-0.4, 0.7))
            if min(np.hypot(*(centre - eye)) for eye in (left, right)) > step * WIDTH / 1.6 + 15:
                patches.append(patch(pixels, centre, (WIDTH, HEIGHT), step, roll)[0])
    return patches
