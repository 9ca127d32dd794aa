"""Read gaze files."""

from pathlib import Path

import numpy as np

from gazegraph.recordings.gaze_samples import GazeOptions, GazeRecording
from gazegraph.tables import read_table


def read_gaze_file(path: Path, options: GazeOptions) -> GazeRecording:
    table = read_table(path, ("t_s", "x_px", "y_px"))
    pixels = table.numbers("x_px", "y_px")
    if "valid" in table:
        pixels[table.numbers("valid")[:, 0] != 1] = np.nan
    return GazeRecording(path, "plain", table.numbers("t_s")[:, 0], pixels, options)
