"""``gazegraph export`` on a study whose answers are known; see `support.bags.study`."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.bags import SCREEN, at, gaze_at, header, read_rows, study, write_bag

from gazegraph.analysis import recording
from gazegraph.analysis.trials import Span, Timeline, spans
from gazegraph.arrays import angle_between
from gazegraph.graph import topics
from gazegraph.messages.base import Status
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.images import from_array
from gazegraph.messages.study import Marker, MarkerKind, Session


@pytest.fixture
def export(tmp_path, gazegraph):
    def run(messages, *options):
        gazegraph("export", write_bag(tmp_path / "b", messages), "--out", tmp_path / "o", *options)
        return lambda name: read_rows(tmp_path / "o" / f"{name}.csv")

    return run


def numbers(row, names):
    return [float(row[name] or "nan") for name in names.split()]


def test_usable_time_and_loss_by_cause(export):
    whole, first, second = export(study())("summary")
    columns = "duration_s usable_s blink_s no_face_s no_data_s"
    assert numbers(whole, columns) == pytest.approx([4, 2.8, 0.2, 0.5, 0.5])
    assert numbers(first, columns) == pytest.approx([2, 1.8, 0.2, 0, 0])
    assert numbers(second, columns) == pytest.approx([2, 1, 0, 0.5, 0.5])
    assert [first[key] for key in ("participant", "trial_number", "trial")] == [
        "P01",
        "1",
        "warm-up",
    ]
    assert numbers(first, "saccades blinks") == [1, 1]
    offset = np.degrees(angle_between(*SCREEN.rays(np.array([[0.25, 0.5], [0.26, 0.5]]))))
    assert float(first["accuracy_deg"]) == pytest.approx(offset, abs=1e-3)
    assert second["accuracy_deg"] == ""


def test_lost_time_is_not_looking_away(export):
    table = export(study())
    times = {(row["trial_number"], row["target"]): row for row in table("looking")}
    assert numbers(times["0", "toy"], "looking_s looks mean_look_s") == [1.5, 2, 0.75]
    assert numbers(times["0", "face"], "looking_s mean_look_s first_look_s") == [0.8, 1, 1]
    assert numbers(times["0", ""], "looking_s") == [0.5]
    assert numbers(times["2", "toy"], "share first_look_s") == [0.5, 1]
    # Tracking was lost between the face and the second look at the toy: no shift was seen.
    shifts = [(r["trial_number"], r["from_target"], r["to_target"]) for r in table("shifts")]
    assert shifts == [("0", "toy", "face"), ("1", "toy", "face")]


def test_a_look_that_outlasts_the_bag_counts(export):
    messages = [m for m in study() if m[0] is not topics.LOOKS and m[1].header.stamp < at(0.5)]
    (look,) = export(messages)("b/looks")
    assert (look["target"], look["duration_s"], look["interrupted"]) == ("toy", "0.500000", "1")


def test_samples_and_events(export):
    table = export(study())
    samples, events = table("b/samples"), table("b/events")
    assert len(samples) == 700
    assert numbers(samples[0], "t_s valid x_px right_pupil_mm") == [0, 1, 499.2, 4]
    assert [samples[0][key] for key in ("stimulus", "target", "left_pupil_mm")] == [
        "dot",
        "toy",
        "",
    ]
    assert (samples[290]["status"], samples[290]["screen_x"]) == ("blink", "")
    saccade = next(event for event in events if event["kind"] == "saccade")
    assert numbers(saccade, "start_s amplitude_deg") == pytest.approx([1, 19.6], rel=0.03)


def test_labels_stay_text_in_a_spreadsheet(export):
    table = export(study("=1+1", '@a,"b"\nc', "-toy"))
    assert [table("summary")[1][key] for key in ("participant", "trial")] == [
        "'=1+1",
        '\'@a,"b"\nc',
    ]
    assert table("b/samples")[0]["target"] == table("looking")[0]["target"] == "'-toy"


@pytest.mark.parametrize("count", [1, 50])
def test_a_bag_in_which_nothing_was_tracked(export, count):
    lost = [(topics.GAZE, Gaze(header(i / 30), Status.NO_FACE)) for i in range(count)]
    table = export(lost, "--video")
    assert numbers(table("summary")[0], "samples usable_s fixations") == [count, 0, 0]
    assert table("looking") == table("b/events") == []


def test_a_study_folder_with_an_empty_and_a_damaged_bag(tmp_path, gazegraph):
    folder = write_bag(tmp_path / "study", [(topics.SESSION, Session(header(0)))])
    for name, participant in [("a/bag", "P02"), ("b/bag", "P01"), ("c", "P03")]:
        write_bag(folder / name, study(participant))
    (folder / "c/bag_0.mcap").write_bytes(b"")
    errors = gazegraph("export", folder, "--out", tmp_path, "--summary-only", fails=True)
    assert "passed over" in errors
    assert f"{folder / 'c'} is damaged" in errors
    rows = read_rows(tmp_path / "summary.csv")[::3]
    assert [(row["participant"], row["bag"]) for row in rows] == [
        ("P01", "b_bag"),
        ("P02", "a_bag"),
    ]


def test_too_many_samples_are_refused(tmp_path, gazegraph, monkeypatch):
    monkeypatch.setattr(recording, "MAX_SAMPLES", 10)
    bag = write_bag(tmp_path / "b", study())
    assert "limit of 10 gaze samples" in gazegraph("export", bag, "--out", tmp_path, fails=True)


def test_video_keeps_room_and_gaze_on_one_clock(export, tmp_path):
    messages = [(topics.GAZE, gaze_at(i / 100)) for i in range(100)]
    for index in range(10):
        picture = np.full((36, 64), 20 * index, np.uint8)
        messages.append((topics.WIDE_COLOR, from_array(header(index / 10), picture)))
    export(messages, "--video")
    video = cv2.VideoCapture(str(tmp_path / "o/b/video.mp4"))
    frames = [video.read()[1] for _ in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT)))]
    video.release()
    assert [round(frame[:, 640:].mean() / 20) for frame in frames] == [i // 3 for i in range(30)]


@pytest.mark.parametrize(
    ("markers", "expected"),
    [
        ("+a -a +b -b", [("a", 1, 2), ("b", 3, 4)]),
        ("+a +b", [("a", 1, 2), ("b", 2, 9)]),
        ("+block +a - -block", [("block", 1, 4), ("a", 2, 3)]),
        ("-a +a -a -a", [("a", 0, 1), ("a", 2, 3)]),
    ],
    ids=["paired", "never ended", "nested", "begun before the bag"],
)
def test_markers_become_trials(markers, expected):
    kinds = {"+": MarkerKind.TRIAL_START, "-": MarkerKind.TRIAL_END}
    sent = [Marker(header(i), kinds[w[0]], w[1:]) for i, w in enumerate(markers.split(), 1)]
    found = spans(reversed(sent), *kinds.values(), Span("", at(0), at(9)))
    assert [(s.label, s.start, s.end) for s in found] == [(n, at(a), at(b)) for n, a, b in expected]


@given(st.lists(st.integers(0, 200), min_size=1), st.integers(0, 200))
def test_time_is_counted_once_whatever_the_stamps(stamps, cut):
    timeline, states = Timeline(np.array(stamps)), np.array(stamps) % 2
    before, after, whole = (
        timeline.seconds(states, 2, Span("", *ends)) for ends in [(0, cut), (cut, 999), (0, 999)]
    )
    assert before + after == pytest.approx(whole)
    assert before.sum() <= cut / 1e9 + 1e-18
