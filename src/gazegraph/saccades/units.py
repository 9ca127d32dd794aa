"""Refuse samples that cannot be seconds and degrees."""

import numpy as np
from numpy.typing import ArrayLike

from gazegraph.arrays import Floats
from gazegraph.errors import InputError

_LONGEST_STEP_SECONDS = 0.25
_WIDEST_DEGREES = 90
_SHARES = -0.1, 1.1
_CENTRAL_SHARES = 0.15, 0.85
_LEAST_SHARE_SPANNED = 0.1


def checked_samples(times: ArrayLike, degrees: ArrayLike) -> tuple[Floats, Floats]:
    """Return (n,) seconds and (n, 2) degrees as arrays."""
    try:
        seconds, angles = np.asarray(times, float), np.asarray(degrees, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"times and degrees must be numbers: {error}") from None
    if seconds.ndim != 1 or angles.shape != (len(seconds), 2):
        raise InputError(
            f"times must have the shape (n,) and degrees (n, 2), not {seconds.shape} and "
            f"{angles.shape}"
        )
    steps = np.diff(seconds)
    if (steps > 0).any() and (step := np.median(steps[steps > 0])) > _LONGEST_STEP_SECONDS:
        raise InputError(f"times advance by {step:g}; give seconds, not milliseconds")
    seen = angles[np.isfinite(angles[:, 0]) & np.isfinite(angles[:, 1])]
    if len(seen):
        low, middle, high = np.quantile(seen, [0.1, 0.5, 0.9], axis=0)
        if max(-low.min(), high.max()) > _WIDEST_DEGREES:
            raise InputError("gaze goes beyond 90; give degrees of visual angle, not pixels")
        # A steady look in degrees stays near zero, or spans less.
        on_screen = _within(low, _SHARES) and _within(high, _SHARES)
        spans = (high - low).max() > _LEAST_SHARE_SPANNED
        if on_screen and spans and _within(middle, _CENTRAL_SHARES):
            raise InputError(
                "gaze stays between 0 and 1; give degrees of visual angle from the centre, not "
                "fractions of the screen"
            )
    return seconds, angles


def _within(values: Floats, limits: tuple[float, float]) -> bool:
    return bool(limits[0] <= values.min() and values.max() <= limits[1])
