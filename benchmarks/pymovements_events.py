"""The peer's way from a file to events: ``python pymovements_events.py FILE WIDTH HEIGHT HZ``."""

import sys
from pathlib import Path

import pymovements


def find(file: Path, width: int, height: int, rate: int, measures: bool = False) -> None:
    screen = pymovements.Experiment(width, height, 52.8, 29.7, 65, "upper left", rate)
    if file.suffix == ".asc":
        gaze = pymovements.gaze.from_asc(file, experiment=screen)
    else:
        columns = {"time_column": "t_ms", "pixel_columns": ["x_px", "y_px"]}
        gaze = pymovements.gaze.from_csv(file, screen, **columns)
    gaze.pix2deg()
    gaze.pos2vel()
    gaze.detect("ivt")
    gaze.detect("microsaccades")
    if measures:
        gaze.compute_event_properties(["amplitude", "peak_velocity", "location"])


if __name__ == "__main__":
    find(Path(sys.argv[1]), *map(int, sys.argv[2:]))
