import json

import numpy as np
import pytest

from gazegraph.files.tables import read_table, write_table
from gazegraph.sim.tobii_viewer import Viewer

GEOMETRY = "--screen-px", "1920x1080", "--screen-mm", "528x297", "--distance-mm", 650
PX_PER_DEGREE = 1920 / 528 * np.radians(650)


def save(path, times, pixels, **more):
    write_table(path, {"t_s": times, "x_px": pixels[:, 0], "y_px": pixels[:, 1], **more})
    return path


def test_rounded_stamps_give_the_same_events(gazegraph, tmp_path):
    times, viewer = np.arange(12_000) / 1200, Viewer(seed=2)
    pixels = viewer.take(times).points.mean(axis=0) * (1920, 1080)
    files = (
        save(tmp_path / "a.csv", times, pixels),
        save(tmp_path / "b.1.txt", times.round(3), pixels),
    )
    said = gazegraph("events", *files, *GEOMETRY, "--out", tmp_path / "out")
    exact, rounded = (
        read_table(tmp_path / "out" / name, ["kind"]) for name in ("a.csv", "b.1.csv")
    )

    assert f"{len(viewer.scanpath.looks) - 1} saccades" in said
    assert exact.strings("kind") == rounded.strings("kind")
    assert exact.numbers("start_s", "end_s") == pytest.approx(
        rounded.numbers("start_s", "end_s"), abs=2e-4
    )
    first_fixation = exact.numbers("x_px", "y_px")[0]
    assert first_fixation == pytest.approx(pixels[:350].mean(axis=0), abs=0.5)


def test_degrees_need_no_geometry_and_no_events_is_a_result(gazegraph, tmp_path):
    (file := tmp_path / "short.csv").write_text("t_s,x_deg,y_deg\n0,1,1\n0.01,1,1\n")
    gazegraph("events", file, "--out", tmp_path / "out")
    assert len(read_table(tmp_path / "out/short.csv", ["kind", "start_s", "end_s"])) == 0


def test_events_refuses_before_it_harms(gazegraph, tmp_path):
    file = save(tmp_path / "a.csv", np.arange(9) / 100, np.full((9, 2), 99))
    out = "--out", tmp_path / "out"
    assert "overwritten" in gazegraph("events", file, *GEOMETRY, "--out", tmp_path, fails=True)
    assert "--distance-mm" in gazegraph("events", file, *GEOMETRY[:4], *out, fails=True)
    assert "millimetres" in gazegraph("events", file, *GEOMETRY[:5], 65, *out, fails=True)
    assert "there is no file" in gazegraph("events", tmp_path / "absent.csv", *out, fails=True)


def test_a_folder_with_equal_names_and_a_bad_file(gazegraph, tmp_path):
    for name in ("P1", "P2", "P3"):
        write_table(
            tmp_path / "study" / name / "gaze.csv", {"ms": range(0, 400, 10), "h": 9, "v": 9}
        )
    (tmp_path / "study/P2/gaze.csv").write_text("ms,h,v\n")
    columns = "--column", "t_ms=ms", "--column", "x_deg=h", "--column", "y_deg=v"
    said = gazegraph("events", tmp_path / "study", *columns, "--out", tmp_path / "out", fails=True)
    assert "P2/gaze.csv has fewer than two samples" in said
    for name in ("P1_gaze.csv", "P3_gaze.csv"):
        assert read_table(tmp_path / "out" / name, ["kind"]).numbers("x_deg").tolist() == [[9]]


def test_quality_recovers_known_noise_offset_and_loss(gazegraph, tmp_path):
    times = np.arange(3000) / 300
    targets = np.array([(900.0, 500), (1020, 580)])[(times // 1 % 2).astype(int)]
    pixels = targets + np.random.default_rng(0).normal((0.8, 0), 0.05, (3000, 2)) * PX_PER_DEGREE
    pixels[1000:1150] = np.nan
    kept = np.r_[:2000, 2150:3000]
    x, y = targets[kept].T
    file = save(tmp_path / "a.csv", times[kept], pixels[kept], target_x_px=x, target_y_px=y)

    [report] = json.loads(gazegraph("quality", file, *GEOMETRY, "--json"))
    expected = {"samples": 2850, "rate_hz": 300, "valid_share": 2700 / 2850, "data_loss": 0.1}
    assert {name: report[name] for name in expected} == pytest.approx(expected, abs=1e-3)
    expected = {"precision_rms_deg": 0.1, "precision_sd_deg": 0.05 * 2**0.5, "accuracy_deg": 0.8}
    assert {name: report[name] for name in expected} == pytest.approx(expected, rel=0.04)
    [bare] = json.loads(gazegraph("quality", file, "--json"))
    assert (bare["samples"], bare["accuracy_deg"]) == (2850, None)
    assert "--screen-px" in gazegraph("quality", file)


def test_quality_of_a_published_validation(gazegraph, shared_data):
    file = shared_data / "gaze/etdqualitizer/Tobii_Spectrum_600Hz.tsv"
    [report] = json.loads(gazegraph("quality", file, *GEOMETRY, "--json"))
    assert (report["targets"], round(report["rate_hz"])) == (9, 600)
    assert 0.3 < report["left"]["accuracy_deg"] < report["right"]["accuracy_deg"] < 0.8
