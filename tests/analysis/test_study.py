"""Studies of gaze files and of `track`'s results; see `support.studies.write_study`."""

import json
import shutil
import subprocess

import cv2
import numpy as np
import pytest
from support.bags import read_rows
from support.studies import GEOMETRY, SIZES, write_gaze, write_study, write_track

from gazegraph.analysis.study import looking_time
from gazegraph.errors import InputError
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions

VALIDATOR = "bids-validator-deno"
LEFT = {"targets": {"left": {"screen": [0, 0, 0.5, 1]}}}


@pytest.fixture
def table(tmp_path):
    folder, _, targets, _, trials = write_study(tmp_path)
    usual = {"targets": targets, "trials": trials, **SIZES}
    return lambda name="looking", **options: looking_time(folder, name, **usual | options)


def test_looking_time_first_look_and_fixations_by_trial(table):
    rows = table().filter(participant="P1", trial="second")
    names = "stimulus", "condition", "target", "looking_s", "share", "first_look_s", "fixations"
    assert rows.select(names).rows() == [
        ("novel right", "hard", "novel", 0.5, 0.25, 0, 1),
        ("novel right", "hard", "familiar", 1.5, 0.75, 0.5, 1),
        ("novel right", "hard", "", 0, 0, None, None),
    ]
    shifts = table("shifts").filter(participant="P1")
    assert shifts.select("trial", "from_target", "shifts").rows() == [
        ("", "novel", 2),
        ("first", "novel", 1),
        ("second", "novel", 1),
    ]


def test_the_time_course_has_no_share_while_gaze_is_lost(table):
    course = table("time_course", bin_s=0.5).filter(participant="P2", target="novel")
    assert course["bin_s"].to_list() == [0, 0.5, 1, 1.5] * 2
    assert course["share"].to_list() == [1, 1, 0, 0, 1, 1, None, None]


def test_exclusions_are_listed_and_leave_the_results(table):
    (left_out,) = table("excluded", min_tracked=0.6).select("participant", "trial", "reason").rows()
    assert left_out == ("P2", "second", "less than 0.6 of the time tracked")
    assert table(min_tracked=0.6).filter(participant="P2", trial="second").is_empty()
    assert set(table("excluded", max_error_deg=1)["reason"]) == {"accuracy unknown"}


def test_a_recording_is_excluded_by_its_own_targets(tmp_path):
    for name, x in {"good": 505.0, "poor": 580.0}.items():
        aim = {"target_x_px": np.full(100, 500), "target_y_px": np.full(100, 400)}
        write_gaze(tmp_path / f"{name}.csv", np.full(100, x), **aim)
    left_out = looking_time(tmp_path, "excluded", max_error_deg=1, **SIZES)
    assert left_out.select("participant", "reason").rows() == [
        ("poor", "accuracy worse than 1 degrees")
    ]


def test_a_trial_table_as_a_spreadsheet_saves_it(table, tmp_path):
    (tmp_path / "trials.csv").write_text(
        "File;Stimulus;Start_s;End_s;target;SOA\r\n"
        ".\\p1\\Gaze.CSV;Novel Left.png;10,5;12;dog;-200\r\n;;;;;\r\n",
        "utf-16",
    )
    row = table().filter(trial_number=1).row(0, named=True)
    assert [row[name] for name in ("target", "looking_s", "trial_target", "SOA")] == [
        "novel",
        1,
        "dog",
        "-200",
    ]


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("P1/gaze.csv,10000,12000", "seconds on its own clock, which runs from 10.000 to 14.000"),
        ("P1/gaze.csv,0,12000", "do not fit"),
        ("gaze.csv,10,12", "add its folder"),
        ("P9/gaze.csv,10,12", "no trial for these files; 'file' is such as P1/gaze.csv"),
        ("P1/gaze.csv,12,10", "row 1: this trial does not end after"),
        ("P1/gaze.csv,,10", "lacks start_s"),
    ],
)
def test_mistakes_in_a_trial_table_are_named(table, tmp_path, rows, problem):
    (tmp_path / "trials.csv").write_text(f"file,start_s,end_s\n{rows}")
    with pytest.raises(InputError, match=problem):
        table()


@pytest.mark.parametrize("rows", ["P1,10,11\nP2,12,13", "Ada,10,12\nBen,11,13"])
def test_one_childs_trials_are_not_given_to_all(table, tmp_path, rows):
    (tmp_path / "trials.csv").write_text(f"child,start_s,end_s\n{rows}")
    with pytest.raises(InputError, match="name them in a column 'file'"):
        table()


