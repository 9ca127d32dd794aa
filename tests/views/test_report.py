"""What the report says, and that it is one inert page."""

import math
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from support.bags import SCREEN, at, gaze_at, header, study, write_bag
from support.simulated_bags import simulation
from support.studies import GEOMETRY, SIZES, write_gaze, write_study, write_track

from gazegraph.analysis.distortion import distortion
from gazegraph.analysis.sources.bag import read_bag
from gazegraph.files.storage import dump_yaml
from gazegraph.graph import topics
from gazegraph.messages.base import Status
from gazegraph.messages.calibration import CalibrationPoint, Run, RunKind, RunState, Validation
from gazegraph.messages.diagnostics import DiagnosticArray, DiagnosticStatus, Level
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Calibration, Marker, MarkerKind, Terms
from gazegraph.recordings.bag_reader import Bag
from gazegraph.saccades.warps import IDENTITY
from gazegraph.views import plots
from gazegraph.views.report import report


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text())
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f" {data} "


def test_figures_attribution_and_problems_with_labels_kept_as_text(tmp_path, gazegraph):
    label = '"><script>$\\x{{ 1 }}$</script>'
    unplugged = DiagnosticStatus(Level.ERROR, "/tobii_driver", "it is unplugged")
    messages = [
        *study(label, label, label),
        (topics.TERMS, Terms(header(0), "Eye tracking by Tobii", True)),
        (topics.DIAGNOSTICS, DiagnosticArray(header(3), [unplugged])),
    ]
    gazegraph("report", write_bag(tmp_path / "bag", messages), "--out", tmp_path / "r.html")
    page = Page(tmp_path / "r.html")
    for words in (
        "70.0% usable, of 4.0 s",
        "No data 0.50 s 12.5%",
        f"{label} 1.50 s 54% 2 0.75 s",
        f"{label} \N{RIGHTWARDS ARROW} face 1",
        "according to the stimuli",
        "Eye tracking by Tobii",
        "/tobii_driver 3 s 3 s it is unplugged",
    ):
        assert words in page.text
    assert "script" not in page.tags
    assert all(source.startswith("data:image/") for source in page.sources)


def test_a_recording_without_one_valid_sample(tmp_path):
    lost = [(topics.GAZE, Gaze(header(index / 30), Status.TOO_FAR)) for index in range(30)]
    written = report(write_bag(tmp_path / "bag", lost), tmp_path / "r.html")
    text = Page(tmp_path / "r.html").text
    assert "Too far 1.00 s 100.0%" in text
    assert not re.search(r"\bnan\b", text)
    assert written.truth_errors == []


def test_the_error_after_recalibration_is_that_of_the_published_gaze(tmp_path):
    """The correction was right, and was dropped at the very end."""
    messages = [
        (topics.SCREEN, SCREEN.to_message(at(0))),
        (topics.MARKERS, Marker(header(0), MarkerKind.STIMULUS_ON, "dot", 0.5, 0.5)),
        (topics.WARP, Calibration(header(0.99), "", "head", "")),
    ]
    for time in range(100):
        messages += [
            (topics.GAZE_RAW, gaze_at(time / 100, 0.52)),
            (topics.GAZE, gaze_at(time / 100)),
        ]
    with Bag(write_bag(tmp_path / "bag", messages)) as bag:
        field = distortion(read_bag(bag)[0])
    assert [field.error_deg(p) for p in (field.before, field.after)] == pytest.approx(
        [1, 0], abs=0.01
    )


