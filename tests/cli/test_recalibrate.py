"""``gazegraph recalibrate`` and ``gazegraph saccalib``."""

import re

import numpy as np
import polars as pl
import pytest
from support.recalibration import EPOCH, errors, messages, simulate

from gazegraph.files.tables import read_table, write_table
from gazegraph.recalibration.selection import read_forest
from gazegraph.recordings.bag_writer import BagWriter
from gazegraph.sim.examples import example_file
from gazegraph.sim.tobii_viewer import USUAL_SCREEN

GEOMETRY = "--screen-px", "1920x1080", "--screen-mm", "528x297", "--distance-mm", 650
HEADER = "file,t_start_s,t_end_s,x_px,y_px\n"
TRACK, TRUTH = simulate(30)


def write_gaze(path, track=TRACK, truth=None):
    columns = {"t_s": 1000 + track.times}
    columns |= zip(("x_px", "y_px"), USUAL_SCREEN.to_pixels(track.points).T, strict=True)
    if truth is not None:
        targets = USUAL_SCREEN.to_pixels(truth).T
        columns |= zip(("target_x_px", "target_y_px"), targets, strict=True)
    write_table(path, columns)
    return path


@pytest.fixture
def recalibrate(gazegraph, tmp_path):
    """Run the command on the simulated track, with the text of an anchor table."""

    def run(*options, anchors=None, fails=False):
        if anchors is not None:
            (tmp_path / "anchors.csv").write_text(anchors)
            options += "--anchors", tmp_path / "anchors.csv"
        words = write_gaze(tmp_path / "p1.csv"), *GEOMETRY, "--out", tmp_path / "out", *options
        said = gazegraph("recalibrate", *words, fails=fails)
        if fails:
            return said
        table = read_table(tmp_path / "out/p1.csv", ["t_s"]).numbers("t_s", "valid", "x_px", "y_px")
        assert table[:, 0] == pytest.approx(1000 + TRACK.times)
        assert (table[:, 1] == np.isfinite(TRACK.points[:, 0])).all()
        return said, USUAL_SCREEN.from_pixels(table[:, 2:])

    return run


def anchor_rows(name, delay=1000):
    return "".join(
        f"{name},{delay + a},{delay + b},{1920 * x},{1080 * y}\n" for a, b, x, y in TRACK.claims
    )


@pytest.mark.parametrize(
    ("name", "options", "share"),
    [
        ("p1.csv", (), 0.25),
        ("p1.csv\N{NO-BREAK SPACE}", (), 0.25),
        (r"C:\FOLDER\P1.CSV", (), 0.25),
        ("p1", ("--causal",), 0.5),
    ],
)
def test_anchors_correct_their_file(recalibrate, tmp_path, name, options, share):
    name = name.replace("FOLDER", tmp_path.name)
    said, points = recalibrate(*options, anchors=HEADER + anchor_rows(name))
    assert np.nanmean(errors(points, TRUTH)) < share * np.nanmean(errors(TRACK.points, TRUTH))
    assert f"with {len(TRACK.claims)} anchors" in said


def test_anchors_of_other_files_and_times_are_passed_over(recalibrate):
    others = anchor_rows("p10.csv") + anchor_rows("day2/p1.csv") + anchor_rows("p1.csv", 0)
    said, points = recalibrate(anchors=HEADER + others)
    assert "with 0 anchors" in said
    np.testing.assert_array_equal(points, recalibrate()[1])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("p1.csv,1,2,,4", "row 1: this anchor lacks"),
        ("p1.csv,2,1,3,4", "ends before it starts"),
        ("p1.csv,1,2,0.5,0.25", "fractions of the screen"),
        (",1,2,3,4", "names no file"),
    ],
)
def test_a_bad_anchor_is_refused(recalibrate, row, message):
    assert message in recalibrate(anchors=HEADER + row, fails=True)


