"""Gaze as a file gives it, and what it takes to place it on a screen."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from gazegraph.arrays import Floats, Integers, Mask, in_chunks
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.recordings.gaze_notes import FileTrial, Note
from gazegraph.recordings.gaze_times import usual_step

ORIGINS = "top-left", "centre"
EYES = "both", "left", "right"
GAZE_TOPICS = "gaze_raw", "gaze"
EYE_MEMORY_SAMPLES = 64
"""While one eye is lost, the eyes' disagreement over about this many samples stands in for it."""
Unit = Literal["px", "centred px", "mm", "screen", "deg"]
PupilUnit = Literal["mm", "px", "area", "arbitrary"]
"""A diameter in millimetres or camera pixels, or an area or a diameter in the tracker's units."""


@dataclass(frozen=True)
class GazeOptions:
    """What the user says about a file. It overrules what the file says of its geometry."""

    screen_px: Sequence[float] | None = None
    screen_mm: Sequence[float] | None = None
    distance_mm: float | None = None
    screen: ScreenGeometry | None = None
    rate_hz: float | None = None
    time_unit: str | None = None
    origin: str | None = None
    eye: str = "both"
    topic: str | None = None
    with_origins: bool = False
    """Whether to read the eyes' places too, which takes time and memory."""


class UnknownGeometryError(InputError):
    """Neither the file nor the options say enough about the screen."""


@dataclass(frozen=True)
class GazeRecording:
    """One row a sample, NaN where lost. `gazegraph.geometry.screen` defines points and degrees."""

    path: Path
    format: str
    times: Floats
    """Seconds on the file's own clock."""
    unit: Unit
    eyes: dict[str, Floats]
    """(n, 2) in `unit`, under ``left`` and ``right``, or ``both`` if the file has one gaze."""
    options: GazeOptions = GazeOptions()
    stated: GazeOptions = GazeOptions()
    """The geometry that the file gives."""
    raw_targets: Floats | None = None
    pupils: dict[str, Floats] = field(default_factory=dict)
    """Sizes in `pupil_unit` by eye, NaN where unknown."""
    origins: Floats | None = None
    """(n, 3) metres: the point between the eyes, in the file's own frame."""
    pupil_unit: PupilUnit = "mm"
    participant: str = ""
    """The file's own name for the person, if it has one."""
    notes: Sequence[Note] = ()
    trials: Sequence[FileTrial] = ()
    rows: Integers | None = None
    """Where each sample is in `gaze_files.original_rows`."""
    may_blink: Mask | None = None
    """If the source says why it lost samples, those that a blink may explain."""

    @cached_property
    def pupil(self) -> Floats | None:
        """The chosen eye's pupil size, or the mean of both, NaN wherever gaze is lost."""
        eye = self.options.eye
        sizes = [size for side, size in self.pupils.items() if eye in ("both", side)]
        if not sizes:
            return None
        size = combine_eyes(*(each.astype(float)[:, None] for each in sizes))[:, 0]
        return np.where(self.valid, size, np.nan)

    @cached_property
    def gaze(self) -> Floats:
        """The chosen eye, or the mean of both, in `unit`."""
        if self.options.eye == "both":
            return combine_eyes(*self.eyes.values())
        if self.options.eye not in self.eyes:
            raise InputError(f"{self.path} has no {self.options.eye} eye of its own; omit --eye")
        return self.eyes[self.options.eye]

    @cached_property
    def valid(self) -> Mask:
        return np.asarray(np.isfinite(self.gaze[:, 0]))

    @cached_property
    def rate_hz(self) -> float:
        return 1 / usual_step(self.times)

    @cached_property
    def screen(self) -> ScreenGeometry:
        """Raises `UnknownGeometryError`, which names the options that are missing."""
        given, stated = self.options, self.stated
        base = given.screen or stated.screen
        if base:
            own_px = (base.width_px, base.height_px) if base.width_px else stated.screen_px
            stated = GazeOptions(own_px, list(1000 * base.size), 1000 * base.distance)
        size_px = given.screen_px or stated.screen_px
        size_mm, distance = (
            given.screen_mm or stated.screen_mm,
            given.distance_mm or stated.distance_mm,
        )
        needs = {
            "--screen-px WxH": size_px or "px" not in self.unit,
            "--screen-mm WxH": size_mm,
            "--distance-mm D": distance,
        }
        if size_mm is None or distance is None or not all(needs.values()):
            missing = " ".join(option for option, known in needs.items() if not known)
            raise UnknownGeometryError(
                f"{self.path} says too little about the screen; give {missing}, or a screen file"
            )
        screen = ScreenGeometry.centred(size_px or (0, 0), size_mm, distance)
        if base and not (given.screen_mm or given.distance_mm):
            return replace(base, width_px=screen.width_px, height_px=screen.height_px)
        return screen

    @cached_property
    def points(self) -> Floats:
        return self.to_points(self.gaze)

    @cached_property
    def degrees(self) -> Floats:
        return self.to_degrees(self.gaze)

    @cached_property
    def targets(self) -> Floats | None:
        """The point that was to be looked at during each sample, NaN where there was none."""
        return None if self.raw_targets is None else self.to_points(self.raw_targets)

    def to_points(self, values: Floats) -> Floats:
        """Convert (n, 2) values in `unit`."""
        screen = self.screen
        if self.unit == "deg":
            return in_chunks(screen.from_degrees, values)
        if self.unit == "mm":
            return values / (1000 * screen.size)
        if self.unit == "centred px":
            return screen.from_pixels(values) + 0.5
        return screen.from_pixels(values) if self.unit == "px" else values

    def to_degrees(self, values: Floats) -> Floats:
        """Convert (n, 2) values in `unit`; degrees need no screen."""
        if self.unit == "deg":
            return values
        return in_chunks(lambda chunk: self.screen.to_degrees(self.to_points(chunk)), values)


def combine_eyes(left: Floats, right: Floats | None = None) -> Floats:
    """Average the eyes, with no step where one is lost: that would look like a saccade.

    >>> combine_eyes(np.array([[1.0, 0], [1, 0]]), np.array([[3, 0], [np.nan, np.nan]]))[:, 0]
    array([2., 2.])
    """
    if right is None:
        return left
    mean = (left + right) / 2
    left_seen, right_seen = np.isfinite(left[:, 0]), np.isfinite(right[:, 0])
    pairs, singles = np.flatnonzero(left_seen & right_seen), np.flatnonzero(left_seen ^ right_seen)
    stop = np.searchsorted(pairs, singles)
    start = np.maximum(stop - EYE_MEMORY_SAMPLES, 0)
    for axis in range(left.shape[1]):
        sums = np.concatenate([[0], np.cumsum(right[pairs, axis] - left[pairs, axis])])
        half_gap = (sums[stop] - sums[start]) / np.maximum(stop - start, 1) / 2
        mean[singles, axis] = np.fmax(
            left[singles, axis] + half_gap, right[singles, axis] - half_gap
        )
    return mean
