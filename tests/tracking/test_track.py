"""``gazegraph track``, on simulated people and on a real photograph."""

import shutil

import cv2
import numpy as np
import polars as pl
import pytest
from support.guides import run_guide

import gazegraph as library
from gazegraph.analysis.tracking import results
from gazegraph.arrays import angle_between
from gazegraph.errors import InputError
from gazegraph.files.video import Video, write_video
from gazegraph.sim.stills import people_still

TIMES = np.cumsum([0, *[0.04, 0.1, 0.04] * 5])
GAZE = "gaze_x", "gaze_y", "gaze_z"
NOBODY = 7


@pytest.fixture(scope="module")
def stills():
    return [people_still(1 + seconds, people=2) for seconds in TIMES.tolist()]


@pytest.fixture(scope="module")
def clip(stills, tmp_path_factory):
    """Two people at a variable rate, and one frame of nobody."""
    path = tmp_path_factory.mktemp("footage") / "clip.mp4"
    with write_video(path) as add:
        for number, (seconds, still) in enumerate(zip(TIMES, stills, strict=True)):
            add(still.pixels * (number != NOBODY), seconds)
    return path


def read(path):
    return pl.read_csv(path, schema_overrides={"person": pl.String})


def test_a_video_gives_each_frame_its_rows_and_an_overlay(
    gazegraph, clip, stills, tmp_path, monkeypatch
):
    monkeypatch.setattr(results, "_ROWS_IN_A_PART", 7)
    assert "2 people" in gazegraph("track", clip.parent, "--video", "--out", tmp_path)
    table = read(tmp_path / "clip.csv")
    times = table.unique("frame", maintain_order=True)
    assert times["frame"].to_list() == list(range(len(TIMES)))
    assert times["t_s"].to_numpy() == pytest.approx(TIMES, abs=1e-3)
    assert table.filter(frame=NOBODY).select("person", "valid", "status").rows() == [
        (None, 0, "no_face")
    ]
    assert table.filter(subject=1)["person"].n_unique() == 1
    valid, covered = table.filter(valid=1), []
    for row in valid.iter_rows(named=True):
        truths = stills[row["frame"]].truths
        truth = min(truths, key=lambda gaze: abs(1000 * gaze.origin[0] - row["eye_x_mm"]))
        error = angle_between(np.array([row[axis] for axis in GAZE]), np.array(truth.direction))
        covered.append(np.degrees(error) < row["error95_deg"])
    assert len(valid) > len(TIMES)
    assert np.mean(covered) > 0.8
    overlay = Video(tmp_path / "clip.gaze.mp4")
    assert [overlay.time(n) for n in range(len(overlay))] == pytest.approx(TIMES, abs=1e-3)


def test_a_damaged_stretch_is_named_and_keeps_its_rows(gazegraph, stills, tmp_path):
    path = tmp_path / "cut.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 480))
    for still in stills[:8]:
        writer.write(still.pixels)
    writer.release()
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) * 5 // 8] = bytes(len(data) * 5 // 8 - len(data) // 2)
    path.write_bytes(data)
    assert "are damaged" in gazegraph("track", path, "--video", "--out", tmp_path)
    table = read(tmp_path / "cut.csv")
    assert set(table["frame"]) == set(range(8))
    assert 4 in table.filter(status="damaged")["frame"]
    assert table.filter(frame=7)["person"].null_count() == 0


def test_a_real_sitter_who_looks_into_the_lens(gazegraph, shared_data, tmp_path):
    photograph = min((shared_data / "faces/london").glob("*.jpg"))
    gazegraph("track", photograph, "--fov-deg", 9.6, "--video", "--out", tmp_path)
    (row,) = read(tmp_path / f"{photograph.stem}.csv").rows(named=True)
    assert np.hypot(row["gaze_right_deg"], row["gaze_up_deg"]) < row["error95_deg"] < 15
    assert row["look"] != "elsewhere"
    assert (tmp_path / f"{photograph.stem}.gaze.jpg").stat().st_mode & 0o077 == 0


def test_an_assumed_lens_widens_the_error(stills):
    lens = stills[0].camera_info.k[[0, 4, 2, 5]].tolist()
    known, assumed = (library.track(stills[0].pixels, lens=k).to_frame() for k in (lens, None))
    assert (assumed["error95_deg"] > known["error95_deg"]).all()


