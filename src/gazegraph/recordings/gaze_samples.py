"""Gaze as a file gives it, and what it takes to place it on a screen."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from gazegraph.arrays import Floats, Integers, Mask, in_chunks
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry, read_screen
from gazegraph.recordings.binocular import combine_eyes
from gazegraph.recordings.gaze_notes import FileTrial, Note
from gazegraph.recordings.gaze_times import TIME_UNITS, usual_step

if TYPE_CHECKING:
    import polars as pl

CENTRE = 0.5, 0.5
ORIGINS = {"top-left": (0.0, 0.0), "centre": CENTRE, "bottom-left": (0.0, 1.0)}
UNITS = "px", "screen", "percent", "height", "norm", "mm", "cm", "deg"
"""``screen`` runs from 0 to 1; ``height`` and ``norm`` (-1 to 1) are PsychoPy's."""
Y_AXES = "down", "up"
EYES = "both", "left", "right"
GAZE_TOPICS = "gaze_raw", "gaze"
FILE_OPTIONS = "rate_hz", "time_unit", "unit", "origin", "y_axis", "columns"
"""The fields of `GazeOptions` that explain a tracker's file, and mean nothing for a bag."""
_CHOICES: dict[str, Collection[str]] = {
    "time_unit": TIME_UNITS,
    "origin": ORIGINS,
    "unit": UNITS,
    "y_axis": Y_AXES,
    "eye": EYES,
    "topic": GAZE_TOPICS,
}
_SHAPES = {"screen_px": (2,), "screen_mm": (2,), "distance_mm": (), "rate_hz": ()}
Unit = Literal["px", "mm", "screen", "height", "deg"]
PupilUnit = Literal["mm", "px", "area", "arbitrary"]
"""A diameter in millimetres or camera pixels, or an area or a diameter in the tracker's units."""


@dataclass(frozen=True)
class GazeOptions:
    """What the user says about a file. It overrules what the file says itself."""

    screen_px: Sequence[float] | None = None
    """The screen's resolution, as width and height."""
    screen_mm: Sequence[float] | None = None
    """The width and height of the screen's picture."""
    distance_mm: float | None = None
    """From the eyes to the screen."""
    screen: ScreenGeometry | None = None
    """In place of those three. As a keyword, it may be the path of a screen file."""
    rate_hz: float | None = None
    """Of a file that has no timestamps, that counts its rows, or whose stamps are uneven."""
    time_unit: str | None = None
    """``s``, ``ms``, ``us`` or ``ns``."""
    origin: str | None = None
    """Where gaze at (0, 0) lies: ``top-left``, ``centre`` or ``bottom-left``."""
    eye: str = "both"
    """``left``, ``right``, or ``both`` for their mean."""
    topic: str | None = None
    """Of a bag: ``gaze_raw`` or ``gaze``."""
    with_origins: bool = False
    """Whether to read the eyes' places too, which takes time and memory."""
    unit: str | None = None
    """``px``, ``mm``, ``cm``, ``deg``, ``screen`` (0 to 1), ``percent``, ``height`` or ``norm``."""
    y_axis: str | None = None
    """Which way y counts: ``down`` or ``up``."""
    columns: Mapping[str, str] | None = None
    """For any table: the plain name of a column, such as ``x`` or ``time``, and the table's own."""

    def __post_init__(self) -> None:
        if isinstance(self.screen, str | PathLike):
            object.__setattr__(self, "screen", read_screen(Path(self.screen)))
        for name, allowed in _CHOICES.items():
            if getattr(self, name) not in (None, *allowed):
                raise InputError(f"{name} must be one of {', '.join(allowed)}")
        for name, shape in _SHAPES.items():
            if (value := getattr(self, name)) is None:
                continue
            numbers = np.asarray(value)
            fits = numbers.shape == shape and numbers.dtype.kind in "iuf"
            if not (fits and np.all((numbers > 0) & (numbers < np.inf))):
                raise InputError(f"{name} must be {'two numbers' if shape else 'a number'} above 0")
            object.__setattr__(self, name, tuple(numbers.tolist()) if shape else value)

    @property
    def given_px(self) -> Sequence[float] | None:
        """The resolution, from `screen_px` or else from the `screen`."""
        screen = self.screen
        own = (screen.width_px, screen.height_px) if screen and screen.width_px else None
        return self.screen_px or own

    def refuse(self, path: Path, *fields: str) -> None:
        """An option is obeyed or refused, never ignored."""
        for name in fields:
            if getattr(self, name):
                option = {"rate_hz": "rate", "columns": "column"}.get(name, name.replace("_", "-"))
                raise InputError(f"--{option} does not apply to {path}; omit it")


