"""``gazegraph corneal``: calibration and gaze from tables of eye images."""

import argparse
import math
from pathlib import Path

from gazegraph.corneal.close_ups import calibrate_close_ups, track_close_ups
from gazegraph.corneal.eye_table import FRAME_COLUMNS
from gazegraph.corneal.shape.cue import METHODS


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
    result = calibrate_close_ups(arguments.table, arguments.out, arguments.method)
    for name, error, kept in result.to_frame().iter_rows():
        verdict = f"{error:.2f} degrees{'' if kept else ', left out'}"
        print(f"{name}: {verdict if math.isfinite(error) else 'not usable'}")
    print(f"{arguments.out}: leave-one-out error {result.profile.error_deg:.2f} degrees")


def _track(arguments: argparse.Namespace) -> None:
    gaze = track_close_ups(arguments.table, arguments.profile, arguments.out, arguments.method)
    print(f"{arguments.out}: gaze in {gaze['valid'].sum()} of {len(gaze)} images")
