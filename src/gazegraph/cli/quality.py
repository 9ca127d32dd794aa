"""``gazegraph quality``"""

import argparse
import json
import math
from typing import Any

import numpy as np

from gazegraph.analysis.quality import precision, target_errors
from gazegraph.arrays import Floats
from gazegraph.cli.gaze_options import add_gaze_options, gaze_options
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeRecording, UnknownGeometryError
from gazegraph.saccades.events import stream_events


def configure(parser: argparse.ArgumentParser) -> None:
    add_gaze_options(parser)
    parser.add_argument("--json", action="store_true", help="print a list of objects, for programs")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    options = gaze_options(arguments)
    reports = [measure(read_gaze_file(file, options)) for file in arguments.files]
    print(json.dumps(reports, indent=2) if arguments.json else "\n\n".join(map(_text, reports)))


def measure(recording: GazeRecording) -> dict[str, Any]:
    """Return the figures of one recording; one that cannot be known is None."""
    valid, rate = recording.valid, recording.rate_hz
    duration = float(np.diff(recording.times).clip(0).sum()) + 1 / rate
    report: dict[str, Any] = {
        "file": str(recording.path),
        "format": recording.format,
        "samples": len(valid),
        "duration_s": _rounded(duration),
        "rate_hz": _rounded(rate),
        "valid_share": _rounded(valid.mean()),
        # Unlike valid_share, this counts rows that are missing altogether.
        "data_loss": _rounded(1 - valid.sum() / max(np.rint(duration * rate), len(valid))),
    }
    try:
        degrees, raw_targets = recording.degrees, recording.raw_targets
    except UnknownGeometryError as error:
        unknown = dict.fromkeys(("precision_rms_deg", "precision_sd_deg", "accuracy_deg"))
        return report | unknown | {"note": str(error)}
    events = stream_events(recording.times, degrees)
    fixations = [(e.first, e.stop) for e in events if e.kind == "fixation"]
    targets = None if raw_targets is None else recording.to_degrees(raw_targets)

    def figures(gaze: Floats) -> dict[str, float | None]:
        rms, sd = precision(gaze, fixations, rate)
        errors = np.empty(0) if targets is None else target_errors(recording.times, gaze, targets)
        return {
            "valid_share": _rounded(np.isfinite(gaze[:, 0]).mean()),
            "precision_rms_deg": _rounded(rms),
            "precision_sd_deg": _rounded(sd),
            "accuracy_deg": _rounded(errors.mean()) if len(errors) else None,
            "targets": None if targets is None else len(errors),
        }

    report |= figures(degrees)
    if len(recording.eyes) > 1:
        report |= {eye: figures(recording.to_degrees(gaze)) for eye, gaze in recording.eyes.items()}
    return report


def _rounded(value: float) -> float | None:
    return round(float(value), 6) if math.isfinite(value) else None


def _text(report: dict[str, Any]) -> str:
    lines = [report["file"]]
    for name, value in list(report.items())[1:]:
        if value is not None and not isinstance(value, dict):
            eyes = [(eye, report[eye].get(name)) for eye in ("left", "right") if eye in report]
            each = ", ".join(f"{eye} {_short(own)}" for eye, own in eyes if own is not None)
            lines.append(f"  {name:18} {_short(value)}" + (f"  ({each})" if each else ""))
    return "\n".join(lines)


def _short(value: object) -> str:
    return str(round(value, 3) if isinstance(value, float) else value)
