"""Eye tracking in the Brain Imaging Data Structure: one table for each eye, with JSON beside it."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gazegraph.errors import InputError
from gazegraph.files.headers import Header
from gazegraph.files.storage import MAX_YAML_BYTES, read_text, refusing_damage
from gazegraph.files.tables import read_parts, read_table
from gazegraph.recordings.formats.columns import GazeColumns
from gazegraph.recordings.formats.layout import ONE_GAZE, Layout, squeeze
from gazegraph.recordings.formats.raw import Axes, Facts, RawGaze, RawNote
from gazegraph.recordings.formats.tables import as_written, read_samples
from gazegraph.recordings.gaze_notes import FileTrial
from gazegraph.recordings.gaze_samples import GazeOptions, UnknownFormatError
from gazegraph.recordings.gaze_times import TIME_UNITS

_ENDING = re.compile(r"_recording-([^_]+)_physio\.tsv(\.gz)?$")
_LAYOUT = Layout(
    "bids",
    "{axis}_coordinate",
    Axes(None),
    ["timestamp"],
    ONE_GAZE,
    pupil={"pupil_size": "arbitrary"},
)
_UNITS = {
    "pixel": "px",
    "pixels": "px",
    "px": "px",
    "deg": "deg",
    "degree": "deg",
    "degrees": "deg",
    "mm": "mm",
    "cm": "cm",
}
_MM_PER_METRE = 1000
_STIMULUS_COLUMNS = "stimulus", "stim_file"


def is_bids(path: Path) -> bool:
    return bool(_ENDING.search(path.name))


def eye_files(path: Path) -> list[Path]:
    """Return the tables of all the eyes of the recording that `path` is of, in order."""
    names = [
        path.with_name(_ENDING.sub(rf"_recording-eye{n}_physio.tsv\2", path.name)) for n in "123"
    ]
    found = [name for name in names if name.exists()] if path in names else [path]
    tracked = [name for name in found if _sidecar(name).get("PhysioType") == "eyetrack"]
    if not tracked:
        raise UnknownFormatError(f'{path} needs a JSON file that says "PhysioType": "eyetrack"')
    return tracked


def read(path: Path, options: GazeOptions) -> RawGaze:
    with refusing_damage(f"the JSON file of {path}"):
        by_eye = dict(_read_eye(file, options) for file in eye_files(path))
    eyes = {eye: raw for eye, raw in by_eye.items() if eye != "both"} or by_eye
    first = next(iter(eyes.values()))
    if not all(np.array_equal(raw.stamps, first.stamps) for raw in eyes.values()):
        raise InputError(f"{path}: the eyes' tables have different timestamps; move one away")
    first.pupils = {eye: raw.pupils["both"] for eye, raw in eyes.items() if raw.pupils}
    first.eyes = {eye: raw.eyes["both"] for eye, raw in eyes.items()}
    return first


def original(path: Path, options: GazeOptions) -> pl.DataFrame:
    return as_written(_header(path))


def _read_eye(path: Path, options: GazeOptions) -> tuple[str, RawGaze]:
    about, header = _sidecar(path), _header(path)
    columns = GazeColumns(header, _LAYOUT, with_origins=False)
    if not columns.gaze:
        raise InputError(f"{path} has no columns x_coordinate and y_coordinate")
    raw = read_samples(read_parts(header, columns.needed()), columns)
    time, place, pupil = (
        about.get(name, {}).get("Units") for name in ("timestamp", "x_coordinate", "pupil_size")
    )
    events = path.with_name(_ENDING.sub("_events.tsv", path.name))
    screen = _sidecar(events).get("StimulusPresentation", {})
    size, distance = (_in_mm(screen.get(name)) for name in ("ScreenSize", "ScreenDistance"))
    corner = "-".join(screen.get("ScreenOrigin", ()))
    raw.axes = Axes(_UNITS.get(place), {"center-center": "centre", "": None}.get(corner, corner))
    if raw.axes.origin not in (None, "centre", "top-left", "bottom-left"):
        raise InputError(f"{events}: gaze that counts from the {corner} cannot be read")
    resolution = screen.get("ScreenResolution")
    raw.facts = Facts(
        resolution if isinstance(resolution, list) else None,
        size,
        distance[-1] if distance else None,
        pupil_unit="mm" if pupil == "mm" else "arbitrary",
        participant=next(iter(re.findall(r"^sub-([^_]+)", path.name)), ""),
        validation_deg=about.get("AverageCalibrationError"),
    )
    raw.time_unit, raw.flagged = time if time in TIME_UNITS else None, True
    raw.notes = _notes(path.with_name(path.name.replace("_physio.", "_physioevents.")))
    raw.trials = _trials(events, float(about.get("StartTime", 0))) if events.exists() else []
    eye = about.get("RecordedEye")
    return eye if eye in ("left", "right") else "both", raw


def _in_mm(metres: Any) -> list[float] | None:
    """BIDS allows a number, a list or "n/a"."""
    if isinstance(metres, str | None):
        return None
    return [_MM_PER_METRE * float(each) for each in np.atleast_1d(metres)]


def _header(path: Path) -> Header:
    with refusing_damage(f"the JSON file of {path}"):
        names = [str(name) for name in _sidecar(path)["Columns"]]
    return Header(path, [squeeze(name) for name in names], names, "\t", line=-1)


def _sidecar(path: Path) -> dict[str, Any]:
    """Merge the JSON files that apply, from the data set's root down to the table's own."""
    parts = path.name.partition(".")[0].split("_")
    folders = [path.absolute().parent]
    while folders[-1].name.startswith(("sub-", "ses-")) or folders[-1].parent.name.startswith(
        ("sub-", "ses-")
    ):
        folders.append(folders[-1].parent)
    merged: dict[str, Any] = {}
    for folder in reversed(folders):
        for file in sorted(folder.glob(f"*{parts[-1]}.json"), key=lambda each: len(each.name)):
            if set(file.stem.split("_")) <= set(parts):
                with refusing_damage(file):
                    merged |= json.loads(read_text(file, MAX_YAML_BYTES))
    return merged


def _notes(path: Path) -> list[RawNote]:
    if not path.exists() or "message" not in (header := _header(path)).keys:
        return []
    return [
        RawNote(0, onset, text)
        for part in read_parts(header, ("onset", "message"))
        for onset, text in zip(part.numbers("onset")[:, 0], part.strings("message"), strict=True)
        if text not in ("", "n/a")
    ]


def _trials(path: Path, start_time: float) -> list[FileTrial]:
    """Return the events that last, in seconds from the first sample."""
    table = read_table(path, ("onset", "duration"))
    names = dict(zip(table.header.keys, table.header.names, strict=True))
    texts = {key: table.strings(key) for key in table.columns if key not in ("onset", "duration")}
    trials = []
    for row, (onset, duration) in enumerate(table.numbers("onset", "duration").tolist()):
        cells = {
            key: column[row] for key, column in texts.items() if column[row] not in ("", "n/a")
        }
        stimuli = [cells.pop(key) for key in _STIMULUS_COLUMNS if key in cells]
        name, start = cells.pop("trial_type", ""), onset - start_time
        conditions = {names[key]: text for key, text in cells.items()}
        if duration > 0 and np.isfinite(onset):
            trials.append(
                FileTrial(name, start, start + duration, next(iter(stimuli), ""), conditions)
            )
    return sorted(trials, key=lambda trial: trial.start)
