"""SacCalib's forest, trained on gaze files that name their targets."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gazegraph.errors import InputError, naming
from gazegraph.recalibration.training import TargetSession, Trained, train_on
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions


def train_saccalib(
    files: Sequence[Path | str], *, latency: bool = False, **options: Any
) -> Trained:
    """Train the forest that selects saccades for SacCalib (Huang and Bulling, 2019, section 3).

    Args:
        files: Gaze files with target columns, or bags with stimulus markers; each with up to
            2,000 saccades.
        latency: Also use the time since a target went. The forest then needs targets wherever it
            is used.
        options: Fields of `GazeOptions`: the screen, and whatever else the files leave open.

    Returns:
        The forest. Its ``save`` writes the file that `recalibrate` takes as ``forest``.

    Raises:
        InputError: A file has no targets, or there are too few saccades of either class.

    >>> import gazegraph
    >>> screen = dict(screen_px=(1920, 1080), screen_mm=(528, 297), distance_mm=650)
    >>> trained = gazegraph.train_saccalib([gazegraph.example_file("distorted.csv")] * 5, **screen)
    >>> trained.to_frame().columns
    ['attribute', 'importance']
    """
    if isinstance(files, str | Path) or not files:
        raise InputError("give a list of one or more gaze files")
    given = GazeOptions(**options)
    return train_on([_session(file, given) for file in files], latency)


def _session(file: Path | str, options: GazeOptions) -> TargetSession:
    recording = read_gaze_file(file, options)
    if recording.targets is None:
        raise InputError(f"{recording.path} has no targets; add target_x_px and target_y_px")
    samples = recording.screen, recording.times, recording.points, recording.targets
    with naming(recording.path):
        return TargetSession.from_samples(*samples)
