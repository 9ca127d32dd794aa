"""Lab Streaming Layer, in and out, with the real liblsl."""

import importlib.util
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lsl_lab
from support.expectations import need_namespaces, unavailable

from gazegraph.devices.lsl_streams import marker_text, parse_marker
from gazegraph.devices.lsl_tracker import Channel, eye_channels
from gazegraph.errors import InputError
from gazegraph.messages.base import Header
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.sim.tobii_viewer import USUAL_SCREEN


@pytest.mark.live
def test_gaze_and_markers_pass_both_ways_with_their_times_of_capture():
    need_namespaces()
    if not importlib.util.find_spec("pylsl"):
        unavailable("pylsl is not installed")
    seen = lsl_lab.in_a_namespace(seconds=1)
    assert max(seen["in_ms"], seen["through_ms"], seen["marker_ms"]) < 1
    assert seen["recorded"] == {"7": "TRIAL_START", "ours": "NOTE"}
    assert seen["heard"] == [["ours"]]
    point = [seen["sample"][kind] for kind in ("ScreenX", "ScreenY", "Confidence")]
    assert point == pytest.approx([0.25, 0.5, 1], abs=1e-3)


def test_each_eyes_channels_are_found_by_their_metadata():
    channels = [
        Channel("", eye, kind, unit)
        for eye in ("Right", "left")
        for kind, unit in (("ScreenY", "normalized"), ("ScreenX", "normalized"), ("Diameter", "mm"))
    ]
    left, right = eye_channels(channels, {}, USUAL_SCREEN)
    eye = right.read([0.1, 0.2, 4.0, 0.0, 0.0, 0.0])
    assert (eye.x, eye.y, eye.pupil) == (0.2, 0.1, 0.004)
    assert left.read([0.1, 0.2, 4.0, 0.0, 0.0, 0.0]) is None
    assert left.read([0.1, 0.2, 4.0, math.nan, 0.5, 4.0]) is None


def test_a_stream_without_metadata_is_not_guessed_at():
    channels = [Channel("FPOGX", "", "", ""), Channel("FPOGY", "", "", "")]
    named = {"x": "FPOGX", "y": "FPOGY"}
    for options, cause in (({}, "FPOGX, FPOGY"), (named, "unit=pixels"), ({"x": "X"}, "among")):
        with pytest.raises(InputError, match=cause):
            eye_channels(channels, options, USUAL_SCREEN)
    left, _ = eye_channels(channels, named | {"unit": "pixels"}, USUAL_SCREEN)
    assert left.read([960, 270])[:2] == (0.5, 0.25)


@given(st.sampled_from(MarkerKind), st.text("ab 1é").map(str.strip))
def test_a_marker_survives_its_text(kind, label):
    back = parse_marker(marker_text(Marker(Header(5), kind, label)), 5)
    assert (back.header.stamp, back.kind, back.label) == (5, kind, label)
