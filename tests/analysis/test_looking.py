"""Looking time equals a count of the samples, whatever they are."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.analysis.hits import named_hits
from gazegraph.analysis.looking import Looking, time_bins
from gazegraph.analysis.sources.gaze_file import from_gaze
from gazegraph.analysis.spans import Span
from gazegraph.analysis.timeline import Timeline
from gazegraph.recordings.gaze_samples import GazeRecording

STEP = 20_000_000


def looking_at(letters):
    """One letter for each 20 ms: on `a` or `b`, elsewhere (.), lost (_) or not to be told (?)."""
    names = np.array(list(letters))
    points = np.where(names == "_", np.nan, 0.5)[:, None].repeat(2, axis=1)
    gaze = GazeRecording(Path(), "", np.arange(len(names)) / 50, "screen", {"both": points})
    recording = from_gaze(gaze)
    return recording, Looking(recording, named_hits(recording, names, ["a", "b"], names == "?"))


@given(st.text("aab._?", min_size=2, max_size=60), st.integers(0, 60), st.integers(1, 60))
def test_any_trial_gives_the_count_of_its_samples(letters, first, length):
    recording, looking = looking_at(letters)
    spans = [recording.whole, Span("", first * STEP, (first + length) * STEP)]
    times = looking.times(spans).filter(span=1)
    course = looking.time_course(spans, time_bins(recording, spans, 0.07))
    for target, seconds in times.select("target", "looking_s").rows():
        assert seconds == pytest.approx(letters[first : first + length].count(target or ".") / 50)
        assert course.filter(target=target)["looking_s"].sum() == pytest.approx(seconds)
    assert len(times) == 3 * (first < len(letters))


@pytest.mark.parametrize(
    ("letters", "looks", "shifts"),
    [
        ("aaaabaaaa", "a", 0),
        ("aaaa_____aaaa", "a", 0),
        ("aaaa....aaaa", "aa", 0),
        ("aaaa._.bbbb.aaaa", "aba", 2),
        ("aaaa" + "_" * 31 + "bbbb", "ab", 0),
        ("aaaa" + "." * 51 + "bbbb", "ab", 0),
    ],
    ids=["a slip", "a blink", "a look away", "to and fro", "a long loss", "long elsewhere"],
)
def test_looks_and_shifts(letters, looks, shifts):
    recording, looking = looking_at(letters)
    assert "".join(looking.looks["target"]) == looks
    assert looking.shifts([recording.whole])["shifts"].sum() == shifts


@given(st.lists(st.integers(0, 200), min_size=1), st.integers(0, 200))
def test_time_is_counted_once_whatever_the_stamps(stamps, cut):
    stamps = np.sort(stamps)
    runs = Timeline(stamps).where(stamps % 2 == 0)
    before, after, whole = runs.seconds_between(np.array([(0, cut), (cut, 999), (0, 999)]))
    assert before + after == pytest.approx(whole)
    assert before <= cut / 1e9 + 1e-18
