"""Take the iris out from under the corneal reflection.

An iris is nearly the same all round each ring about the pupil, and all along each fibre. What is
left when that pattern is subtracted, in linear light, is the reflection.
"""

from dataclasses import replace
from math import cos, sin

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.limbus.pupil import find_pupil
from gazegraph.geometry.edges import TINY, Levels, Rays
from gazegraph.geometry.ellipse import mean_radius
from gazegraph.messages.limbus import Ellipse

_SPOKES = 256
_SOME_SPOKES, _NEAR_SPOKES = slice(None, None, 4), np.arange(-7, 8)
_RINGS = 96
_FEWEST_IRIS_RINGS, _FADING_RINGS, _EDGE_RINGS = 8, 6, 3
_USUAL_PUPIL = 0.35  # of the limbus; where none shows, its size matters little
_CLEAR = 0.9  # beyond this share of the limbus, the sclera shows through
_WHITE, _WHITE_PERCENTILE, _MAX_GAIN = 240, 99.5, 4.0
_FIBRE_RANGE = 0.5, 2.0
_LOW = 0.4


def without_iris(pixels: Pixels, rim: Ellipse) -> Pixels:
    """Return the brightened reflection in a BGR image, black from the limbus outwards.

    `rim` has the limbus's size and shape, about the expected centre of the pupil.
    """
    found = find_pupil(pixels, rim)
    usual = replace(rim, r_major=_USUAL_PUPIL * rim.r_major, r_minor=_USUAL_PUPIL * rim.r_minor)
    pupil = found.ellipse if found else usual
    reach = _CLEAR * mean_radius(rim) / mean_radius(pupil)
    linear = np.square(pixels, dtype=np.float32)  # a gamma of 2 is near enough
    polar = Rays(pupil, _SPOKES, 0, reach, _RINGS).sample(linear)
    edge = min(round(_RINGS / reach), _RINGS - _FEWEST_IRIS_RINGS)
    iris = _pattern(polar, edge)
    ring, spoke = _polar_coordinates(pupil, pixels.shape[:2])
    ring *= (_RINGS - 1) / reach
    spoke *= _SPOKES / (2 * np.pi)
    beneath = cv2.remap(
        iris, np.minimum(ring, _RINGS - 1), spoke, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP
    )
    # The inner half sets the brightness, since lids reach into the outer one.
    white = float(
        np.percentile((polar - iris)[_SOME_SPOKES, : _RINGS // 2].max(axis=-1), _WHITE_PERCENTILE)
    )
    gain = min(_WHITE / max(white, 1) ** 0.5, _MAX_GAIN)
    fade = np.clip((_RINGS - ring) / _FADING_RINGS, 0, 1)
    reflection = cv2.sqrt(np.maximum(linear - beneath, 0)) * cv2.merge([fade] * 3)
    return np.asarray(cv2.convertScaleAbs(reflection, alpha=gain), np.uint8)


def _pattern(polar: Levels, edge: int) -> Levels:
    """Return the iris's own light, (spokes, rings, 3); the pupil ends at ring `edge`."""
    rings = _low_value(polar[_SOME_SPOKES], axis=0)
    ratios = polar[:, edge + _EDGE_RINGS :: 2, 1] / (rings[edge + _EDGE_RINGS :: 2, 1] + 1)
    fibres = _low_value(ratios, axis=1)
    # Fibres are thin; what changes slowly round the ring belongs to the scene.
    neighbours = fibres[(np.arange(_SPOKES)[:, None] + _NEAR_SPOKES) % _SPOKES]
    fibres /= np.median(neighbours, axis=1) + TINY
    # The pupil is black, so its level is the scene's background, which stays.
    background = np.median(rings[: max(edge - _EDGE_RINGS, 1)], axis=0)
    own = np.maximum(rings - background, 0)
    own[: max(edge - _EDGE_RINGS, 0)] = 0
    return np.asarray(own * np.clip(fibres, *_FIBRE_RANGE)[:, None, None], np.float32)


def _low_value(values: Levels, axis: int) -> Levels:
    """Return a little less than the median: reflections and lids only ever add light."""
    return np.asarray(np.sort(values, axis).take(int(_LOW * values.shape[axis]), axis), np.float32)


def _polar_coordinates(ellipse: Ellipse, shape: tuple[int, ...]) -> tuple[Levels, Levels]:
    """Return each pixel's share of the way to the outline, and its angle as `Rays` counts it."""
    turn = np.array(
        [[cos(ellipse.angle), -sin(ellipse.angle)], [sin(ellipse.angle), cos(ellipse.angle)]]
    )
    (a, b), (_, d) = (turn / (ellipse.r_major, ellipse.r_minor) @ turn.T).tolist()
    x = np.arange(shape[1], dtype=np.float32) - ellipse.cx
    y = np.arange(shape[0], dtype=np.float32)[:, None] - ellipse.cy
    share, angle = cv2.cartToPolar(a * x + b * y, b * x + d * y)
    return np.asarray(share, np.float32), np.asarray(angle, np.float32)