def test_the_papers_method_works_out_of_the_box_and_takes_no_anchors(recalibrate):
    said, points = recalibrate("--method", "paper")
    assert "SacCalib selected" in said
    assert 0.005 < np.nanmean(errors(points, TRACK.points)) < 0.5
    assert "default method" in recalibrate("--method", "paper", anchors=HEADER, fails=True)


def test_a_bag_brings_its_own_screen_and_anchors(gazegraph, tmp_path):
    track, truth = simulate(15)
    with BagWriter(tmp_path / "bag") as writer:
        for index, (topic, message) in enumerate(messages(track)):
            writer.write(topic, message, EPOCH + index)
    gazegraph("recalibrate", tmp_path / "bag", "--out", tmp_path)
    pixels = read_table(tmp_path / "bag.csv", ["t_s"]).numbers("x_px", "y_px")
    assert np.nanmean(errors(USUAL_SCREEN.from_pixels(pixels), truth)) < 0.4


def test_many_files_give_what_each_gives_alone(gazegraph, tmp_path):
    files = [write_gaze(tmp_path / f"{n}.csv", simulate(6, seed=n)[0]) for n in range(6)]
    for folder, chosen in (("all", files), ("one", files[5:6])):
        gazegraph(
            "recalibrate",
            *chosen,
            *GEOMETRY,
            "--method",
            "paper",
            "--workers",
            2,
            "--out",
            tmp_path / folder,
        )
    assert (tmp_path / "all/5.csv").read_text() == (tmp_path / "one/5.csv").read_text()


def test_a_files_own_targets_are_anchors_and_its_columns_are_kept(gazegraph, tmp_path):
    file = example_file("distorted.csv")
    said = gazegraph("recalibrate", file, *GEOMETRY, "--anchors", "targets", "--out", tmp_path)
    before, after = map(float, re.search(r"(\S+) degrees before, (\S+) after", said).groups())
    assert after < before / 2
    source, result = (pl.read_csv(path) for path in (file, tmp_path / "distorted.csv"))
    assert result["raw_x_px"].to_list() == source["x_px"].to_list()
    assert result["target_y_px"].to_list() == source["target_y_px"].to_list()


def test_one_bad_file_does_not_stop_the_others(gazegraph, tmp_path):
    (tmp_path / "bad.csv").write_text("nothing")
    files = tmp_path / "bad.csv", write_gaze(tmp_path / "good.csv")
    said = gazegraph("recalibrate", *files, *GEOMETRY, "--out", tmp_path / "out", fails=True)
    assert ("bad.csv" in said, (tmp_path / "out/good.csv").exists()) == (True, True)


def test_an_input_is_never_replaced(recalibrate, tmp_path):
    assert "is an input" in recalibrate("--out", tmp_path, fails=True)


def test_a_forest_is_trained_on_files_with_targets(gazegraph, recalibrate, tmp_path):
    files = [write_gaze(tmp_path / f"{n}.csv", *simulate(20, seed=n)) for n in range(3)]
    forest = tmp_path / "forest.json"
    said = gazegraph("saccalib", "train", *files, *GEOMETRY, "--latency", "--out", forest)
    assert "latency" in said
    assert read_forest(forest).needs_latency
    options = "--method", "paper", "--forest", forest
    said = gazegraph("recalibrate", files[0], *GEOMETRY, *options, "--out", tmp_path / "out")
    assert "100% corrected" in said
    assert "p1.csv has no targets" in recalibrate(*options, fails=True)
    untargeted = "saccalib", "train", tmp_path / "p1.csv", *GEOMETRY, "--out", forest
    assert "add target_x_px" in gazegraph(*untargeted, fails=True)


@pytest.mark.parametrize("name", ["Tobii_Spectrum_600Hz", "EyeLink_1000+_left_1000Hz"])
def test_a_well_calibrated_real_tracker_is_left_alone(gazegraph, shared_data, tmp_path, name):
    file = shared_data / f"gaze/etdqualitizer/{name}.tsv"
    assert ": 0% corrected" in gazegraph("recalibrate", file, *GEOMETRY, "--out", tmp_path)
