"""The reference sessions of distorted gaze with known targets, for two benchmarks."""

from collections.abc import Iterator
from pathlib import Path

from harness import read_rows

from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions, GazeRecording

SCREEN = ScreenGeometry.centred((2560, 1600), (640, 400), 750)


def sessions(data: Path, **wanted: set[str]) -> Iterator[tuple[dict[str, str], GazeRecording]]:
    """Yield the index's row and the recording of each session whose columns are as `wanted`."""
    folder = data / "saccade_sessions"
    for entry in read_rows(folder / "index.csv"):
        if all(entry[column] in values for column, values in wanted.items()):
            yield entry, read_gaze_file(folder / entry["file"], GazeOptions(screen=SCREEN))
