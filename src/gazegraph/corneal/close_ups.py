"""Calibration and gaze from tables of close-ups of one person's eyes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from gazegraph.corneal.anatomy import MILLIMETRE
from gazegraph.corneal.calibration import MOST_LOOKS, Calibrated, Fixation, calibrate
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.eye_table import EyeTable
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.profile import Profile, read_profile
from gazegraph.corneal.shape.cue import METHODS
from gazegraph.errors import InputError
from gazegraph.files.storage import protect_inputs, write_yaml
from gazegraph.files.tables import write_table
from gazegraph.messages.base import Header, Status
from gazegraph.messages.people import NOBODY

_TARGET, _REFLECTION = ("target_x", "target_y", "target_z"), ("reflection_u", "reflection_v")
_RESULTS = "gaze_x", "gaze_y", "gaze_z", *_REFLECTION, "error95_deg"
_ORIGIN = "cornea_x_mm", "cornea_y_mm", "cornea_z_mm"


@dataclass(frozen=True, eq=False)
class CloseUpCalibration(Calibrated):
    """A profile, and how each picture's look fitted."""

    files: Sequence[str]

    def to_frame(self) -> pl.DataFrame:
        """Return `file`, `error_deg` (leave-one-out; NaN if not usable) and `kept`."""
        errors = np.degrees(self.errors)
        return pl.DataFrame({"file": self.files, "error_deg": errors, "kept": self.kept})


def calibrate_close_ups(
    table: str | Path, out: str | Path | None = None, method: str = "default"
) -> CloseUpCalibration:
    """Fit a person's profile to 1 to 200 close-ups of looks at known points.

    The table has the columns of `track_close_ups`, and ``target_x/y/z`` (mm, camera frame) or
    ``reflection_u/v`` (px) or both. `out` names a YAML file for the profile. Raises `InputError`
    for a bad table, and for looks that contradict each other. The model extends that of
    Chong et al., *Noninvasive Corneal Image-Based Gaze Measurement System*.

    >>> import gazegraph
    >>> table = gazegraph.example_file("eyes.csv")
    >>> calibrate_close_ups(table).to_frame()["kept"].to_list()
    [True]
    """
    frames = _read(table, out, method, _TARGET, _REFLECTION)
    if len(frames.paths) > MOST_LOOKS:
        raise InputError(f"{table} has over {MOST_LOOKS} rows; keep one for each look")
    targets, reflections = frames.optional(*_TARGET) * MILLIMETRE, frames.optional(*_REFLECTION)
    for row in np.flatnonzero(np.isnan(targets[:, 0]) & np.isnan(reflections[:, 0])):
        raise InputError(f"{table}, row {row + 1} has neither a target nor a reflection")
    looks = [
        Fixation(Glimpse(Header(), NOBODY, None, [eye]), target, reflection, eye.view.side)
        for eye, target, reflection in zip(frames.limbi(method), targets, reflections, strict=True)
    ]
    result = calibrate(looks, method)
    if out:
        write_yaml(Path(out), result.profile.to_document())
    return CloseUpCalibration(result.profile, result.errors, result.kept, frames.names)


def track_close_ups(
    table: str | Path,
    profile: Profile | str | Path | None = None,
    out: str | Path | None = None,
    method: str = "default",
) -> pl.DataFrame:
    """Estimate one person's gaze from the limbus's shape in close-ups of their eyes.

    After Chong et al., *Noninvasive Corneal Image-Based Gaze Measurement System*; `method`
    "paper" is theirs as published. The table has ``file``, ``eye`` (left or right), ``fx, fy, cx,
    cy`` (px) and ``depth_mm``; with ``time_s`` its rows are a video. The result, also written to
    `out`, has a row for each: ``gaze_x/y/z`` (a unit vector in the camera's frame),
    ``reflection_u/v`` (px), ``error95_deg``, ``cornea_x/y/z_mm``, ``valid`` and ``status``.
    Raises `InputError` for a bad table, picture or profile.

    >>> import gazegraph
    >>> table = gazegraph.example_file("eyes.csv")
    >>> gaze = track_close_ups(table, calibrate_close_ups(table).profile)
    >>> gaze["status"].to_list(), bool(gaze["gaze_y"][0] < 0)
    (['valid'], True)
    """
    frames = _read(table, out, method)
    if isinstance(profile, str | Path):
        if out:
            protect_inputs(Path(out), [Path(profile)])
        profile = read_profile(profile)
    glimpses, estimator = list(frames.glimpses(method)), Estimator(method=method)
    estimator.adopt(NOBODY, profile)
    estimator.study(glimpses)
    gazes = [estimator.estimate(glimpse).gaze for glimpse in glimpses]
    eyes = [(eye, np.nan if eye.status else gaze.error95) for gaze in gazes for eye in gaze.eyes]
    rows = [
        (*eye.direction, eye.reflection_u, eye.reflection_v, np.degrees(error95), *origin)
        for eye, error95 in eyes
        for origin in [np.divide(eye.origin, MILLIMETRE)]
    ]
    columns = {
        "file": frames.names,
        "valid": np.array([eye.status == Status.VALID for eye, _ in eyes]),
        **dict(zip(_RESULTS + _ORIGIN, np.transpose(rows), strict=True)),
        "status": [eye.status.name.lower() for eye, _ in eyes],
    }
    if out:
        write_table(Path(out), columns)
    return pl.DataFrame(columns)


def _read(
    table: str | Path, out: str | Path | None, method: str, *labels: Sequence[str]
) -> EyeTable:
    if method not in METHODS:
        raise InputError(f"the method must be {' or '.join(METHODS)}, not {method!r}")
    frames = EyeTable(Path(table), *labels)
    if out:
        protect_inputs(Path(out), [Path(table), *frames.paths])
    return frames
