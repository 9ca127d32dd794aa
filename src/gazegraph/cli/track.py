"""``gazegraph track``: everyone's gaze in videos, pictures and frames tables."""

import argparse
from pathlib import Path

from gazegraph.analysis.tracking.settings import TrackSettings
from gazegraph.cli._workers import add_worker_options, print_outcomes, workers
from gazegraph.devices.camera_calibration import read_calibration
from gazegraph.errors import InputError
from gazegraph.faces.head import AGES
from gazegraph.faces.reader import METHODS
from gazegraph.files import models
from gazegraph.files.folders import find_files
from gazegraph.files.pictures import is_picture
from gazegraph.files.spread import spread, table_jobs
from gazegraph.files.video import is_video
from gazegraph.views.tracked_video import TrackFile

_BYTES_WORTH_A_PROCESS = 2**20


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="videos, pictures, folders of them, or frames tables",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="gets <stem>.csv for each file")
    add(
        "--video",
        action="store_true",
        help="also draw the gaze on each, as <stem>.gaze.mp4 or .jpg",
    )
    add(
        "--age",
        choices=AGES,
        default="adult",
        help="the subject's; a child is preferred to an adult beside them",
    )
    add(
        "--method",
        choices=METHODS,
        default="auto",
        help="auto is the network if its model is here, else landmarks",
    )
    add("--targets", type=Path, metavar="YAML", help="things to look at, in the camera's frame")
    add(
        "--profile",
        type=Path,
        metavar="YAML",
        help="the subject's calibration; for several files, a folder of <stem>.yaml",
    )
    add("--room", type=Path, metavar="YAML", help="the room's lights, as saved for this camera")
    add(
        "--save",
        action="store_true",
        help="also write what was learnt, as <stem>.room.yaml and <stem>.profile-<person>.yaml",
    )
    add(
        "--screen",
        type=Path,
        metavar="YAML",
        help="a screen in the camera's frame, for targets on it",
    )
    lens = parser.add_mutually_exclusive_group().add_argument
    lens(
        "--fov-deg",
        type=float,
        metavar="DEG",
        help="the horizontal field of view; without a lens, a usual one is assumed",
    )
    lens("--lens", type=float, nargs=4, metavar="PX", help="fx, fy, cx and cy")
    lens("--camera", type=Path, metavar="YAML", help="a ROS camera calibration")
    add_worker_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    files = find_files(options.inputs, _is_footage, "videos or pictures")
    if options.profile and len(files) > 1 and not options.profile.is_dir():
        raise InputError(
            "a profile is one person's; for several files give a folder of <stem>.yaml"
        )
    lens = read_calibration(options.camera) if options.camera else options.lens or options.fov_deg
    given = options.targets, options.profile, options.room, options.screen
    settings = TrackSettings(lens, options.age, options.method, *given)
    jobs = table_jobs(files, options.out, *given)
    models.fetch()
    work = TrackFile(settings, options.video, options.save, alone=len(jobs) == 1)
    return print_outcomes(
        spread(work, jobs, workers(options), bytes_worth_a_process=_BYTES_WORTH_A_PROCESS)
    )


def _is_footage(path: Path) -> bool:
    """An earlier run's overlays are none."""
    return (is_video(path) or is_picture(path)) and not path.stem.endswith(".gaze")
