"""``gazegraph export`` on a study whose answers are known; see `support.bags.study`."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.bags import SCREEN, at, attention_to, gaze_at, header, read_rows, study, write_bag

from gazegraph import looking_time
from gazegraph.analysis.sources import bag as bag_source
from gazegraph.analysis.spans import Span, spans
from gazegraph.arrays import angle_between
from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.messages.attention import Shape, Target, Targets
from gazegraph.messages.base import Status
from gazegraph.messages.calibration import Run, RunKind, RunState, Validation
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.images import from_array
from gazegraph.messages.study import Calibration, Marker, MarkerKind, Session
from gazegraph.recordings.bag_writer import BagWriter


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


def test_an_option_for_files_is_refused_for_bags(tmp_path):
    (tmp_path / "P1_0.mcap").touch()
    with pytest.raises(InputError, match="--origin does not apply"):
        looking_time(tmp_path / "P1_0.mcap", origin="centre")


def test_too_many_samples_are_refused(tmp_path, gazegraph, monkeypatch):
    monkeypatch.setattr(bag_source, "MAX_SAMPLES", 10)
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


def trial(name, start, end):
    kinds = {MarkerKind.TRIAL_START: start, MarkerKind.TRIAL_END: end}
    return [(topics.MARKERS, Marker(header(time), kind, name)) for kind, time in kinds.items()]


def on_screen(times, x):
    both = topics.GAZE_RAW, topics.GAZE
    samples = [(topic, gaze_at(time, x(time))) for time in times for topic in both]
    return [(topics.SCREEN, SCREEN.to_message(at(0))), *samples]


def halves(time, left, right):
    sides = {left: 0, right: 0.5}
    areas = [Target(n, Shape.SCREEN, left=x, right=x + 0.5, bottom=1) for n, x in sides.items()]
    return topics.ALL_TARGETS, Targets(header(time), areas)


def test_areas_count_samples_and_not_the_robots_steadied_looks(export):
    messages = on_screen(
        np.arange(200) / 100, lambda t: 0.505 if round(100 * t) % 10 > 6 else 0.495
    )
    steadied = [attention_to(gaze, "a") for topic, gaze in messages if topic is topics.GAZE]
    table = export([*messages, halves(0, "a", "b"), *((topics.ATTENTION, a) for a in steadied)])
    assert [float(row["share"]) for row in table("looking")] == [0.7, 0.3, 0]


def test_swapping_areas_before_a_still_eye_makes_no_phantom_look_or_shift(export):
    messages = on_screen(np.arange(200) / 100, lambda _: 0.2)
    messages += [halves(0, "a", "b"), halves(1.005, "b", "a")]
    table = export([*messages, *trial("first", 0, 1.005), *trial("second", 1.005, 2)])
    counts = [(r["trial"], r["target"], r["looks"], r["fixations"]) for r in table("looking")[3:]]
    assert [row for row in counts if row[2] not in ("0", "")] == [
        ("first", "a", "1", "1"),
        ("second", "b", "1", "1"),
    ]
    assert table("shifts") == []


def test_what_cannot_be_told_is_not_elsewhere(export):
    gazes = [gaze_at(index / 30) for index in range(60)]
    judged = [attention_to(gaze, "camera") for gaze in gazes]
    judged[15:] = [replace(each, status=Status.UNSURE) for each in judged[15:]]
    table = export([*((topics.GAZE, g) for g in gazes), *((topics.ATTENTION, a) for a in judged)])
    camera, elsewhere = table("looking")
    assert numbers(camera, "looking_s share cannot_tell_s") == pytest.approx([0.5, 1, 1.5], 1e-4)
    assert numbers(elsewhere, "looking_s") == [0]


def test_everyone_in_view_is_exported_once(export):
    messages = []
    for index in range(40):
        for person, target in {3: "toy", 5: "person 3"}.items():
            gaze = replace(gaze_at(index / 20), person=person)
            seen = attention_to(gaze, target)
            messages += [(topics.GAZE, gaze), (topics.ATTENTION, seen)] * (person == 3)
            in_view = person == 3 or index >= 10
            messages += [(topics.PEOPLE_GAZE, gaze), (topics.PEOPLE_ATTENTION, seen)] * in_view
    table = export(messages)
    times = [(r["participant"], r["target"], float(r["looking_s"])) for r in table("looking")]
    assert times[::2] == [("b", "toy", 2), ("b person 5", "person 3", 1.5)]
    assert numbers(table("summary")[1], "no_face_s person") == [0.5, 5]
    assert len(table("b/person_5/samples")) == 40


@pytest.mark.parametrize("step", [0.4, 2, 3600])
def test_a_clock_that_steps_back_keeps_the_trials_apart(tmp_path, gazegraph, step):
    with BagWriter(tmp_path / "b", "") as writer:
        for name, start, x in [("first", 0, 0.2), ("second", 2 - step, 0.8)]:
            messages = on_screen(start + np.arange(200) / 100, lambda _, x=x: x)[start != 0 :]
            messages += [
                *trial(name, start + 0.1, start + 1.9),
                *[halves(0, "a", "b")][start != 0 :],
            ]
            for topic, message in sorted(messages, key=lambda pair: pair[1].header.stamp):
                writer.write(topic, message, message.header.stamp)
    gazegraph("export", tmp_path / "b", "--out", tmp_path / "o")
    rows = [row for row in read_rows(tmp_path / "o/looking.csv") if float(row["looking_s"])]
    assert [(r["trial"], r["target"], *numbers(r, "start_s looking_s")) for r in rows] == [
        ("", "a", 0, 2),
        ("", "b", 0, 2),
        ("first", "a", 0.1, 1.8),
        ("second", "b", 2.1, 1.8),
    ]


def test_accuracy_is_of_the_calibration_in_force_and_of_no_cancelled_run(export, tmp_path):
    """Gaze is far off at all targets but the last."""
    messages = on_screen(np.arange(500) / 100, lambda time: 0.5 if time >= 4 else 0.6)
    messages += [
        (topics.MARKERS, Marker(header(t), MarkerKind.STIMULUS_ON, "dot", 0.5, 0.5))
        for t in range(5)
    ]
    messages += [
        (topics.TRACKER, Calibration(header(1.9), "", "solve", "points: 9")),
        (topics.RUN, Run(header(3.9), "", at(2), RunKind.VALIDATION, RunState.CANCELLED)),
        (topics.VALIDATION, Validation(header(1), "", math.radians(3))),
    ]
    assert numbers(export(messages)("summary")[0], "accuracy_deg") == [0]
    (tmp_path / "b").rename(tmp_path / "earlier")
    validated = topics.VALIDATION, Validation(header(4.9), "", math.radians(0.18))
    assert numbers(export([*messages, validated])("summary")[0], "accuracy_deg") == [0.18]


def test_an_older_bag_has_its_validation_in_a_note(export):
    words = "validation: accuracy 0.18°, scatter 0.05°, at 4 of 5 points"
    table = export([*study(), (topics.MARKERS, Marker(header(3), MarkerKind.NOTE, words))])
    assert numbers(table("summary")[0], "accuracy_deg") == [0.18]


def test_a_marker_without_a_place_has_empty_cells(export):
    note = topics.MARKERS, Marker(header(3), MarkerKind.NOTE, "sneeze", 0.0, 0.0)
    table = export([*study(), note])
    assert [table("b/markers")[-1][name] for name in ("label", "screen_x")] == ["sneeze", ""]
    assert [look["target"] for look in table("b/steadied_looks")] == ["toy", "face", "toy"]


def test_nothing_of_one_participant_stays_beside_the_next(tmp_path, gazegraph):
    out = tmp_path / "out"
    first, second = (write_bag(tmp_path / name / "bag", study(name)[:60]) for name in ("P1", "P2"))
    gazegraph("export", first, "--out", out, "--video", "--pictures")
    assert (out / "bag/video.mp4").stat().st_mode & 0o077 == 0
    (out / "bag/notes.txt").write_text("the user's own")
    gazegraph("export", second, "--out", out, "--summary-only")
    left = [path.name for path in out.glob("*/**/[!.]*") if path.is_file()]
    assert left == ["notes.txt"]


def test_a_partial_bag_of_a_killed_run_is_not_taken(tmp_path, gazegraph):
    for name in ("P1", ".P2.123.partial"):
        write_bag(tmp_path / "study" / name, study(name)[:60])
    assert "1 recording " in gazegraph("export", tmp_path / "study", "--out", tmp_path / "out")


def test_trials_and_targets_may_be_given_afterwards(export, tmp_path):
    (tmp_path / "t.csv").write_text("trial,start_s,end_s\nlate,3,4\n")
    (tmp_path / "t.yaml").write_text("targets: {middle: {ellipse: [0.4, 0.4, 0.6, 0.6]}}")
    table = export(study(), "--trials", tmp_path / "t.csv", "--targets", tmp_path / "t.yaml")
    assert (table("looking")[2]["trial"], table("looking")[2]["looking_s"]) == ("late", "0.470000")
