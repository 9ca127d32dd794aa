"""The guide to tracker files and the example do what they say, on a simulated tracker's files."""

import re
import runpy
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np
import pytest
from support.bags import read_rows
from support.guides import ROOT, run_guide

from gazegraph.sim.tobii_viewer import Viewer


def write_pro_lab_export(path, seed):
    times = np.arange(660) / 60
    pixels = Viewer(seed=seed).take(times).points.mean(axis=0) * (1920, 1080)
    rows = [f"{1000 * t:.3f}\t{x:.0f}\t{y:.0f}" for t, (x, y) in zip(times, pixels, strict=True)]
    header = "Recording timestamp [ms]\tGaze point X [DACS px]\tGaze point Y [DACS px]"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([header, *rows]).replace("nan", ""))
    return path


def test_the_guide(tmp_path, monkeypatch, gazegraph):
    monkeypatch.chdir(tmp_path)
    page = "docs/guides/tracker-files.md"
    files = re.findall(r"```(?:yaml|csv)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    for name, text in zip(("screen.yaml", "areas.yaml", "trials.csv"), files, strict=True):
        Path(name).write_text(text)
    for seed in (1, 2):
        write_pro_lab_export(tmp_path / f"study/P0{seed}/gaze.tsv", seed)
    Path("stimuli").mkdir()
    cv2.imwrite("stimuli/novel left.png", np.zeros((9, 16), np.uint8))
    run_guide(page, gazegraph)

    trials = [row for row in read_rows(Path("tables/looking.csv")) if row["delay"]]
    assert len(trials) == 2 * 2 * 3
    assert sum(float(row["share"]) for row in trials) == pytest.approx(4, abs=1e-4)
    assert len(read_rows(Path("quality.csv"))) == 2
    assert "delay: short" in Path("report.html").read_text()
    assert Path("bids/sub-P02/beh/sub-P02_task-novelty_events.tsv").is_file()


def test_the_example_plots_looking_time_in_ten_lines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["", str(write_pro_lab_export(tmp_path / "P01.tsv", 1))])
    example = ROOT / "examples/looking_time.py"
    runpy.run_path(str(example))
    left, right = (line.get_ydata() for line in plt.gca().lines)
    plt.close()
    assert np.median(left + right) == pytest.approx(1, abs=0.1)
    assert Path("looking_time.png").is_file()
    assert len(re.findall(r'^[^\n#"]', example.read_text(), re.MULTILINE)) <= 10
