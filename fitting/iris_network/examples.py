"""What the network is shown: a canvas through a random camera, with the answers it should give."""

import cv2
import numpy as np
from painting import MIDDLE, SCALE, Eye, X

from gazegraph.corneal.limbus import network

SHOWN, HIDDEN = 0.25, 0.08
"""Shares of an iris between the lids above which it must be found, and below which it must not."""
SIZES, WRONG_SIZES = (-0.42, 0, 0.42), (0.75, 1.25)
"""Logarithms. At the second, a pupil is as large as an iris should be."""
_DISC = np.array([(x, y) for x in np.linspace(-1, 1, 9) for y in np.linspace(-1, 1, 9)])
_DISC = _DISC[np.hypot(*_DISC.T) < 1]
_LEVELS = np.arange(256, dtype=np.float32)[:, None] / 255
_NOISE = np.random.default_rng(0).standard_normal((256, 256, 3), np.float32)


def shown_share(eye: Eye) -> float:
    x, y = (eye.centre + _DISC @ eye.shape.T).T
    return float(np.mean((np.interp(x, X, eye.lids[0]) < y) & (y < np.interp(x, X, eye.lids[1]))))


def example(
    eye: Eye, shown: float, size: tuple[int, int], scatter: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the network's input, and the answer of a cell at pixel (0, 0); NaN is unknown.

    The iris lies about `scatter` pixels from the middle.
    """
    is_too_large = shown > SHOWN and random.random() < 0.04
    zoom = np.exp(random.uniform(*WRONG_SIZES) if is_too_large else random.triangular(*SIZES))
    roll = random.normal(0, 0.2)
    turn = np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]])
    head = np.diag([random.choice([-1, 1]), 1] * (1 - np.abs(random.normal(0, (0.08, 0.04)))))
    linear = turn @ head @ np.array([[1, random.normal(0, 0.07)], [0, 1]])
    linear *= zoom * network.RADIUS / np.sqrt(abs(np.linalg.det(linear @ eye.shape)))
    centre = (np.array(size) - 1) / 2 + np.clip(random.normal(0, scatter, 2), -20, 20)

    canvas, corner = eye.pixels, np.zeros(2)
    if random.random() < 0.2:  # a tight crop, whose border repeats
        iris = eye.centre * SCALE + MIDDLE
        corner = np.maximum(iris - SCALE * random.uniform(0.7, 3, 2), 0).astype(int)
        right, bottom = (iris + SCALE * random.uniform(0.8, 3, 2)).astype(int)
        canvas = canvas[corner[1] : bottom, corner[0] : right]
    shift = centre - linear @ (eye.centre + (MIDDLE - corner) / SCALE)
    matrix = np.column_stack([linear / SCALE, shift])
    pixels = cv2.warpAffine(canvas, matrix, size, borderMode=cv2.BORDER_REPLICATE)

    answer = np.full(network.OUTPUTS, np.nan, np.float32)
    answer[network.OFFSET] = centre / network.CELL
    if is_too_large or shown < HIDDEN:
        answer[network.LOG_ODDS] = 0
    elif shown > SHOWN:
        answer[network.LOG_ODDS] = 1
        _describe(eye, linear, answer)
    return network.local_contrast(_exposed(pixels, random)), answer


def _describe(eye: Eye, linear: np.ndarray, answer: np.ndarray) -> None:
    shape = linear @ eye.shape
    squared = shape @ shape.T
    area = abs(np.linalg.det(shape))
    (a, q), (_, d) = (squared + area * np.eye(2)) / np.sqrt(np.trace(squared) + 2 * area)
    radius = (a + d) / 2
    answer[network.SIZE] = np.log(radius / network.RADIUS)
    answer[network.STRETCH] = (a - d) / 2 / radius, q / radius
    heights = []
    for lid in eye.lids:
        x, y = linear @ (np.array([X, lid]) - eye.centre[:, None]) / radius
        order = slice(None, None, 1 if x[-1] > x[0] else -1)
        heights += np.interp(network.LID_STATIONS, x[order], y[order]).tolist()
    answer[network.LIDS] = heights
    if eye.pupil is not None:
        answer[network.PUPIL] = *(linear @ (eye.pupil[:2] - eye.centre) / radius), eye.pupil[2]


def _exposed(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Vary the light's colour, the exposure, the tone curve, the haze and the noise."""
    gains = np.exp(random.normal(0, 0.13, 3) + random.uniform(-1.4, 0.55))
    curve = gains * _LEVELS ** np.exp(random.normal(0, 0.25)) + random.uniform(-0.25, 0.45) ** 3
    pixels = cv2.LUT(pixels, (255 * curve).clip(0, 255).astype(np.float32)[None])
    colourfulness = 0 if random.random() < 0.2 else random.uniform(0.5, 1.4)
    pixels = cv2.transform(pixels, colourfulness * np.eye(3) + (1 - colourfulness) / 3)
    top, left = random.integers(0, 190, 2)
    noise = _NOISE[top : top + pixels.shape[0], left : left + pixels.shape[1]]
    pixels += random.uniform(0, 1.7) ** 2 * (noise if colourfulness else noise[..., :1])
    return pixels.clip(0, 255).astype(np.uint8)
