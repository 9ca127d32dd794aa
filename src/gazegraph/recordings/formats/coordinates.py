"""Settle the unit and the origin of a file's gaze, or refuse to guess."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.geometry.screen import angles
from gazegraph.recordings.formats.raw import RawGaze
from gazegraph.recordings.gaze_samples import CENTRE, ORIGINS, GazeOptions, Unit

_SCALED: dict[str, tuple[Unit, float]] = {
    "px": ("px", 1),
    "screen": ("screen", 1),
    "percent": ("screen", 0.01),
    "norm": ("screen", 0.5),
    "deg": ("deg", 1),
    "height": ("height", 1),
    "mm": ("mm", 1),
    "cm": ("mm", 10),
}
_EXTENTS = {"screen": (1, 1), "percent": (100, 100)}
_CENTRED_UNITS = "norm", "height", "deg"
_BEYOND_ANY_GAZE = {"screen": 9, "percent": 900, "norm": 19, "height": 19, "deg": 99}
_BEYOND_ANY_PIXEL = 9999
_LOST_MARKS = -999, -99.9
_SMALLEST_RESOLUTION = 480
_LARGEST_FRACTION, _LARGEST_DEGREES, _LARGEST_PERCENT, _SIDEWAYS = 3, 50, 110, 90
_LEAST_FRACTION = 0.02
_NEGATIVE_SHARE, _BEYOND_SHARE, _FAR_BEYOND = 0.25, 0.5, 1.25
_RARE_SHARE = 0.01
_HELD_SHARE = 0.2
_FOLLOWS = 0.7
_JUDGED_SAMPLES = 5000
_SAY_UNIT = (
    "say what they are with --unit screen (fractions, 0 to 1), percent, height, norm, deg, cm, mm "
    "or px, and where they count from with --origin"
)


def settle_coordinates(raw: RawGaze, options: GazeOptions) -> tuple[Unit, tuple[float, float]]:
    """Turn the gaze and targets of `raw` into one of our units, with y down and NaN where lost.

    Return that unit, and the point of the screen at which it is zero.
    """
    facts = raw.facts
    axes = replace(
        raw.axes, origin=facts.origin or raw.axes.origin, y_axis=facts.y_axis or raw.axes.y_axis
    )
    some = np.vstack([gaze[:: 1 + len(gaze) // _JUDGED_SAMPLES] for gaze in raw.eyes.values()])
    some = some[~_are_lost(some, "px", False, False)]
    from_centre = (options.origin or axes.origin) == "centre"
    unit = options.unit or _checked_unit(some, facts.unit or axes.unit, from_centre)
    size = {"px": options.given_px or facts.screen_px, **_EXTENTS}.get(unit)
    if unit == "px" and not options.unit and size:
        _check_resolution(some, size)
    centred = unit in _CENTRED_UNITS
    origin = options.origin or ("centre" if centred else _checked_origin(some, axes.origin, size))
    if unit == "deg" and origin != "centre":
        raise InputError("degrees count from the centre; omit --origin")
    # PsychoPy, which has these two units, counts upwards.
    upwards = origin == "bottom-left" or unit in ("norm", "height") or axes.y_axis == "up"
    if options.origin == "top-left" or options.y_axis:
        upwards = options.y_axis == "up"
    own_unit, scale = _SCALED[unit]
    for gaze in raw.eyes.values():
        gaze[np.flatnonzero(_are_lost(gaze, unit, origin == "centre", raw.flagged))] = np.nan
        if not raw.flagged:
            gaze[np.flatnonzero(_are_placeholders(gaze))] = np.nan
    if raw.targets is not None and _are_mirrored(raw.targets, raw.eyes.values()):
        _turn_targets(raw.targets, options.y_axis, (0, 0) if origin == "centre" else size)
    for values in (*raw.eyes.values(), *([] if raw.targets is None else [raw.targets])):
        if scale != 1 or upwards:
            values *= scale, -scale if upwards else scale
        if unit == "deg" and axes.flat_degrees:
            values[:] = angles(np.column_stack([np.radians(values), np.ones(len(values))]))
    if upwards and origin == "top-left" and not options.origin:
        origin = "bottom-left"
    return own_unit, CENTRE if unit == "deg" else ORIGINS[origin]


def _checked_unit(some: Floats, unit: str | None, from_centre: bool) -> str:
    """Refuse numbers that cannot be in the unit that their columns name, or pixels if none."""
    if not len(some):
        return unit or "px"
    usual, large = np.quantile(np.maximum(np.abs(some[:, 0]), np.abs(some[:, 1])), [0.5, 0.95])
    least = {None: _LARGEST_DEGREES, "px": _LARGEST_FRACTION}.get(unit, 0)
    if not from_centre and (not unit or (unit == "px" and np.ptp(some) > _LARGEST_PERCENT / 4)):
        least = _LARGEST_PERCENT
    if large < least:
        raise InputError(f"its gaze stays under {large:.3g}, too little for pixels; {_SAY_UNIT}")
    if unit in _BEYOND_ANY_GAZE and usual > (_SIDEWAYS if unit == "deg" else _LARGEST_FRACTION):
        due = "degrees" if unit == "deg" else "fractions of the screen"
        raise InputError(
            f"its gaze should be in {due}, but is about {usual:.0f}; if that is pixels, "
            "give --unit px, or if percent, --unit percent"
        )
    if unit == "deg" and np.quantile(some, 0.01) > _LEAST_FRACTION and large < 1:
        raise InputError(f"its gaze stays between 0 and 1, unlike degrees; {_SAY_UNIT}")
    return unit or "px"


def _check_resolution(some: Floats, size: Sequence[float]) -> None:
    if len(some) and (some > _FAR_BEYOND * np.array(size)).any(axis=1).mean() > _BEYOND_SHARE:
        x, y = np.quantile(some, 0.9, axis=0)
        raise InputError(
            f"most of its gaze lies far off a screen of {size[0]:g}x{size[1]:g} pixels, up to "
            f"{x:.0f}, {y:.0f}; correct --screen-px, or if that is right, give --unit px"
        )


def _checked_origin(some: Floats, origin: str | None, size: Sequence[float] | None) -> str:
    """Refuse what seems to count from the centre. A maker's own origin takes more to doubt."""
    if origin == "centre" or not len(some):
        return origin or "top-left"
    negative, reach = (some < 0).mean(axis=0), np.median(np.abs(some), axis=0)
    along_an_edge = reach[negative.argmin()] < _NEGATIVE_SHARE * reach[negative.argmax()]
    doubt = (negative.min() if origin and not along_an_edge else negative.max()) > _NEGATIVE_SHARE
    # Gaze from a corner would hardly leave the screen, yet never pass its middle.
    if size and negative.max() > _RARE_SHARE:
        doubt |= (2 * np.abs(some) > size).any(axis=1).mean() < _RARE_SHARE
    if doubt:
        raise InputError(
            "its negative gaze suggests another origin; say where it counts from with --origin "
            "centre (and --y-axis up, if so) or --origin top-left"
        )
    return origin or "top-left"