@pytest.mark.parametrize("options", [{"bin_s": 0}, {"min_tracked": 50}, {"baseline_s": [-200, 0]}])
def test_wrong_units_are_refused(table, options):
    with pytest.raises(InputError, match=r"seconds|percent"):
        table(**options)


def test_a_moving_area_counts_from_its_stimulus(tmp_path):
    file = write_gaze(tmp_path / "a.csv", np.full(400, 500.0))
    (tmp_path / "t.csv").write_text("stimulus,start_s,end_s\nfilm,1,4\n")
    car = {"screen": {0: [0, 0, 0.2, 1], 2: [0.8, 0, 1, 1]}}
    rows = looking_time(
        file, targets={"stimuli": {"film": {"car": car}}}, trials=tmp_path / "t.csv", **SIZES
    )
    assert rows.select("first_look_s", "looking_s").row(2) == pytest.approx((0.75, 0.5), abs=0.011)


def test_trials_from_the_experiments_own_messages(tmp_path):
    lines = [
        "MSG\t0 DISPLAY_COORDS 0 0 999 799",
        "START\t0\tLEFT\tSAMPLES",
        "SAMPLES\tGAZE\tLEFT\tRATE\t100",
    ]
    said = {500: "show cat.png", 1500: "show over", 2000: "show dog.png"}
    for time in range(0, 3000, 10):
        lines += [f"MSG\t{time} {said[time]}"] if time in said else []
        lines.append(f"{time}\t{250 + time % 3}.0\t400.0\t900.0\t...")
    (tmp_path / "a.asc").write_text("\n".join(lines) + "\n")
    rows = looking_time(tmp_path, targets=LEFT, trial_start="show", trial_end="show over")
    assert rows.filter(target="left").select("stimulus", "looking_s", "fixations").rows() == [
        ("", 3, None),
        ("cat.png", 1, None),
        ("dog.png", 1, None),
    ]


def test_a_table_without_times_describes_the_files_own_trials(tmp_path):
    x, times = np.repeat([250.0, 750, 250], 100), np.tile(np.arange(100) / 100, 3)
    file, table = write_gaze(tmp_path / "a.csv", x, times), tmp_path / "t.csv"
    table.write_text("trial,stimulus,kind\n3,cat,new\n2,cat,old\n")
    options = {"targets": {"stimuli": {"cat": LEFT["targets"]}}, "trials": table, **SIZES}
    rows = looking_time(file, **options).filter(target="left")[1:]
    assert rows.select("trial", "kind", "share").rows() == [("2", "old", 0), ("3", "new", 1)]
    for text, problem in {
        "trial,start_s,end_s\n1,0,1\n2,0,1": "time starts again",
        "trial,start_ms,end_ms\n1,0,1000": "start_s and end_s, in seconds",
        "trial,kind\nfirst,new": "which has 1, 2, 3",
    }.items():
        table.write_text(text)
        with pytest.raises(InputError, match=problem):
            looking_time(file, **options)


def test_pupil_size_has_no_blinks_and_a_baseline(tmp_path):
    size, x = np.interp(np.arange(300), [50, 100], [3, 4]), np.full(300, 500.0)
    size[197:200], size[215:220], x[200:215], size[250] = 3.1, 3.3, np.nan, 8
    write_gaze(tmp_path / "a.csv", x, pupil_mm=size)
    course = looking_time(tmp_path, "pupil", bin_s=0.5, **SIZES)
    assert course["pupil_change"].to_list() == pytest.approx([0, 0.49, 1, 1, 1, 1])


def test_one_bad_file_is_named_and_results_are_no_input(tmp_path, gazegraph):
    folder = write_study(tmp_path)[0]
    (folder / "P2/gaze.csv").write_text("t_s,x_px,y_px\n")
    (folder / "ages.csv").write_text("name,age\nP1,2\n")
    options = *GEOMETRY, "--out", folder / "tables", "--bids", folder / "bids"
    for _ in range(2):
        said = gazegraph("export", folder, *options, fails=True)
        assert [row["participant"] for row in read_rows(folder / "tables/summary.csv")] == ["P1"]
    assert said.count("\n") == 2
    assert "ages.csv" in said
    assert read_rows(folder / "tables/excluded.csv")[0]["file"] == "P2/gaze.csv"


def test_nothing_of_the_users_is_replaced(tmp_path, gazegraph):
    file = write_gaze(tmp_path / "in/summary.csv", np.full(9, 5.0))
    assert "is an input" in gazegraph("export", file, "--out", file.parent, fails=True)
    (tmp_path / "summary").mkdir()
    (tmp_path / "summary/video.mp4").touch()
    assert "not of an earlier" in gazegraph("export", file, "--out", tmp_path, fails=True)
    options = "--out", tmp_path / "out", "--bids", tmp_path / "summary"
    assert "folder of its own" in gazegraph("export", file, *options, fails=True)


