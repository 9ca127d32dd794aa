"""SacCalib's ten attributes of a saccade (Huang and Bulling, 2019, table 1)."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.saccades.events import Event


class Attributes(NamedTuple):
    """In degrees and seconds. Positive angles turn from rightwards to downwards."""

    curvature_area: float
    curvature_angle: float
    amplitude: float
    length: float
    direction: float
    turn: float
    velocity: float
    velocity_max: float
    latency: float
    duration: float


def has_chord(event: Event) -> bool:
    """Return whether this is a saccade with a line to be straightened onto."""
    return event.kind == "saccade" and len(event.times) > 2 and event.amplitude > 0


def describe(saccade: Event, vanishings: Sequence[float] = ()) -> Attributes:
    """Latency counts from the nearest time at which a target vanished; NaN without any."""
    path = (saccade.degrees - saccade.degrees[0]) @ np.array([1, 1j])
    level = path * np.exp(-1j * np.angle(path[-1]))
    heights, strides = np.abs(level.imag), np.diff(path)
    length, start = float(np.abs(strides).sum()), float(saccade.times[0])
    duration = float(saccade.times[-1]) - start
    return Attributes(
        curvature_area=float((heights[1:] + heights[:-1]) @ np.abs(np.diff(level.real)) / 2),
        curvature_angle=float(np.degrees(np.angle(level[1:-1] + 0)).sum() / len(path)),
        amplitude=float(abs(path[-1])),
        length=length,
        direction=float(np.degrees(np.angle(path[-1]))),
        turn=float(np.count_nonzero((strides[1:] * strides[:-1].conj()).real < 0)),
        velocity=length / duration if duration else nan,
        velocity_max=saccade.peak_speed,
        latency=min((start - time for time in vanishings), key=abs, default=nan),
        duration=duration,
    )


def vanishing_times(times: Floats, targets: Floats) -> list[float]:
    """Return when a target went, given its (n, 2) point at each sample, NaN while there is none."""
    gone = np.isfinite(targets[:-1, 0]) & (targets[1:] != targets[:-1]).any(1)
    return list(times[1:][gone].tolist())
