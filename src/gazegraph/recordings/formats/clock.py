"""From a file's timestamps to seconds that never decrease, or a refusal to guess."""

from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.errors import InputError
from gazegraph.recordings.formats.arrivals import even_out
from gazegraph.recordings.formats.raw import RawGaze
from gazegraph.recordings.gaze_samples import GazeOptions, Unit
from gazegraph.recordings.gaze_times import TIME_UNITS, rough_step, unround, usual_step

GUESSED_RATES_HZ = 2.5, 2499.0
"""Less than a factor of 1000 apart, so that only one unit can fit."""
NAMED_RATES_HZ, GIVEN_RATES_HZ = (1.5, 10_000.0), (0.01, 10_000.0)
_RATE_TOLERANCE = 0.03
_DISORDER_SECONDS = 0.1
_LEAST_UPTIME_MS = 100_000
_DOUBTFUL_RATE_HZ, _DOUBTFUL_SECONDS = 1500, 0.5
_FAST_RATE_HZ, _GLANCE_SECONDS, _JUDGED_GLANCES = 400, 0.07, 5000
_TWO_DEGREES = {"px": 80, "mm": 22, "screen": 0.05, "height": 0.07, "deg": 2}
_EPOCH_SECONDS = 1e9, 2.2e9
_SHORTEST_TRIAL_SAMPLES = 3
_RESTART_SHARE = 0.25
_NEARLY_ALL, _MOST, _HARDLY_ANY = 0.9, 0.7, 0.01
_LONGEST_EDGE_SECONDS, _LATEST_SECONDS = 10, 2**32


@dataclass(frozen=True)
class Clock:
    """The `times` of the samples that are `kept`, of which the `late` ones came out of order.

    Where time `restarts`, the `offsets` lay each stretch behind the one before.
    """

    times: Floats
    kept: Mask
    late: Mask
    per_second: float
    restarts: Integers
    offsets: Floats

    def place(self, stamps: Floats, following: Integers) -> Floats:
        """Return the times of messages, each of which was written before a `following` sample."""
        stretch = np.searchsorted(self.restarts, following)
        own = stamps / self.per_second + self.offsets[stretch]
        return np.where(np.isfinite(own), own, self.times[following.clip(max=len(self.times) - 1)])


def is_counter(stamps: Floats) -> bool:
    """Tell whether stamps may as well count rows as a tracker's milliseconds."""
    return _rises_by_one(stamps) and bool(np.nanmin(stamps) < _LEAST_UPTIME_MS)


def _rises_by_one(stamps: Floats) -> bool:
    steps = np.diff(stamps[np.isfinite(stamps)])
    return bool(len(steps) and np.mean(steps == 1) > _MOST and np.mean(steps == 0) < _HARDLY_ANY)


def read_clock(raw: RawGaze, unit: Unit, options: GazeOptions) -> Clock:
    """The gaze of `raw` must be in `unit` already, for it may belie a guess at the clock."""
    stamps, rate = raw.stamps, options.rate_hz
    if np.isfinite(stamps).any():
        per_second = _per_second(raw, unit, options)
    elif rate and not options.time_unit:
        stamps, per_second = np.arange(len(stamps), dtype=float), rate
    else:
        raise InputError(
            "it has no timestamps, such as a column t_s; name them with --column time=NAME, or "
            "give --rate HZ alone"
        )
    times = stamps / per_second
    kept = ~(_are_strays(times) | _are_repeats(times, raw) | _are_unstamped(raw))
    if not kept.all():
        times = times[kept]
    if len(times) < 2 or np.abs(times).max() > _LATEST_SECONDS:
        raise InputError("its timestamps fit no known clock; save them as t_s, in seconds")
    steps = np.diff(times)
    restarts = np.flatnonzero(steps < -_DISORDER_SECONDS) + 1
    offsets = np.zeros(1)
    if len(restarts):
        _check_restarts(times, restarts, raw.rows[kept], [labels.row for labels in raw.labels])
        jumps = times[restarts - 1] - times[restarts] + usual_step(times)
        offsets = np.concatenate([[0], np.cumsum(jumps)])
        times += offsets.repeat(np.diff([0, *restarts, len(times)]))
    latest = np.maximum.accumulate(times) if steps.min() < 0 else times
    even = even_out(unround(latest), 1 / rate if rate else None)
    if not even[-1] > even[0]:
        raise InputError("its time does not advance; sort the rows by time")
    step = usual_step(even)
    if step * GIVEN_RATES_HZ[1] < 1 - _RATE_TOLERANCE:
        raise InputError(
            f"most of its timestamps advance by only {step:.2g} s; check their decimal marks"
        )
    if rate and not abs(step * rate - 1) < _RATE_TOLERANCE:
        raise InputError(f"its timestamps give {1 / step:.4g} Hz, not {rate:g}; omit --rate")
    late = latest - times > step / 2
    if np.count_nonzero(late) > _MOST / 2 * len(late):
        raise InputError("its time often jumps back; sort the rows by time")
    if np.count_nonzero(even[1:] == even[:-1]) > _MOST * len(even):
        raise InputError("its timestamps are too coarse; remove them, and give --rate HZ")
    return Clock(even, kept, late, per_second, restarts, offsets)


