"""What the report says, and that it is one inert page."""

import re
from html.parser import HTMLParser

import pytest
from support.bags import header, study, write_bag
from support.simulated_bags import simulation

from gazegraph.analysis.accuracy import distortion, truth_error
from gazegraph.graph import topics
from gazegraph.messages.base import Status
from gazegraph.messages.diagnostics import DiagnosticArray, DiagnosticStatus, Level
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Terms
from gazegraph.views.report import write_report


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
    recording = write_report(write_bag(tmp_path / "bag", lost), tmp_path / "r.html")
    text = Page(tmp_path / "r.html").text
    assert "Too far 1.00 s 100.0%" in text
    assert not re.search(r"\bnan\b", text)
    assert truth_error(recording) is None


def test_the_distortion_shrinks_from_before_to_after(tmp_path):
    with simulation("screen", tmp_path / "bag", 120) as rig:
        rig.run(15)
    recording = write_report(tmp_path / "bag", tmp_path / "r.html")
    field, error = distortion(recording), truth_error(recording)
    assert field.error_deg(field.after) < error.median_deg < field.error_deg(field.before)
    assert "before and after recalibration" in Page(tmp_path / "r.html").text


@pytest.mark.parametrize(("rig", "pictures"), [("corneal", 8), ("infrared", 4)])
def test_camera_rigs_get_pictures_of_the_eye(tmp_path, rig, pictures):
    with simulation(rig, tmp_path / "bag", 30) as running:
        running.run(0.3)
    write_report(tmp_path / "bag", tmp_path / "r.html")
    sources = Page(tmp_path / "r.html").sources
    assert sum(source.startswith("data:image/jpeg") for source in sources) == pictures


def test_it_cannot_replace_a_part_of_the_bag(tmp_path, gazegraph):
    bag = write_bag(tmp_path, study())
    assert ".html" in gazegraph("report", bag, "--out", bag / "metadata.yaml", fails=True)


def test_a_folder_of_sessions_needs_a_choice(tmp_path, gazegraph):
    for name in ("P01", "P02"):
        write_bag(tmp_path / name, study(name))
    assert "several bags" in gazegraph("report", tmp_path, "--out", tmp_path / "r.html", fails=True)
