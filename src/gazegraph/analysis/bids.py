"""A study as a BIDS 1.11 data set of eye tracking."""

import gzip
import json
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gazegraph import __version__
from gazegraph.analysis.inputs import RESULT_MARK, is_result_folder
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.spans import condition_names, edges
from gazegraph.arrays import Floats
from gazegraph.errors import InputError
from gazegraph.files.storage import atomic_write, write_text
from gazegraph.files.tables import as_cells
from gazegraph.messages.base import SECOND

DESCRIPTION = "dataset_description.json"
_OURS = re.compile(
    rf"{DESCRIPTION}|README|participants\.(tsv|json)|sub-\w+_task-\w+(_run-\d+)?_"
    r"(events\.(tsv|json)|recording-eye[12]_physio(events)?\.(tsv\.gz|json))"
)
_PUPILS = {
    "mm": ("diameter", "mm"),
    "px": ("diameter", "pixel"),
    "area": ("area", "a.u."),
    "arbitrary": ("diameter or area, as the tracker gives it", "a.u."),
}
_README = """\
# Eye tracking during the task {task}

Written by gazegraph {version}. Each recording has its gaze (`physio`), the eye movements that
gazegraph found in it and the experiment's messages (`physioevents`), and its trials (`events`).
`participants.tsv` gives the name that each participant had in the source files.
"""


def label(name: str) -> str:
    """Return the letters and digits of a name, which is all that BIDS allows.

    >>> label("sub-Zoë_01")
    'Zoe01'
    """
    return re.sub(r"^sub-|[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", name))


def check_replaceable(root: Path, task: str) -> None:
    """Refuse a folder that holds anything but a data set written here."""
    if label(task) != task or not task:
        raise InputError(f"a BIDS task is named by letters and digits only, unlike {task!r}")
    files = [path for path in root.rglob("*") if path.is_file() and path.name[0] != "."]
    for path in files:
        if not is_result_folder(root) or not _OURS.fullmatch(path.name):
            raise InputError(f"{path} is not of an earlier export; give BIDS a folder of its own")


def write_recording(recording: Recording, folder: Path, task: str) -> None:
    """Write one recording's files under the endings of their names; see `assemble`."""
    gaze, screen = recording.gaze, recording.screen
    in_pixels = bool(recording.on_screen and screen and screen.width_px)
    if not in_pixels and recording.missing_geometry:
        raise InputError(f"BIDS needs the screen's size: {recording.missing_geometry}")
    chosen = {gaze.options.eye: gaze.gaze} if gaze.options.eye != "both" else gaze.eyes
    for number, (eye, values) in enumerate(chosen.items(), 1):
        places = (
            screen.to_pixels(gaze.to_points(values))
            if screen and in_pixels
            else gaze.to_degrees(values)
        )
        pupil = gaze.pupil if eye == "both" else gaze.pupils.get(eye)
        stem = folder / f"recording-eye{number}_physio"
        _write_samples(stem, recording, eye, places, pupil, in_pixels, task)
    _write_eye_events(folder / "recording-eye1_physioevents", recording, task)
    _write_trials(folder / "events", recording, task, in_pixels)


def assemble(root: Path, task: str, recordings: Sequence[tuple[str, Path]]) -> None:
    """Replace the data set by each participant's folders that `write_recording` filled."""
    labels: dict[str, str] = {}
    for name in dict.fromkeys(name for name, _ in recordings):
        # P-01 and P01 may be two people.
        labels[name] = label(name) or "x"
        while labels[name].lower() in (
            own.lower() for other, own in labels.items() if other != name
        ):
            labels[name] += "x"
    root.mkdir(parents=True, exist_ok=True)
    (root / RESULT_MARK).touch()
    for old in root.glob("sub-*"):
        shutil.rmtree(old)
    counts, runs = Counter(name for name, _ in recordings), Counter[str]()
    for name, folder in recordings:
        runs[name] += 1
        subject = f"sub-{labels[name]}"
        stem = f"{subject}_task-{task}" + f"_run-{runs[name]}" * (counts[name] > 1)
        (root / subject / "beh").mkdir(parents=True, exist_ok=True)
        for file in folder.iterdir():
            shutil.move(file, root / subject / "beh" / f"{stem}_{file.name}")
    people = {"participant_id": [f"sub-{own}" for own in labels.values()], "name": list(labels)}
    _write(
        root / "participants", pl.DataFrame(people), {"name": {"Description": "As in the source"}}
    )
    maker = {"Name": "gazegraph", "Version": __version__}
    about = {"Name": task, "BIDSVersion": "1.11.0", "DatasetType": "raw", "GeneratedBy": [maker]}
    write_text(root / DESCRIPTION, json.dumps(about, indent=2))
    write_text(root / "README", _README.format(task=task, version=__version__))