def _per_second(raw: RawGaze, gaze_unit: Unit, options: GazeOptions) -> float:
    """Return how many of the stamps' units make a second."""
    stamps = raw.stamps
    unit, step = options.time_unit or raw.time_unit, rough_step(stamps)
    if not unit and options.rate_hz and step == 1:
        return options.rate_hz
    counts = not unit and _rises_by_one(stamps)
    if counts and (is_counter(stamps) or _is_slower(raw, gaze_unit, "ms", 1000)):
        raise InputError(
            "its time rises by 1 in each row, like a counter; give --rate HZ, or --time-unit ms "
            "(or s)"
        )
    if not unit and options.rate_hz and step > 0:
        wanted = step * options.rate_hz
        return min(TIME_UNITS.values(), key=lambda each: abs(np.log(each / wanted)))
    low, high = (
        GIVEN_RATES_HZ if options.time_unit else NAMED_RATES_HZ if unit else GUESSED_RATES_HZ
    )
    for name in [unit] if unit else TIME_UNITS:
        rate = TIME_UNITS[name] / step
        if low <= rate <= high and (unit or not _is_slower(raw, gaze_unit, name, rate)):
            return TIME_UNITS[name]
    raise InputError(
        f"timestamps that advance by {step:g} {unit or 'units'} give no likely rate; check their "
        "order, or give --time-unit"
    )


def _is_slower(raw: RawGaze, gaze_unit: Unit, time_unit: str, rate: float) -> bool:
    """Doubt a guessed rate: a counter, or 1 or 2 samples a second, look like 1000 or 2000.

    They give themselves away by the date, by their brevity, or by eyes that never rest.
    """
    if rate < _FAST_RATE_HZ:
        return False
    is_round = rate > _DOUBTFUL_RATE_HZ or np.isclose(rate, 1000, rtol=0.05)
    is_date = time_unit == "ms" and _EPOCH_SECONDS[0] < np.nanmin(raw.stamps) < _EPOCH_SECONDS[1]
    if is_date or (is_round and len(raw.stamps) < _DOUBTFUL_SECONDS * rate):
        return True
    lag, every = round(_GLANCE_SECONDS * rate), 1 + len(raw.stamps) // _JUDGED_GLANCES
    pairs = [(gaze, back) for gaze in raw.eyes.values() for back in (1, lag)]
    ways = (np.hypot(*(gaze[back::every] - gaze[:-back:every]).T) for gaze, back in pairs)
    seen = (each[np.isfinite(each)] for each in ways)
    return any(len(w) * every > 2 * lag and np.median(w) > _TWO_DEGREES[gaze_unit] for w in seen)


def _are_strays(times: Floats) -> Mask:
    """Find the single stamps far from both of their neighbours, as a torn row has."""
    padded = np.concatenate([[-np.inf], times, [np.inf]])
    before, after = padded[:-2], padded[2:]
    outside = (times < before - _DISORDER_SECONDS) | (times > after + _DISORDER_SECONDS)
    # At either end, two stamps accuse each other, and the third decides.
    for edge, second, third in ((0, 1, 2), (-1, -2, -3)) if len(times) > 2 else ():
        nearer = abs(times[edge] - times[third]) < abs(times[second] - times[third])
        outside[edge if nearer else second] &= not (outside[edge] and outside[second])
    strays = (outside & (before <= after)) | ~np.isfinite(times)
    if len(times) > _SHORTEST_TRIAL_SAMPLES:
        apart = np.abs(times[[0, -1]] - times[[1, -2]])
        limit = max(abs(times[-2] - times[1]), _LONGEST_EDGE_SECONDS)
        strays[[0, -1]] |= (apart > limit) & ~strays[[1, -2]]
    return np.asarray(strays)


def _are_unstamped(raw: RawGaze) -> Mask:
    """Find the rows of a program that writes 0 or -1 for the time of lost samples too."""
    marked = (raw.stamps == 0) | (raw.stamps == -1)
    for gaze in raw.eyes.values():
        marked &= np.isnan(gaze[:, 0])
    twins = marked[1:] & marked[:-1] & (raw.stamps[1:] == raw.stamps[:-1])
    return np.asarray(marked & twins.any())


def _are_repeats(times: Floats, raw: RawGaze) -> Mask:
    """Find the rows of a program that logged the newest sample more often than one came."""
    repeats, steps = np.zeros(len(times), bool), np.diff(times)
    twins = np.flatnonzero(steps == 0) + 1
    firsts = twins - 1
    if -_DISORDER_SECONDS < steps.min() < 0:  # or its last few samples again
        earliest = np.searchsorted(np.maximum.accumulate(times), times)
        twins = np.flatnonzero((earliest < np.arange(len(times))) & (times[earliest] == times))
        firsts = earliest[twins]
    gaze = np.hstack([np.stack([eye[firsts], eye[twins]], axis=-1) for eye in raw.eyes.values()])
    seen = np.isfinite(gaze).any(axis=(1, 2))
    same = (np.nan_to_num(gaze[..., 0]) == np.nan_to_num(gaze[..., 1])).all(axis=1)
    repeats[twins[same]] = seen.any() and same[seen].mean() > _NEARLY_ALL
    return repeats


def _check_restarts(times: Floats, restarts: Integers, rows: Integers, labelled: list[int]) -> None:
    """Time may start again with a new label, or from about where it started before."""
    starts = np.concatenate([[0], restarts[:-1]])
    lengths = times[restarts - 1] - times[starts]
    from_the_start = times[restarts] <= times[starts] + _RESTART_SHARE * lengths
    sound = from_the_start | np.isin(restarts, np.searchsorted(rows, labelled))
    sound &= np.median(restarts - starts) >= _SHORTEST_TRIAL_SAMPLES
    if not sound.all():
        raise InputError(
            f"time jumps back in row {rows[restarts[sound.argmin()]] + 1}; sort the rows by time, "
            "or split the file there"
        )