class UnknownFormatError(InputError):
    """A file holds no gaze in any form that is known."""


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
    """(n, 2) in `unit`, from `zero` rightwards and down: ``left`` and ``right``, or ``both``."""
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
    zero: tuple[float, float] = 0.0, 0.0
    """The point of the screen from which `eyes` count."""
    restarts: Sequence[int] = ()
    """The samples at which the file's time starts again. `times` runs on there without a pause."""
    validation_deg: float | None = None
    """The mean error in the tracker's own validations."""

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
        return self.options.rate_hz or 1 / usual_step(self.times)

    @cached_property
    def screen(self) -> ScreenGeometry:
        """Raises `UnknownGeometryError`, which names the options that are missing."""
        given, base = self.options, self.options.screen or self.stated.screen
        self._need(px=self.unit == "px", mm=True, distance=True)
        size_px, size_mm, (distance,) = self._geometry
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
        """Convert (n, 2) values in `unit`; only degrees need the whole geometry."""
        if self.unit == "deg":
            return in_chunks(self.screen.from_degrees, values)
        size_px, size_mm, _ = self._geometry
        self._need(
            px=self.unit == "px" or (self.unit == "height" and not size_mm), mm=self.unit == "mm"
        )
        extent = {"px": size_px, "mm": size_mm, "screen": (1, 1)}.get(self.unit)
        if not extent:
            width, height = size_px or size_mm
            extent = width / height, 1
        axes = zip(values.T, extent, self.zero, strict=True)
        return np.array([own / length + zero for own, length, zero in axes]).T

    def to_degrees(self, values: Floats) -> Floats:
        """Convert (n, 2) values in `unit`; degrees need no screen."""
        if self.unit == "deg":
            return values
        to_degrees = self.screen.to_degrees
        return in_chunks(lambda chunk: to_degrees(self.to_points(chunk)), values)

    def to_frame(self) -> "pl.DataFrame":
        """Return one row a sample, with gaze in each unit that the geometry allows."""
        import polars as pl

        columns = {"t_s": self.times, "valid": self.valid}
        with suppress(UnknownGeometryError):
            columns |= zip(("screen_x", "screen_y"), self.points.T, strict=True)
            if self.screen_px:
                columns |= zip(("x_px", "y_px"), (self.points * self.screen_px).T, strict=True)
        with suppress(UnknownGeometryError):
            columns |= zip(("x_deg", "y_deg"), self.degrees.T, strict=True)
        if self.pupil is not None:
            columns[f"pupil_{self.pupil_unit}"] = self.pupil
        return pl.DataFrame(columns, nan_to_null=True)

    @property
    def screen_px(self) -> Sequence[float] | None:
        """The resolution, which may be known though the rest of the `screen` is not."""
        return self._geometry[0] or None

    @cached_property
    def _geometry(self) -> tuple[Sequence[float], ...]:
        """The resolution, the size and the distance, each empty if unknown."""
        given, stated = self.options, self.stated
        if base := given.screen or stated.screen:
            own_px = (base.width_px, base.height_px) if base.width_px else stated.screen_px
            stated = GazeOptions(own_px, list(1000 * base.size), 1000 * base.distance)
        distance = given.distance_mm or stated.distance_mm
        sizes = given.screen_px or stated.screen_px or (), given.screen_mm or stated.screen_mm or ()
        return *sizes, [distance] if distance else ()

    def _need(self, px: bool, mm: bool, distance: bool = False) -> None:
        options = "--screen-px WxH", "--screen-mm WxH", "--distance-mm D"
        wants = zip(options, (px, mm, distance), self._geometry, strict=True)
        if missing := " ".join(option for option, needed, known in wants if needed and not known):
            raise UnknownGeometryError(
                f"{self.path} says too little about the screen; give {missing}, or a screen file"
            )
