"""Settle the unit and the origin of a file's gaze, or refuse to guess."""

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.geometry.screen import angles
from gazegraph.recordings.formats.raw import RawGaze
from gazegraph.recordings.gaze_samples import CENTRE, ORIGINS, GazeOptions, Unit

_SCALED: dict[str, tuple[Unit, float]] = {
    "px": ("px", 1),
    "screen": ("screen", 1),
    "norm": ("screen", 0.5),
    "deg": ("deg", 1),
    "height": ("height", 1),
    "mm": ("mm", 1),
    "cm": ("mm", 10),
}
_CENTRED_UNITS = "norm", "height", "deg"
_BEYOND_ANY_GAZE = {"screen": 9, "norm": 19, "height": 19, "deg": 99}
_BEYOND_ANY_PIXEL = 9999
_LOST_MARKS = -999, -99.9
_SMALLEST_RESOLUTION = 480
_LARGEST_FRACTION, _LARGEST_DEGREES = 3, 50
_NEGATIVE_SHARE = 0.25
_JUDGED_SAMPLES = 5000
_SAY_UNIT = (
    "say what they are with --unit screen (fractions, 0 to 1), height, norm, deg, cm, mm or px, "
    "and where they count from with --origin"
)


def settle_coordinates(raw: RawGaze, options: GazeOptions) -> tuple[Unit, tuple[float, float]]:
    """Turn the gaze and targets of `raw` into one of our units, with y down and NaN where lost.

    Return that unit, and the point of the screen at which it is zero.
    """
    axes = raw.axes
    some = np.vstack([gaze[:: 1 + len(gaze) // _JUDGED_SAMPLES] for gaze in raw.eyes.values()])
    some = some[~_are_lost(some, "px", False, False)]
    unit = options.unit or _checked_unit(some, raw.facts.unit or axes.unit)
    centred = unit in _CENTRED_UNITS
    origin = options.origin or ("centre" if centred else _checked_origin(some, axes.origin))
    if unit == "deg" and origin != "centre":
        raise InputError("degrees count from the centre; omit --origin")
    # PsychoPy, which has these two units, counts upwards.
    upwards = origin == "bottom-left" or unit in ("norm", "height") or axes.y_axis == "up"
    if options.origin == "top-left" or options.y_axis:
        upwards = options.y_axis == "up"
    own_unit, scale = _SCALED[unit]
    for gaze in raw.eyes.values():
        gaze[_are_lost(gaze, unit, origin == "centre", raw.flagged)] = np.nan
    for values in (*raw.eyes.values(), *([] if raw.targets is None else [raw.targets])):
        if scale != 1 or upwards:
            values *= scale, -scale if upwards else scale
        if unit == "deg" and axes.flat_degrees:
            values[:] = angles(np.column_stack([np.radians(values), np.ones(len(values))]))
    if upwards and origin == "top-left" and not options.origin:
        origin = "bottom-left"
    return own_unit, CENTRE if unit == "deg" else ORIGINS[origin]


def _checked_unit(some: Floats, unit: str | None) -> str:
    """Refuse numbers that cannot be in the unit that their columns name, or pixels if none."""
    if not len(some):
        return unit or "px"
    usual, large = np.quantile(np.maximum(np.abs(some[:, 0]), np.abs(some[:, 1])), [0.5, 0.95])
    if large < {None: _LARGEST_DEGREES, "px": _LARGEST_FRACTION}.get(unit, 0):
        raise InputError(f"its gaze stays under {large:.2g}, too little for pixels; {_SAY_UNIT}")
    if unit in _BEYOND_ANY_GAZE and usual > (
        _LARGEST_DEGREES if unit == "deg" else _LARGEST_FRACTION
    ):
        due = "degrees" if unit == "deg" else "fractions of the screen"
        raise InputError(
            f"its gaze should be in {due}, but is about {usual:.0f}; if that is pixels, "
            "give --unit px"
        )
    return unit or "px"


def _checked_origin(some: Floats, origin: str | None) -> str:
    """Refuse what seems to count from the centre. A maker's own origin takes more to doubt."""
    negative = (some < 0).mean(axis=0) if len(some) else np.zeros(2)
    if origin != "centre" and (negative.min() if origin else negative.max()) > _NEGATIVE_SHARE:
        raise InputError(
            "much of its gaze is negative; say where it counts from with --origin centre (and "
            "--y-axis up, if so) or --origin top-left"
        )
    return origin or "top-left"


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
