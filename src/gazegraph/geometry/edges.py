"""Sub-pixel edges, from brightness profiles across an ellipse's outline."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats, Integers, Pixels
from gazegraph.geometry.ellipse import directions, mean_radius, outline
from gazegraph.messages.limbus import Ellipse

Levels = NDArray[np.float32]
GREEN, RED = 1, 2
TINY = 1e-6
"""Keeps a divisor from zero, in a picture with no contrast."""


class Rays:
    """`count` rays from an ellipse's centre, each sampled `steps` times near the outline.

    `inner` and `outer` bound the samples, as shares of the way to the outline.
    """

    def __init__(self, ellipse: Ellipse, count: int, inner: float, outer: float, steps: int):
        self.ellipse, self.centre = ellipse, np.array([ellipse.cx, ellipse.cy])
        self.spokes = outline(ellipse, directions(count)) - self.centre
        self.inner, self.step, self.steps = inner, (outer - inner) / (steps - 1), steps

    def sample(self, image: Pixels | Levels, channel: int | None = None) -> Levels:
        """Return (count, steps[, channels]) values. Beyond the image its border repeats."""
        shares = np.float32(self.inner) + np.float32(self.step) * np.arange(self.steps, dtype="f4")
        spokes, centre = self.spokes.astype(np.float32), self.centre.astype(np.float32)
        x, y = (spokes[:, axis, None] * shares + centre[axis] for axis in (0, 1))
        values = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        is_whole = channel is None or values.ndim == 2
        return np.asarray(values if is_whole else values[..., channel], np.float32)

    def points(self, positions: Floats) -> Floats:
        """Turn one fractional sample index for each ray into (count, 2) pixels."""
        return np.asarray(self.centre + self.spokes * (self.inner + self.step * positions)[:, None])


class Profiles:
    """Brightness across an outline, (count, steps), each averaged over three rays.

    The profiles reach `reach` of the radius to either side. Of colour, one `channel` is taken.
    """

    def __init__(
        self, pixels: Pixels, ellipse: Ellipse, count: int, reach: float, steps: int, channel: int
    ) -> None:
        self._rays = Rays(ellipse, 3 * count, 1 - reach, 1 + reach, steps)
        samples = self._rays.sample(pixels, channel)
        self.values = np.asarray(
            cv2.resize(samples, (steps, count), interpolation=cv2.INTER_AREA), np.float32
        )
        self._rays.spokes = self._rays.spokes[1::3]
        self.points = self._rays.points
        self.pixels_per_step = self._rays.step * mean_radius(ellipse)
        self.starts = np.arange(count)[:, None] * steps
        """The flat index of each profile's first sample."""
        ends = self._rays.centre + self._rays.spokes * (1 + reach / 3)
        self.in_image = ((ends >= 0) & (ends < pixels.shape[1::-1])).all(axis=1).astype(float)


def linear_light(values: Levels) -> Levels:
    """Undo a camera's gamma."""
    return np.asarray(cv2.pow(values / 255, 2.2), np.float32)


def quantile(values: Levels | Floats, share: float) -> float:
    """Return the nearest rank, ten times as fast as NumPy interpolates on small arrays."""
    flat = values.flatten()
    flat.sort()
    return float(flat[int(share * (flat.size - 1))])


def rise(profiles: Levels, sigma: float) -> Levels:
    """Return the slope along each row, smoothed over `sigma` samples."""
    kernel = _slope_kernel(max(round(sigma, 1), 0.3))
    return np.asarray(cv2.filter2D(profiles, -1, kernel, borderType=cv2.BORDER_REPLICATE), "f4")


@lru_cache
def _slope_kernel(sigma: float) -> Floats:
    offsets = np.arange(-np.ceil(2.5 * sigma), np.ceil(2.5 * sigma) + 1)
    kernel = offsets * np.exp(-0.5 * (offsets / sigma) ** 2)
    return np.asarray(kernel[None] / (kernel @ offsets))


def refine_peaks(rows: Levels, peaks: Integers) -> Floats:
    """Return the fractional index of one peak in each row, by a parabola through three samples."""
    peaks = np.minimum(np.maximum(peaks, 1), rows.shape[1] - 2)
    before, at, after = rows[np.arange(len(rows)), peaks + np.array([[-1], [0], [1]])]
    shift = (after - before) / np.maximum(4 * at - 2 * (before + after), 1e-9)
    return np.asarray(peaks + np.minimum(np.maximum(shift, -1), 1), float)


def shrink(pixels: Pixels, factor: float) -> tuple[Pixels, float]:
    """Return an image `factor` times smaller, and the factor."""
    # Sampling, then averaging 2x2 twice, is several times faster than a true area filter.
    halvings = min(max(round(np.log2(factor)), 0), 2)
    scale, least = 2**halvings / factor, int(2 * factor) + 1
    if min(pixels.shape[:2]) < least:
        pixels = np.asarray(cv2.copyMakeBorder(pixels, 0, least, 0, least, cv2.BORDER_REPLICATE))
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    for _ in range(halvings):
        small = cv2.resize(small, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8), factor
