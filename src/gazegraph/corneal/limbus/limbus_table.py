"""The limbus in pictures and videos, as a table."""

import math
import statistics
from collections.abc import Callable
from functools import partial

import polars as pl

from gazegraph.arrays import Pixels
from gazegraph.corneal.limbus.finder import SMALLEST_RADIUS, find_any_size
from gazegraph.corneal.limbus.outline import Iris
from gazegraph.corneal.limbus.tracking import FINDERS
from gazegraph.errors import InputError
from gazegraph.files.frames import Pictures, measure_frames
from gazegraph.files.spread import Workers
from gazegraph.files.video import Frame
from gazegraph.geometry.ellipse import mean_radius
from gazegraph.messages.limbus import Ellipse

Show = Callable[[str, Pixels, Iris | None], None]
"""Takes a name for a frame, its pixels and what was found in them."""

_COLUMNS = "cx", "cy", "r_major", "r_minor", "angle_deg", "pupil_u", "pupil_v", "pupil_radius"
_FRAMES_FOR_SIZE = 9
"""A video's radius, if it is not given, is the median of this many latest ones."""
_SECONDS_BETWEEN_SEARCHES = 0.5
"""Through all sizes, while a video shows no iris."""


def find_limbus(
    sources: Pictures,
    radius: float | None = None,
    method: str = "default",
    workers: Workers | None = None,
    show: Show | None = None,
) -> pl.DataFrame:
    """Find the outline of one iris in each picture, or follow it through each video.

    Args:
        sources: Paths of pictures, videos or folders, or one picture as a uint8 array, grey or BGR.
        radius: The limbus's in pixels, within 20 %. Without it, all sizes are searched.
        method: ``default``, or ``paper`` for Chong, Nitschke, Nakazawa, Rozga and Rehg's
            *Noninvasive Corneal Image-Based Gaze Measurement System*, which needs `radius`.
        workers: The processes or the cluster that share many files.
        show: Called for each frame, in those processes.

    Returns:
        A row for each frame: ``file, frame, t_s, damaged, valid``; the centre ``cx, cy`` and the
        semi-axes ``r_major, r_minor`` in pixels; the major one's ``angle_deg`` from +x towards +y;
        and ``pupil_u, pupil_v, pupil_radius`` where a pupil shows. NaN is unknown.

    Raises:
        InputError: A file is missing, too large or unreadable, or `radius` is not in pixels.

    >>> from gazegraph.sim.stills import eye_still
    >>> eye = eye_still()
    >>> found = find_limbus(eye.pixels)
    >>> abs(found["cx"][0] - float(eye.limbus[:, 0].mean())) < 2
    True
    """
    if method not in FINDERS:
        raise InputError(f"there is no method {method!r}; use {' or '.join(FINDERS)}")
    if radius is not None and not SMALLEST_RADIUS <= radius < math.inf:
        raise InputError(f"the radius must be at least {SMALLEST_RADIUS} pixels")
    if radius is None and method == "paper":
        raise InputError("the paper's method needs the limbus's size; give its radius")
    return measure_frames(sources, partial(_Follower, radius, method, show), _COLUMNS, workers)


class _Follower:
    def __init__(self, radius: float | None, method: str, show: Show | None, name: str) -> None:
        self._radius, self._finder, self._show, self._name = radius, FINDERS[method](), show, name
        self._previous: Ellipse | None = None
        self._sizes: list[float] = []
        self._searched_in_vain = -math.inf

    def __call__(self, frame: Frame, pixels: Pixels) -> list[float]:
        found = self._find(pixels, frame.time)
        self._previous = found.ellipse if found else None
        if self._show:
            self._show(f"{self._name}_{frame.number:05d}", pixels, found)
        if not found:
            return []
        rim, pupil = found.ellipse, found.pupil.ellipse if found.pupil else Ellipse()
        self._sizes = [*self._sizes, mean_radius(rim)][-_FRAMES_FOR_SIZE:]
        outline = rim.cx, rim.cy, rim.r_major, rim.r_minor, math.degrees(rim.angle)
        return [*outline, pupil.cx, pupil.cy, pupil.r_major]

    def _find(self, pixels: Pixels, time: float) -> Iris | None:
        radius = self._radius or statistics.median(self._sizes or [0])
        found = self._finder.find(pixels, radius, self._previous) if radius else None
        if found or self._radius or time < self._searched_in_vain + _SECONDS_BETWEEN_SEARCHES:
            return found
        if found := find_any_size(pixels):
            self._sizes = []
        else:
            self._searched_in_vain = time
        return found
