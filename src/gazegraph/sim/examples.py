"""Small simulated files to try the library on."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from gazegraph import __version__
from gazegraph.errors import InputError
from gazegraph.files.pictures import write_picture
from gazegraph.files.tables import write_table
from gazegraph.files.video import write_video
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.paths import cache_directory
from gazegraph.recordings.bag_writer import BagWriter
from gazegraph.sim.stills import eye_still, people_still
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Viewer

_GAZE_SECONDS, _GAZE_RATE, _VIDEO_RATE = 30, 300, 15


def example_file(name: str) -> Path:
    """Return the path of a simulated file, which is made on first use.

    Args:
        name: ``distorted.csv`` is half a minute of a screen tracker's gaze at 300 Hz, with its
            targets, on 1920x1080 px and 528x297 mm seen from 650 mm. ``bag`` is a second of
            such gaze, ``face.mp4`` a second of one person before a webcam, and ``eyes.csv`` lists
            one close-up of a look at a known point.

    Raises:
        InputError: There is no such example.

    >>> example_file("distorted.csv").read_text().split()[0]
    't_s,x_px,y_px,target_x_px,target_y_px'
    """
    if name not in _MAKERS:
        raise InputError(f"there is no example {name!r}; there are {', '.join(_MAKERS)}")
    path = cache_directory() / "examples" / __version__ / name
    if not path.exists():
        _MAKERS[name](path)
    return path


def _distorted_gaze(path: Path) -> None:
    times = np.arange(_GAZE_SECONDS * _GAZE_RATE) / _GAZE_RATE
    measured = Viewer(USUAL_SCREEN).take(times)
    x, y = USUAL_SCREEN.to_pixels(measured.points.mean(0)).T
    target_x, target_y = USUAL_SCREEN.to_pixels(measured.truth).T
    gaze = {"t_s": times, "x_px": x.round(1), "y_px": y.round(1)}
    write_table(path, gaze | {"target_x_px": target_x, "target_y_px": target_y})


def _bag(path: Path) -> None:
    times = np.arange(_GAZE_RATE) / _GAZE_RATE
    points = Viewer(USUAL_SCREEN).take(times).truth.tolist()
    with BagWriter(path) as bag:
        bag.write(topics.SCREEN, USUAL_SCREEN.to_message(SECOND), SECOND)
        for seconds, (x, y) in zip(times.tolist(), points, strict=True):
            header = Header(round((1 + seconds) * SECOND), USUAL_SCREEN.frame_id)
            ray = USUAL_SCREEN.viewer, USUAL_SCREEN.ray(x, y)
            gaze = Gaze(header, Status.VALID, *ray, screen_x=x, screen_y=y)
            bag.write(topics.GAZE, gaze, header.stamp)


def _face(path: Path) -> None:
    with write_video(path) as add:
        for seconds in (np.arange(_VIDEO_RATE) / _VIDEO_RATE).tolist():
            add(people_still(seconds).pixels, seconds)


def _close_up(path: Path) -> None:
    x, y, z = 0.1, -0.3, -0.2
    eye = eye_still((x, y, z))
    write_picture(path.with_name("eye.png"), eye.pixels)
    (fx, _, cx), (_, fy, cy), _ = eye.camera_info.image_matrix()
    metres = {"depth_mm": eye.depth, "target_x": x, "target_y": y, "target_z": z}
    row = {"file": "eye.png", "eye": eye.truth.side.name, "fx": fx, "fy": fy, "cx": cx, "cy": cy}
    row |= {name: 1000 * value for name, value in metres.items()}
    write_table(path, {name: [value] for name, value in row.items()})


_MAKERS: dict[str, Callable[[Path], None]] = {
    "distorted.csv": _distorted_gaze,
    "bag": _bag,
    "face.mp4": _face,
    "eyes.csv": _close_up,
}
