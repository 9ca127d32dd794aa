"""Reference recordings with known targets: real ones, and synthetically distorted ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import read_rows

from gazegraph.analysis.anchors import shown_targets
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.recalibration.evidence import Claim
from gazegraph.recalibration.offline import Track
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions, GazeRecording

SCREEN = ScreenGeometry.centred((2560, 1600), (640, 400), 750)
TOBII_SCREEN = ScreenGeometry.centred((1920, 1080), (510, 288), 565)
_SETTLED_SECONDS, _SHOWN_SECONDS = 0.6, 1.5


def sessions(data: Path, **wanted: set[str]) -> Iterator[tuple[dict[str, str], GazeRecording]]:
    """Yield the index's row and the recording of each session whose columns are as `wanted`."""
    folder = data / "saccade_sessions"
    for entry in read_rows(folder / "index.csv"):
        if all(entry[column] in values for column, values in wanted.items()):
            yield entry, read_gaze_file(folder / entry["file"], GazeOptions(screen=SCREEN))


def tobii_people(data: Path) -> list[Track]:
    """Return the X2-60's recordings, with a claim for every showing of a target."""
    tracks = []
    for path in sorted(data.glob("gaze/lookatpoint_x260/human_samples/*.txt")):
        samples = np.loadtxt(path, skiprows=1, usecols=range(5))
        points = TOBII_SCREEN.from_pixels((samples[:, 1:3] + samples[:, 3:]) / 2)
        shown = np.loadtxt(path.parents[1] / "human_msgs" / path.name)
        onsets, places = shown[:, 0] / 1e6, TOBII_SCREEN.from_pixels(shown[:, 2:])
        rows = np.column_stack([onsets + _SETTLED_SECONDS, onsets + _SHOWN_SECONDS, places])
        claims = [Claim(*row) for row in rows.tolist()]
        tracks.append(Track(TOBII_SCREEN, samples[:, 0] / 1e6, points, None, claims))
    return tracks


def eyelink_people(data: Path) -> list[Track]:
    """Return the EyeLink's recordings to which no distortion was added."""
    return [
        Track(SCREEN, each.times, each.points, None, shown_targets(each.times, each.targets))
        for _, each in sessions(data, saccade_source={"replay"}, family={"none"})
    ]