def test_a_table_gets_one_row_for_each_of_its_own_and_calibrates(gazegraph, tmp_path):
    lines, truths = ["file;person;fx;fy;cx;cy;target_x;target_y;target_z"], []
    moments = (people_still(seconds) for seconds in np.arange(1, 12, 1.1).tolist())
    for number, still in enumerate(s for s in moments if not s.truths[0].status):
        cv2.imwrite(str(tmp_path / f"{number}.png"), still.pixels)
        truths.append(truth := still.truths[0])
        target = 1000 * (np.array(truth.origin) + 0.6 * np.array(truth.direction))
        cells = [*still.camera_info.k[[0, 4, 2, 5]], *(target if number < 5 else [""] * 3)]
        lines.append(";".join([f"{number}.png", "=P 1", *map(str, cells)]))
    (tmp_path / "frames.csv").write_text("\n".join([*lines, "absent.png;=P 1;;;;;;;"]))
    words = "track", tmp_path / "frames.csv", "--save", "--out", tmp_path / "out"
    assert "absent.png" in gazegraph(*words)
    table = read(tmp_path / "out/frames.csv")
    assert table["status"].to_list() == ["valid"] * len(truths) + ["damaged"]
    assert set(table["person"]) == {"'=P 1"}
    (tmp_path / "plain.csv").write_text("\n".join(line.rsplit(";", 3)[0] for line in lines))
    plain, true = library.track(tmp_path / "plain.csv").to_frame(), [t.direction for t in truths]
    calibrated, uncalibrated = (
        angle_between(each.select(GAZE).to_numpy()[:5], np.array(true[:5])).mean()
        for each in (table, plain)
    )
    assert calibrated < uncalibrated
    profile = tmp_path / "out/frames.profile-%3DP%201.yaml"
    again = library.track(tmp_path / "plain.csv", profile=profile).to_frame()
    assert again.select(GAZE).to_numpy() == pytest.approx(
        table.select(GAZE).to_numpy()[:-1], abs=1e-3
    )


def test_a_rooms_lights_are_saved_and_narrow_the_next_sitters_error(
    gazegraph, shared_data, tmp_path
):
    *sitters, newcomer = sorted((shared_data / "faces/london").glob("*.jpg"))[:9]
    (tmp_path / "room.csv").write_text("\n".join(map(str, ["file", *sitters])))
    gazegraph("track", tmp_path / "room.csv", "--fov-deg", 9.6, "--save", "--out", tmp_path / "out")
    unlit, lit = (
        library.track(newcomer, lens=9.6, room=room).to_frame().row(0, named=True)
        for room in (None, tmp_path / "out/room.room.yaml")
    )
    assert "lights" in lit["method"]
    assert lit["error95_deg"] < unlit["error95_deg"]


@pytest.mark.parametrize(
    ("table", "refusal"),
    [
        ("file,fx\na.png,800", "fill all of fx, fy, cx, cy"),
        ("file,depth_mm\na.png,0.6", "no distance in millimetres"),
        ("file,time_s\na.png,2\nb.png,1", "row 2: time_s must"),
        ("file\na.png", "no other picture"),
        ("file\n", "lists no pictures"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, table, refusal):
    (tmp_path / "frames.csv").write_text(table)
    with pytest.raises(InputError, match=refusal):
        library.track(str(tmp_path / "frames.csv"))


@pytest.mark.parametrize(
    ("source", "options", "refusal"),
    [
        (np.full((8, 8), 0.5), {}, "whole numbers from 0 to 255"),
        ([[0, 1]], {"lens": 0.9}, "1 to 170 degrees"),
        ([[0, 1]], {"lens": (4.0, 4.0, 320, 240)}, "in pixels"),
        ([[0, 1]], {"method": "magic"}, "method must be"),
    ],
)
def test_wrong_units_are_refused(source, options, refusal):
    with pytest.raises(InputError, match=refusal):
        library.track(source, **options)


def test_one_profile_is_not_given_to_a_whole_study(gazegraph, clip, tmp_path):
    (tmp_path / "other.mp4").touch()
    words = clip, tmp_path / "other.mp4", "--profile", tmp_path / "p.yaml", "--out", tmp_path
    assert "one person's" in gazegraph("track", *words, fails=True)


def test_the_guide(gazegraph, clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(clip, "visit.mp4")
    shutil.copytree(clip.parent, "study/P01")
    run_guide("docs/guides/videos.md", gazegraph)
    assert pl.read_csv("tables/summary.csv")["usable_s"].min() > 0.5
    assert "<svg" in (tmp_path / "visit.html").read_text()