def _write_samples(
    stem: Path,
    recording: Recording,
    eye: str,
    places: Floats,
    pupil: Floats | None,
    in_pixels: bool,
    task: str,
) -> None:
    unit, origin = ("pixel", "the screen's top left") if in_pixels else ("deg", "straight ahead")
    columns = {
        "timestamp": _since_start(recording, recording.stamps),
        "x_coordinate": places[:, 0],
        "y_coordinate": places[:, 1],
    }
    sidecar = {
        "TaskName": task,
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean" if eye == "both" else eye,
        "SampleCoordinateSystem": "gaze-on-screen" if in_pixels else "custom",
        "SamplingFrequency": round(SECOND / recording.timeline.period, 3),
        "StartTime": 0,
        "timestamp": {"Description": "Time since the first sample", "Units": "s"},
        "x_coordinate": {"Description": f"To the person's right of {origin}", "Units": unit},
        "y_coordinate": {"Description": f"Down from {origin}", "Units": unit},
    }
    if pupil is not None:
        columns["pupil_size"], (measure, pupil_unit) = pupil, _PUPILS[recording.gaze.pupil_unit]
        sidecar["pupil_size"] = {"Description": f"The pupil's {measure}", "Units": pupil_unit}
    _write(stem, pl.DataFrame(columns), sidecar, packed=True)


def _write_eye_events(stem: Path, recording: Recording, task: str) -> None:
    runs, markers = recording.event_runs(), recording.markers
    stamps = np.array([marker.header.stamp for marker in markers], np.int64)
    table = pl.DataFrame(
        {
            "onset": _since_start(recording, np.append(runs.starts, stamps)),
            "duration": np.append(runs.ends - runs.starts, 0 * stamps) / SECOND,
            "trial_type": [event.kind for event in recording.events] + [""] * len(markers),
            "message": [""] * len(runs) + [marker.label for marker in markers],
        }
    )
    about = "Eye movements that gazegraph found, and the experiment's messages"
    if len(table):
        sidecar = {"TaskName": task, "Description": about, "OnsetSource": "timestamp"}
        _write(stem, table.sort("onset", maintain_order=True), sidecar, packed=True)


def _write_trials(stem: Path, recording: Recording, task: str, in_pixels: bool) -> None:
    trials, screen = recording.trials or [recording.whole], recording.screen
    columns: dict[str, Any] = {
        "onset": _since_start(recording, edges(trials)[:, 0]),
        "duration": [trial.seconds for trial in trials],
        "trial_type": [trial.label for trial in trials],
        "stimulus": [trial.stimulus for trial in trials],
    }
    sidecar: dict[str, Any] = {"TaskName": task, "stimulus": {"Description": "What was shown"}}
    for name in condition_names(trials):
        # BIDS gives these names a meaning and a type of its own.
        reserved = name in (*columns, "response_time", "HED", "stim_file", "channel")
        key = "trial_" * reserved + " ".join(name.split())
        columns[key] = [trial.conditions.get(name, "") for trial in trials]
        sidecar[key] = {"Description": "A condition of the trial"}
    if screen and in_pixels:
        sidecar["StimulusPresentation"] = {
            "ScreenDistance": round(screen.distance, 6),
            "ScreenOrigin": ["top", "left"],
            "ScreenResolution": [screen.width_px, screen.height_px],
            "ScreenSize": screen.size.round(6).tolist(),
        }
    _write(stem, pl.DataFrame(columns).sort("onset", maintain_order=True), sidecar)


def _since_start(recording: Recording, stamps: Any) -> Floats:
    return np.asarray((stamps - recording.whole.start) / SECOND)


def _write(
    stem: Path, table: pl.DataFrame, sidecar: Mapping[str, Any], packed: bool = False
) -> None:
    """A packed table has its header in its sidecar."""
    cells = as_cells(table).with_columns(pl.col(pl.String).str.replace_all(r"\s", " "))
    text = cells.write_csv(
        separator="\t",
        include_header=not packed,
        null_value="n/a",
        float_precision=6,
        quote_style="never",
    ).encode()
    with atomic_write(stem.with_suffix(".tsv.gz" if packed else ".tsv")) as partial:
        partial.write_bytes(gzip.compress(text, 1, mtime=0) if packed else text)
    header = {"Columns": table.columns} if packed else {}
    write_text(stem.with_suffix(".json"), json.dumps({**sidecar, **header}, indent=2))
