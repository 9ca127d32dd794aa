"""The one way in for gaze files of every kind."""

from pathlib import Path
from typing import TYPE_CHECKING

from gazegraph.recordings.gaze_samples import GazeOptions, GazeRecording

if TYPE_CHECKING:
    import polars as pl

_BAG_SUFFIXES = ".mcap", ".db3", ".zstd", ".yaml"


def read_gaze_file(path: Path | str, options: GazeOptions | None = None) -> GazeRecording:
    """Read a Tobii export, an SDK dump, a plain table or a bag; docs/screen-rig.md lists them."""
    path = Path(path)
    # Each reader's libraries take a while to load, and a node may need neither.
    if path.is_dir() or path.suffix.lower() in _BAG_SUFFIXES:
        from gazegraph.recordings.formats.bag import read_gaze_bag

        return read_gaze_bag(path, options or GazeOptions())
    from gazegraph.recordings.formats.tables import read_gaze_table

    return read_gaze_table(path, options or GazeOptions())


def original_rows(recording: GazeRecording) -> "pl.DataFrame | None":
    """Return every row and column of a recording's table as text, or None for a bag.

    Rows that are no samples, such as events, are among them: see `GazeRecording.rows`.
    """
    from gazegraph.recordings.formats.tables import original_table

    return None if recording.rows is None else original_table(recording.path)