def test_bids_reads_back_with_its_trials(tmp_path, gazegraph):
    words, root = write_study(tmp_path), tmp_path / "bids"
    gazegraph(
        "export", *words, *GEOMETRY, "--out", tmp_path / "a", "--bids", root, "--task", "pref"
    )
    gazegraph("export", root, *words[1:3], "--out", tmp_path / "b")
    first, again = (
        [
            [row[c] for c in row if c not in ("file", "start_s")]
            for row in read_rows(tmp_path / out / "looking.csv")
        ]
        for out in "ab"
    )
    assert again == first
    stem = root / "sub-P1/beh/sub-P1_task-pref_recording-eye1_physio"
    assert (
        json.loads(stem.with_suffix(".json").read_text())["SampleCoordinateSystem"]
        == "gaze-on-screen"
    )
    source = read_gaze_file(words[0] / "P1/gaze.csv", GazeOptions(**SIZES))
    assert read_gaze_file(stem.with_suffix(".tsv.gz")).degrees == pytest.approx(source.degrees)


def test_gaze_far_from_a_camera_reads_back_from_bids(tmp_path, gazegraph):
    root = tmp_path / "bids"
    gazegraph("export", write_track(tmp_path / "a.csv"), "--out", tmp_path / "out", "--bids", root)
    aside = read_gaze_file(next(root.glob("sub-*person2/beh/*_physio.tsv.gz")))
    assert abs(np.nanmedian(aside.degrees[:, 0])) == pytest.approx(np.degrees(np.arcsin(0.8)))


@pytest.mark.skipif(not shutil.which(VALIDATOR), reason=f"needs pip install {VALIDATOR}")
def test_the_official_validator_accepts_the_data_set(tmp_path, gazegraph):
    root = tmp_path / "bids"
    gazegraph("export", *write_study(tmp_path), *GEOMETRY, "--out", tmp_path / "a", "--bids", root)
    result = subprocess.run([VALIDATOR, root], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout


def test_pictures_lie_over_the_stimulus(tmp_path, gazegraph):
    words = write_study(tmp_path)
    (tmp_path / "shown").mkdir()
    cv2.imwrite(str(tmp_path / "shown/Novel Left.png"), np.full((10, 40, 3), (0, 90, 0), np.uint8))
    gazegraph("export", *words, *GEOMETRY, "--stimuli", tmp_path / "shown", "--out", tmp_path / "o")
    heat = cv2.imread(str(tmp_path / "o/pictures/novel_left.heat_map.png"))
    assert heat[384, 240].argmax() == 2
    assert [heat[y, 400].tolist() for y in (200, 384)] == [[240] * 3, [0, 90, 0]]
    assert (tmp_path / "o/P2_gaze/pictures/novel_right.scan_path.png").is_file()


def test_results_of_track_person_by_person(tmp_path):
    file = write_track(tmp_path / "clip.csv")
    (tmp_path / "t.csv").write_text("file,participant,start_s,end_s\nclip.mp4,Ada,1,2\n")
    rows = looking_time(file, trials=tmp_path / "t.csv", sides=True).filter(trial_number=1, share=1)
    assert rows.select("participant", "target", "looking_s").rows() == [
        ("Ada", "left", 1),
        ("Ada person 2", "", 0.5),
    ]
    lens = {"targets": {"lens": {"position_m": [0, 0, 0], "radius_m": 0.05}}}
    assert looking_time(file, targets=lens).select(
        "target", "looking_s", "cannot_tell_s"
    ).rows() == [
        ("lens", 1.5, 0.5),
        ("", 0, 0.5),
        ("lens", 0, 0),
        ("", 0.5, 0),
    ]
    with pytest.raises(InputError, match="give --screen"):
        looking_time(file, targets=LEFT)


def test_smoothed_gaze_claims_no_precision(tmp_path, gazegraph):
    gazegraph("export", write_track(tmp_path / "clip.csv"), "--out", tmp_path / "out")
    row = read_rows(tmp_path / "out/summary.csv")[0]
    assert (int(row["fixations"]) > 0, row["precision_deg"]) == (True, "")


def test_quality_as_a_table(tmp_path, gazegraph):
    gazegraph("quality", write_study(tmp_path)[0], *GEOMETRY, "--out", tmp_path / "q.csv")
    rows = read_rows(tmp_path / "q.csv")
    assert [(row["participant"], float(row["data_loss"])) for row in rows] == [
        ("P1", 0),
        ("P2", 0.25),
    ]