def test_calibrations_validations_and_cancelled_runs_are_listed(tmp_path):
    identity = dump_yaml(IDENTITY.to_document())
    messages = [
        (topics.TRACKER, Calibration(header(1), "", "solve", "points: 9", math.radians(0.12))),
        (
            topics.VALIDATION,
            Validation(header(2), "", math.radians(0.18), 0, [CalibrationPoint("")]),
        ),
        (topics.RUN, Run(header(3), "", at(2.5), RunKind.CALIBRATION, RunState.CANCELLED, 2, 9)),
        (topics.WARP, Calibration(header(3.5), "", "head", identity)),
    ]
    report(write_bag(tmp_path / "bag", [*study(), *messages]), tmp_path / "r.html")
    text = Page(tmp_path / "r.html").text
    for words in (
        "0.18° accuracy: mean error in validation",
        "0.12° the calibration's own error",
        "validation at 1 of 1 points 0.18° 2.0 s",
        "calibration cancelled at 2 of 9",
        "warp: none (head)",
    ):
        assert words in text


@pytest.mark.parametrize(("rig", "pictures"), [("corneal", 8), ("infrared", 4)])
def test_camera_rigs_get_pictures_of_the_eye(tmp_path, rig, pictures):
    with simulation(rig, tmp_path / "bag", 30) as running:
        running.run(0.3)
    report(tmp_path / "bag", tmp_path / "r.html")
    assert len(re.findall('alt="The (eye|person)', (tmp_path / "r.html").read_text())) == pictures
    assert (tmp_path / "r.html").stat().st_mode & 0o077 == 0


def test_it_cannot_replace_a_part_of_the_bag(tmp_path, gazegraph):
    bag = write_bag(tmp_path, study())
    assert ".html" in gazegraph("report", bag, "--out", bag / "metadata.yaml", fails=True)


def test_a_bag_with_sessions_inside_it_gives_them_all(tmp_path):
    write_bag(tmp_path / "bag", study("")[:60])
    write_bag(tmp_path / "bag/P02_today", study("P02")[:60])
    written = report(tmp_path / "bag", tmp_path / "r.html")
    assert written.to_frame()["participant"].to_list() == ["bag", "P02"]
    assert Page(tmp_path / "r.html").text.count("Gaze over time") == 2


def test_others_in_view_count_in_no_mean(tmp_path, monkeypatch):
    monkeypatch.setattr("gazegraph.views.report.MOST_IN_FULL", 0)
    (tmp_path / "t.csv").write_text("start_s,end_s\n0,2")
    report(
        write_track(tmp_path / "clip.csv"),
        tmp_path / "r.html",
        sides=True,
        trials=tmp_path / "t.csv",
    )
    assert "Overall left 2.00 s 100% 100% 1" in Page(tmp_path / "r.html").text


def test_a_time_course_ends_with_most_of_its_trials(tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(plots, "course", lambda lines, *_: drawn.append(lines[0][1]) or "")
    rows = "".join(f"{start},{start + (1 if start < 5 else 4)}\n" for start in range(6))
    (tmp_path / "trials.csv").write_text("start_s,end_s\n" + rows)
    options = {
        "trials": tmp_path / "trials.csv",
        "targets": {"targets": {"a": {"screen": [0, 0, 1, 1]}}},
    }
    report(
        write_gaze(tmp_path / "P1.csv", np.full(900, 250.0)),
        tmp_path / "r.html",
        **options,
        **SIZES,
    )
    assert drawn[0][:, 0].max() == pytest.approx(0.95)


def test_a_study_of_gaze_files(tmp_path, gazegraph, monkeypatch):
    monkeypatch.setattr("gazegraph.views.report.MOST_IN_FULL", 1)
    words = write_study(tmp_path, condition="<b>hard")
    (tmp_path / "study/P3").mkdir()
    (tmp_path / "study/P3/gaze.csv").write_text("t_s,x_px,y_px\n")
    options = *GEOMETRY, "--min-tracked", 0.8, "--out", tmp_path / "r.html"
    assert "P3" in gazegraph("report", *words, *options, fails=True)
    text = Page(tmp_path / "r.html").text
    for said in (
        "3 trials kept, of 4",
        "condition: <b>hard familiar 1.50 s 75% 75% 1",
        "condition: easy familiar 0.75 ± 0.25 s",
        "P2 P2/gaze.csv, trial second less than 0.8 of the time tracked 50%",
        "P3 P3/gaze.csv",
        "novel left 2 recordings",
    ):
        assert said in text