def _are_mirrored(targets: Floats, eyes: Iterable[Floats]) -> bool:
    """Tell whether gaze follows its targets across, as no antisaccade does, but defies their y."""
    every = 1 + len(targets) // _JUDGED_SAMPLES
    pairs = np.vstack([np.hstack([gaze[::every], targets[::every]]) for gaze in eyes])
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    if not len(pairs) or not np.ptp(pairs, axis=0).all():
        return False
    across, down = np.diagonal(np.corrcoef(pairs.T), 2)
    return bool(across > _FOLLOWS and down < -_FOLLOWS)


def _turn_targets(targets: Floats, y_axis: str | None, size: Sequence[float] | None) -> None:
    """Make mirrored targets count upwards too, if the user says that the gaze does."""
    if not y_axis:
        raise InputError(
            "its gaze goes up where its targets go down; give --y-axis up if the gaze counts "
            "upwards, or --y-axis down to take both as they are"
        )
    if y_axis == "up":
        if not size:
            raise InputError("its targets count downwards; give --screen-px to turn them")
        targets[:, 1] = size[1] - targets[:, 1]


def _are_lost(gaze: Floats, unit: str, centred: bool, flagged: bool) -> Mask:
    """Find the numbers that trackers write for lost gaze."""
    x, y = gaze.T
    lost = ~(np.maximum(np.abs(x), np.abs(y)) < _BEYOND_ANY_GAZE.get(unit, _BEYOND_ANY_PIXEL))
    marks = _LOST_MARKS + (() if centred else (-1,) if flagged else (-1, 0))
    equal = np.flatnonzero(x == y)
    lost[equal] |= np.isin(x[equal], marks)
    if not centred:  # Tobii Studio writes minus the resolution
        far = np.flatnonzero(np.maximum(x, y) <= -_SMALLEST_RESOLUTION)
        lost[far] |= x[far] == np.rint(x[far])
    return np.asarray(lost)


def _are_placeholders(gaze: Floats) -> Mask:
    """Find a program's own mark for lost gaze: whole numbers that noisy gaze holds exactly.

    It is 0, 0 among fractions, or it lies beyond all other gaze.
    """
    (x, y), none = gaze.T, np.zeros(len(gaze), bool)
    held = gaze[np.flatnonzero((x[1:] == x[:-1]) & (y[1:] == y[:-1]))]
    pairs, counts = np.unique(held[(held == np.rint(held)).all(axis=1)], axis=0, return_counts=True)
    if counts.max(initial=0) < 2:
        return none
    mark = pairs[counts.argmax()]
    marked = np.asarray((x == mark[0]) & (y == mark[1]))
    rest = gaze[~marked & np.isfinite(x + y)]
    if not len(held) - counts.max() < _HELD_SHARE * len(rest) or not np.ptp(rest, axis=0).all():
        return none
    beyond = (mark < rest.min(axis=0)) | (mark > rest.max(axis=0))
    among_fractions = not mark.any() and np.mean(rest == np.rint(rest)) < _HELD_SHARE
    return marked if beyond.all() or among_fractions else none
