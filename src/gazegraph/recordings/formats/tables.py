"""Read the samples of a Tobii export, an SDK dump or a plain table, a part at a time."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.files.tables import Header, Table, read_header, read_parts
from gazegraph.recordings.formats.columns import GazeColumns
from gazegraph.recordings.formats.layouts import LAYOUTS, squeeze
from gazegraph.recordings.gaze_samples import GazeOptions, GazeRecording, Unit
from gazegraph.recordings.gaze_times import RATES_HZ, TIME_UNITS, unround, usual_step

MAX_SAMPLES = 50_000_000
_RESOLUTION = "recordingresolutionwidth", "recordingresolutionheight", "recordingresolution"
_STUDIO_MEDIA = "mediawidth", "mediaheight", "stimuliname"
_NOTES = {*_RESOLUTION, *_STUDIO_MEDIA, "recordingname"}
_DISORDER_SECONDS = 0.1


def _header(path: Path) -> Header:
    choices = [
        layout.spell(layout.gaze, eye)
        for layout in LAYOUTS
        if not layout.telltale
        for eye in layout.eyes
    ]
    return read_header(path, choices, squeeze)


def read_gaze_table(path: Path, options: GazeOptions) -> GazeRecording:
    header = _header(path)
    tried = (GazeColumns(header, layout, options.with_origins) for layout in LAYOUTS)
    columns = next(found for found in tried if found.gaze)
    pieces: dict[str, list[Floats]] = defaultdict(list)
    names: set[str] = set()
    size_px = None
    for part in read_parts(header, columns.needed() | _NOTES):
        for name, values in columns.samples(part).items():
            pieces[name].append(values)
        size_px = size_px or _resolution(part)
        if "recordingname" in part:
            names |= set(part.text("recordingname").unique()) - {""}
        if len(names) > 1:
            raise InputError(f"{path} holds several recordings; export one file for each")
        if sum(map(len, pieces["time"])) > MAX_SAMPLES:
            raise InputError(f"{path} has more than {MAX_SAMPLES} samples; split it")
    arrays = {name: np.concatenate(pieces.pop(name)) for name in list(pieces)}
    if len(arrays["time"]) < 2:
        raise InputError(f"{path} has fewer than two samples")

    eyes = {eye: arrays[eye] for eye in columns.gaze}
    unit = _unit(path, columns, options, next(iter(eyes.values())))
    for eye, gaze in eyes.items():
        gaze[_are_sentinels(gaze, unit, flagged=eye in columns.validity)] = np.nan
    times, late = _seconds(path, arrays["time"], columns.time_unit, options)
    for gaze in eyes.values():
        gaze[late] = np.nan
    distances = arrays.get("distance", np.empty(0))
    stated = GazeOptions(size_px, None, float(np.median(distances)) if len(distances) else None)
    pupils = {eye: arrays[f"{eye} pupil"] for eye in columns.pupil}
    extras = arrays.get("target"), pupils, arrays.get("origin")
    name, rows = columns.layout.format, arrays["row"].astype(int)
    return GazeRecording(path, name, times, unit, eyes, options, stated, *extras, rows=rows)


def original_table(path: Path) -> pl.DataFrame:
    header = _header(path)
    cells = pl.concat(part.cells for part in read_parts(header, header.keys))
    return cells.rename(lambda index: header.names[int(index)])


def _resolution(part: Table) -> list[float] | None:
    """Return the screen's pixels, if the export states them."""
    sizes = np.empty((0, 2))
    if all(key in part for key in _RESOLUTION[:2]):
        sizes = part.numbers(*_RESOLUTION[:2])
    elif _RESOLUTION[2] in part:
        found = re.search(r"(\d+) ?x ?(\d+)", str(part.text(_RESOLUTION[2]).max()))
        sizes = np.array([found.groups()], float) if found else sizes
    elif all(key in part for key in _STUDIO_MEDIA):  # without a stimulus, the medium is the screen
        blank = (part.text("stimuliname").str.to_lowercase() == "no media").to_numpy()
        sizes = part.numbers(*_STUDIO_MEDIA[:2])[blank]
    return next(iter(sizes[(sizes >= 100).all(axis=1)][:1].tolist()), None)


def _unit(path: Path, columns: GazeColumns, options: GazeOptions, gaze: Floats) -> Unit:
    """Settle where a plain table's pixels count from, or refuse to guess."""
    layout = columns.layout
    if layout.format != "plain" or layout.unit != "px":
        return layout.unit
    some = gaze[:: 1 + len(gaze) // 50_000]
    some = some[np.isfinite(some[:, 0]) & ~_are_sentinels(some, "px", flagged=False)]
    if len(some) and not layout.gaze.endswith("px") and np.quantile(np.abs(some), 0.95) < 50:
        raise InputError(
            f"{path} does not seem to hold pixels; name its columns x_px and y_px, x_deg and "
            "y_deg, or screen_x and screen_y (0 to 1)"
        )
    origin = options.origin or ("centre" if "tarx" in columns.target else None)
    if origin is None and len(some) and (some < 0).mean(axis=0).min() > 0.25:
        raise InputError(
            f"{path} has many negative pixels; say where they count from with --origin centre "
            "or --origin top-left"
        )
    return "centred px" if origin == "centre" else "px"


def _are_sentinels(gaze: Floats, unit: Unit, flagged: bool) -> Mask:
    """Find the numbers that trackers write for lost gaze."""
    x, y = gaze.T
    lost = np.maximum(np.abs(x), np.abs(y)) >= {"screen": 9, "deg": 99}.get(unit, 9999)
    lost |= (x == y) & ((x == -999) | (x == -99.9))
    if unit not in ("deg", "centred px"):
        lost |= (x == y) & ((x == -1) | ((x == 0) & (not flagged)))
        lost |= (np.maximum(x, y) <= -480) & (x == np.rint(x))  # Studio: minus the resolution
    return np.asarray(lost)


def _seconds(
    path: Path, stamps: Floats, unit: str | None, options: GazeOptions
) -> tuple[Floats, Mask]:
    """Return times that never decrease, and the samples that came out of order."""
    unstamped = ~np.isfinite(stamps)
    if unstamped.all():
        if not options.rate_hz:
            raise InputError(f"{path} has no timestamps, such as a column t_s; give --rate HZ")
        stamps, unit = np.arange(len(stamps)) / options.rate_hz, "s"
    elif unstamped.any():
        raise InputError(f"{path}: sample {unstamped.argmax() + 1} has gaze but no timestamp")
    step = usual_step(stamps)
    units = [name for name in (unit, options.time_unit) if name] or list(TIME_UNITS)
    fitting = [name for name in units if RATES_HZ[0] <= TIME_UNITS[name] / step <= RATES_HZ[1]]
    if not fitting:
        raise InputError(
            f"{path}: timestamps that advance by {step:g} {' or '.join(units)} give no rate from "
            f"{RATES_HZ[0]:g} to {RATES_HZ[1]:g} Hz; check their order, or give --time-unit"
        )
    times = stamps / TIME_UNITS[fitting[0]]
    latest = np.maximum.accumulate(times)
    if (back := latest - times > _DISORDER_SECONDS).any():
        raise InputError(
            f"{path}: time jumps back at sample {back.argmax() + 1}; sort the rows by time, or "
            "split the file there"
        )
    return unround(latest), latest > times
