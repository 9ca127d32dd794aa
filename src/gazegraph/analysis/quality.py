"""Rate, loss, precision and accuracy of each recording, and of each eye."""

import math
from typing import Any

import numpy as np
import polars as pl

from gazegraph.analysis.accuracy import file_targets, settled
from gazegraph.analysis.options import StudyOptions
from gazegraph.analysis.precision import precision
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.results import Results
from gazegraph.analysis.study import Paths, Study
from gazegraph.analysis.timeline import medians
from gazegraph.arrays import Floats, angle_between
from gazegraph.geometry.screen import directions

Figures = dict[str, Any]
EYES = "left", "right"
_DECIMALS = 6


def quality(paths: Paths, **options: Any) -> pl.DataFrame:
    """Return a row for each recording: rate, loss, precision and accuracy, also for each eye.

    The measures are those of Niehorster et al. (2026), "The fundamentals of eye tracking, Part 7:
    Determining data quality". `paths` are gaze files, bags, results of `track`, and folders of
    them. The `options` are the fields of `GazeOptions`, such as `screen_px`, `screen_mm` and
    `distance_mm`. Columns name their units, and what cannot be known is null. Raises `InputError`
    if an option or a file cannot be used.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rows = [f"{n / 100},{'' if n < 10 else 1},0\\n" for n in range(100)]
    ...     _ = pathlib.Path(folder, "P1.csv").write_text("t_s,x_deg,y_deg\\n" + "".join(rows))
    ...     quality(folder).select("participant", "rate_hz", "data_loss").rows()
    [('P1', 100.0, 0.1)]
    """
    reports, study = measure(paths, **options)
    study.log.raise_first_failure()
    return quality_table(reports)


def measure(paths: Paths, **options: Any) -> tuple[list[Figures], Study]:
    """Return each recording's figures, with None for the unknown, and the study with its log."""
    study = Study(paths, StudyOptions.of({"prefer_raw": True, **options}))
    reports = list(study.each(_measure))
    study.log.tell()
    return reports, study


def quality_table(reports: list[Figures]) -> pl.DataFrame:
    """Give each eye's figures columns such as ``left_accuracy_deg``."""
    rows = [
        {name: value for name, value in report.items() if name not in EYES}
        | {f"{eye}_{name}": own for eye in EYES for name, own in report.get(eye, {}).items()}
        for report in reports
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def _measure(results: Results, _: object) -> Figures:
    recording = results.recording
    gaze, valid = recording.gaze, recording.valid
    rate = gaze.rate_hz
    duration = float(np.diff(gaze.times).clip(0).sum()) + 1 / rate
    report: Figures = {
        "file": str(gaze.path),
        "participant": results.participant,
        "format": gaze.format,
        "samples": len(valid),
        "duration_s": _rounded(duration),
        "rate_hz": _rounded(rate),
        "valid_share": _rounded(valid.mean()),
        # Unlike valid_share, this counts rows that are missing altogether.
        "data_loss": _rounded(1 - valid.sum() / max(np.rint(duration * rate), len(valid))),
    }
    if recording.missing_geometry:
        unknown = dict.fromkeys(("precision_rms_deg", "precision_sd_deg", "accuracy_deg"))
        return report | unknown | {"note": recording.missing_geometry}
    report |= _figures(recording, recording.degrees)
    if len(gaze.eyes) > 1:
        report |= {eye: _figures(recording, gaze.to_degrees(own)) for eye, own in gaze.eyes.items()}
    return report


def _figures(recording: Recording, degrees: Floats) -> Figures:
    """Accuracy is the mean angle between each showing of a target and the median gaze on it."""
    whole = np.array([[0, len(degrees)]])
    rms, sd = precision(recording, degrees, whole)
    stamps, targets = file_targets(recording)
    windows = recording.timeline.rows(settled(stamps))
    seen = np.column_stack([medians(axis, windows) for axis in degrees.T])
    errors = np.degrees(angle_between(directions(seen), directions(targets)))
    errors = errors[np.isfinite(errors)]
    return {
        "valid_share": _rounded(np.isfinite(degrees[:, 0]).mean()),
        "precision_rms_deg": _rounded(rms[0]),
        "precision_sd_deg": _rounded(sd[0]),
        "accuracy_deg": _rounded(errors.mean()) if len(errors) else None,
        "targets": None if recording.gaze.raw_targets is None else len(errors),
    }


def _rounded(value: float) -> float | None:
    return round(float(value), _DECIMALS) if math.isfinite(value) else None
