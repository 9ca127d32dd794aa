"""Studies

From a file to looking time in two areas, on a real recording (Lund, ten seconds at 500 Hz), by CPU
time in one process. The peer is pymovements' `map_to_aois` and a count of its rows; our time also
includes events, looks and the summary. The other figures are on a **simulated** ten-minute file
at 300 Hz, by the whole command on one core: with 5,000 trials, and as studies of 60 trials a file.
"""

import contextlib
import io
import os
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pymovements
from harness import Figure, command_cost, cpu_seconds

import gazegraph
from gazegraph.files.storage import write_yaml
from gazegraph.files.tables import write_table
from gazegraph.sim.tobii_viewer import Viewer

HALVES = {"left": {"screen": [0, 0, 0.5, 1]}, "right": {"screen": [0.5, 0, 1, 1]}}
LUND = {"screen_px": (1024, 768), "screen_mm": (380, 300), "distance_mm": 670}
GEOMETRY = "--screen-px", "1920x1080", "--screen-mm", "528x297", "--distance-mm", 650
SECONDS, RATE = 600, 300
STUDIES = 20, 200


def seconds_by_us(path: Path) -> float:
    table = gazegraph.looking_time(path, targets={"targets": HALVES}, **LUND)
    return table.filter(target="left")["looking_s"].item()


def seconds_by_pymovements(path: Path) -> float:
    gaze = pymovements.gaze.from_csv(
        path, time_column="t_us", time_unit="ms", pixel_columns=["x_px", "y_px"]
    )
    boxes = {"name": list(HALVES), "x": [0, 512], "y": [0, 0], "w": [512] * 2, "h": [768] * 2}
    sides = {"start_x": "x", "start_y": "y", "width": "w", "height": "h"}
    columns = {f"{side}_column": name for side, name in sides.items()}
    areas = pymovements.stimulus.TextStimulus(pl.DataFrame(boxes), aoi_column="name", **columns)
    with contextlib.redirect_stderr(io.StringIO()):
        gaze.map_to_aois(areas, eye="auto", gaze_type="pixel")
    return len(gaze.samples.filter(name="left")) / 500


def write_trials(path: Path, count: int) -> Path:
    starts = np.arange(count) * SECONDS / count
    times = {"start_s": starts, "end_s": starts + 0.9 * SECONDS / count}
    write_table(path, {"stimulus": ["pair"] * count, **times, "block": np.arange(count) % 3})
    return path


def measure(data: Path) -> list[Figure]:
    real = sorted((data / "gaze/lund2013/img").glob("*.csv.gz"))[0]
    difference = abs(seconds_by_us(real) - seconds_by_pymovements(real))
    theirs = cpu_seconds(lambda: seconds_by_pymovements(real), repeats=1)
    figures = [
        Figure(
            "looking time, against pymovements",
            theirs / cpu_seconds(lambda: seconds_by_us(real)),
            "x",
            at_least=2,
        ),
        Figure("difference from its count", difference, "s", at_most=0.03),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder, times = Path(scratch), np.arange(SECONDS * RATE) / RATE
        x, y = (Viewer().take(times).points.mean(axis=0) * (1920, 1080)).T
        write_table(file := folder / "gaze.csv", {"t_s": times, "x_px": x, "y_px": y}, 4)
        write_yaml(folder / "areas.yaml", {"stimuli": {"pair": HALVES}})
        options = *GEOMETRY, "--targets", folder / "areas.yaml", "--workers", 1, "--trials"
        trials = write_trials(folder / "trials.csv", 5000)
        costs = {
            "export, 5,000 trials": command_cost(
                "export", file, *options, trials, "--out", folder / "out"
            )
        }
        write_trials(trials, 60)
        for count in STUDIES:
            (study := folder / str(count)).mkdir()
            for number in range(count):
                os.link(file, study / f"P{number}.csv")
            costs[f"report, {count} files"] = command_cost(
                "report", study, *options, trials, "--out", folder / "r.html"
            )
    small, large = (costs[f"report, {count} files"][1] for count in STUDIES)
    figures.append(Figure("memory for ten times the files", large / small, "x", at_most=1.3))
    for name, (seconds, megabytes) in costs.items():
        figures += [
            Figure(f"{name} | CPU", seconds, "s"),
            Figure(f"{name} | memory", megabytes, "MB"),
        ]
    return figures
