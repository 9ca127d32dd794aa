"""``gazegraph corneal``: calibration and gaze from tables of eye images."""

import argparse
from pathlib import Path

import numpy as np

from gazegraph.cli._eye_tables import FRAME_COLUMNS, EyeTable
from gazegraph.corneal.calibration import calibrate
from gazegraph.corneal.estimator import METHODS, Estimator
from gazegraph.corneal.profile import Profile
from gazegraph.errors import InputError
from gazegraph.files.storage import protect_inputs, read_yaml, write_yaml
from gazegraph.files.tables import write_table
from gazegraph.graph.point_calibrated import MAX_POINTS
from gazegraph.messages.base import Status

_TARGET, _REFLECTION = ("target_x", "target_y", "target_z"), ("reflection_u", "reflection_v")
_RESULTS = "gaze_x", "gaze_y", "gaze_z", *_REFLECTION, "error95_deg"
_ORIGIN = "cornea_x_mm", "cornea_y_mm", "cornea_z_mm"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    fit = actions.add_parser("calibrate", help="fit a person's profile to looks at known points")
    track = actions.add_parser("track", help="estimate one person's gaze in each image")
    columns = f"{', '.join(FRAME_COLUMNS)}, and"
    labels = "target_x/y/z (mm, camera frame) or reflection_u/v (px) or both"
    fit.add_argument("table", type=Path, metavar="CSV", help=f"{columns} {labels}")
    fit.add_argument("--out", type=Path, required=True, metavar="YAML", help="the profile")
    track.add_argument("table", type=Path, metavar="CSV", help=f"{columns} time_s for a video")
    track.add_argument("--profile", type=Path, metavar="YAML", help="from corneal calibrate")
    track.add_argument("--out", type=Path, required=True, metavar="CSV", help="a row for each row")
    for action, run in ((fit, _calibrate), (track, _track)):
        action.add_argument(
            "--method",
            choices=METHODS,
            default="default",
            help="paper: Chong et al.'s, as published",
        )
        action.set_defaults(run=run)


def _calibrate(arguments: argparse.Namespace) -> None:
    frames = EyeTable(arguments.table, _TARGET, _REFLECTION)
    protect_inputs(arguments.out, [arguments.table, *frames.paths])
    if len(frames.paths) > MAX_POINTS:
        raise InputError(f"{arguments.table} has over {MAX_POINTS} rows; keep one for each look")
    targets, reflections = frames.optional(*_TARGET) / 1000, frames.optional(*_REFLECTION)
    for row in np.flatnonzero(np.isnan(targets[:, 0]) & np.isnan(reflections[:, 0])):
        raise InputError(f"{arguments.table}, row {row + 1} has neither a target nor a reflection")
    _, observations = frames.observe(arguments.method)
    looks = [
        [eye.labelled(target, reflection)] if eye else []
        for eye, target, reflection in zip(observations, targets, reflections, strict=True)
    ]
    result = calibrate(looks, arguments.method)
    write_yaml(arguments.out, result.profile.to_document())
    for name, error, kept in zip(frames.names, np.degrees(result.errors), result.kept, strict=True):
        verdict = f"{error:.2f} degrees{'' if kept else ', left out'}"
        print(f"{name}: {verdict if np.isfinite(error) else 'not usable'}")
    print(f"{arguments.out}: leave-one-out error {result.profile.error_deg:.2f} degrees")


def _track(arguments: argparse.Namespace) -> None:
    frames, source = EyeTable(arguments.table), arguments.profile
    protect_inputs(arguments.out, [arguments.table, source, *frames.paths])
    profile = Profile.from_document(read_yaml(source), source) if source else None
    statuses, observations = frames.observe(arguments.method)
    estimator = Estimator(profile, arguments.method)
    estimator.study([eye for eye in observations if eye], in_video=frames.stamps is not None)
    results = np.full((len(observations), len(_RESULTS + _ORIGIN)), np.nan)
    for stamp, rows in frames.moments():
        seen = {row: found for row in rows if (found := observations[row])}
        for row, eye in zip(seen, estimator.estimate(list(seen.values()), stamp), strict=True):
            if eye:
                error = np.degrees(eye.error95)
                results[row] = *eye.direction, *eye.reflection, error, *(1000 * eye.origin)
            else:
                statuses[row] = Status.LOST
    valid = np.isfinite(results[:, 0])
    columns = dict(zip(_RESULTS + _ORIGIN, results.T, strict=True))
    reasons = [status.name.lower() for status in statuses]
    write_table(arguments.out, {"file": frames.names, "valid": valid, **columns, "status": reasons})
    print(f"{arguments.out}: gaze in {valid.sum()} of {len(valid)} images")
