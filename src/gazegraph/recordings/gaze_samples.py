"""Gaze as a file gives it, and what it takes to place it on a screen."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.screen import ScreenGeometry

TIME_UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
ORIGINS = "top-left", "centre"
EYES = "both", "left", "right"


@dataclass(frozen=True)
class GazeOptions:
    """What the user says about a file."""

    screen_px: tuple[float, float] | None = None
    screen_mm: tuple[float, float] | None = None
    distance_mm: float | None = None
    screen: ScreenGeometry | None = None
    rate_hz: float | None = None
    time_unit: str | None = None
    origin: str | None = None


@dataclass(frozen=True)
class GazeRecording:
    path: Path
    format: str
    times: Floats
    pixels: Floats
    options: GazeOptions

    @cached_property
    def screen(self) -> ScreenGeometry:
        o = self.options
        return o.screen or ScreenGeometry.centred(o.screen_px, o.screen_mm, o.distance_mm)

    @cached_property
    def valid(self) -> Mask:
        return np.isfinite(self.pixels).all(1)

    @cached_property
    def points(self) -> Floats:
        return self.screen.from_pixels(self.pixels)

    @cached_property
    def degrees(self) -> Floats:
        return self.screen.to_degrees(self.points)
