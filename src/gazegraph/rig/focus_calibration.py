"""The motor's mapping, from where the eyes were sharpest in sweeps at several depths."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.errors import InputError
from gazegraph.geometry.patches import grey
from gazegraph.messages.base import SECOND
from gazegraph.messages.face import EyeImage
from gazegraph.messages.images import decompress
from gazegraph.rig.cameras import Motor
from gazegraph.rig.optics import ThinLens

MIN_PEAKS = 12
MIN_DEPTH_RANGE = 0.06
_MIN_FRAMES = 15
_MIN_PEAK_RATIO = 1.5
_MAX_PEAKS = 40
_OUTLIER_PX = 3
_MIN_AGREEING = 0.6


class Peak(NamedTuple):
    """The sharpest moment of a sweep, whose `direction` is 1 up the travel or -1 down it."""

    position: float
    depth: float
    direction: int


@dataclass(frozen=True)
class FocusFit:
    """A calibrated motor. `error_px` is the blur disc by which a peak typically misses it."""

    motor: Motor
    peaks: int
    error_px: float


def sharpness(pixels: Pixels) -> float:
    """Return the contrast of detail a few pixels wide, over brightness. Finer is mostly noise."""
    level = grey(pixels).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(level, (0, 0), sigma) for sigma in (1, 2))
    return float(cv2.norm(fine, coarse) / (cv2.norm(level) + 1))


def focus_sample(image: EyeImage) -> tuple[float, float, float]:
    """Return the time of a frame with crops, and its eyes' mean depth and sharpness."""
    eyes = [(crop.view.depth, sharpness(decompress(crop.image))) for crop in image.crops]
    depth, value = np.mean(eyes, axis=0)
    return image.header.stamp / SECOND, depth, value


def sweep_peaks(lens: Floats, frames: Floats) -> list[Peak]:
    """Return the peaks of one sweep up the travel and back.

    `lens` has rows of time and position; each row of `frames` is a `focus_sample`.
    """
    if len(lens) < _MIN_FRAMES or len(frames) < _MIN_FRAMES:
        return []
    top = len(lens) // 4 + int(np.argmax(lens[len(lens) // 4 :, 1]))
    start = int(np.argmin(lens[: top + 1, 1]))
    end = top + int(np.argmin(lens[top:, 1]))
    peaks = []
    for first, last, direction in ((start, top, 1), (top, end, -1)):
        times, depths, values = frames[
            (frames[:, 0] > lens[first, 0]) & (frames[:, 0] < lens[last, 0])
        ].T
        if (weights := _peak_weights(values)) is not None:
            positions = np.interp(times, lens[:, 0], lens[:, 1])
            peaks.append(Peak(float(weights @ positions), float(weights @ depths), direction))
    return peaks


def _peak_weights(values: Floats) -> Floats | None:
    """Weigh the frames of the peak's upper half; None if there is no whole peak."""
    if len(values) < _MIN_FRAMES:
        return None
    floor, best = np.quantile(values, 0.2), int(np.argmax(values))
    above = values - (floor + values[best]) / 2
    before, after = np.flatnonzero(above[:best] <= 0), np.flatnonzero(above[best:] <= 0)
    if values[best] < _MIN_PEAK_RATIO * floor or not len(before) or not len(after):
        return None
    above[: before[-1] + 1] = above[best + after[0] :] = 0
    return np.asarray(above / above.sum())


def fit_mapping(peaks: list[Peak], lens: ThinLens, motor: Motor) -> FocusFit:
    """Fit position to extension, or raise `InputError` saying what the peaks still lack."""
    position, depth, direction = np.reshape(peaks[-_MAX_PEAKS:], (-1, 3)).T
    _check_enough(depth, direction)
    extension = 1000 * np.array([lens.extension(value) for value in depth])
    # Backlash and the camera's delay shift a peak with the sweep, so direction has a term too.
    design = np.column_stack([np.ones(len(depth)), extension, direction])
    mm_per_px = 1000 * lens.extension_tolerance(float(np.median(depth)), 1)
    # Least median of misses, over the exact fits to every three peaks.
    triples = np.array(list(combinations(range(len(depth)), 3)))
    fits = (np.linalg.pinv(design[triples]) @ position[triples, None])[..., 0]
    misses = np.abs(position - fits @ design.T)
    best = np.argmin(np.quantile(misses, _MIN_AGREEING, axis=1))
    solution = fits[best]
    for _ in range(3):
        kept = np.abs(position - design @ solution) <= _OUTLIER_PX * mm_per_px * abs(solution[1])
        solution = np.linalg.lstsq(design[kept], position[kept], rcond=None)[0]
    if kept.sum() < max(MIN_PEAKS, _MIN_AGREEING * len(kept)):
        raise InputError("the sharpest positions fit no line yet; the person should move slowly")
    _check_enough(depth[kept], direction[kept])
    at_infinity, per_mm, _ = solution
    error = np.std((position - design @ solution)[kept], ddof=3) / abs(per_mm) / mm_per_px
    fitted = replace(motor, at_infinity=float(at_infinity), per_mm=float(per_mm))
    return FocusFit(fitted, int(kept.sum()), float(error))


def _check_enough(depths: Floats, directions: Floats) -> None:
    if len(depths) < MIN_PEAKS or abs(directions.sum()) > len(depths) - 4:
        raise InputError(
            f"{len(depths)} sharp moments of {MIN_PEAKS} so far; an eye must stay in the narrow "
            "view, at a distance that the lens can focus"
        )
    # The second nearest and farthest count, so that no single peak sets the slope.
    if (spread := np.ptp(np.sort(depths)[1:-1])) < MIN_DEPTH_RANGE:
        raise InputError(
            f"the depths span {100 * spread:.0f} of {100 * MIN_DEPTH_RANGE:.0f} cm; "
            "the person should lean nearer or farther, and hold still there"
        )
