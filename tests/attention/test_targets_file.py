import math
import re
from contextlib import suppress

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.attention.targets_file import parse_targets, read_targets, read_targets_file
from gazegraph.errors import InputError
from gazegraph.messages.attention import Shape
from gazegraph.paths import share_directory

CONFIG = share_directory() / "config"


def read(folder, text, encoding="utf-8"):
    path = folder / "targets.yaml"
    path.write_bytes(text.encode(encoding))
    return read_targets(path)


def test_every_form_in_the_example_reads(tmp_path):
    text = re.sub(r"# (.*: \{)", r"\1", (CONFIG / "targets.yaml").read_text())
    eyes, bell, table, window, picture, gripper = read(tmp_path, text)
    assert (eyes.eye_contact, eyes.radius, bell.radius) == (True, 0.06, 0)
    assert (table.shape, table.width, table.height) == (Shape.PLANE, 0.8, 0.5)
    assert table.pose.orientation == pytest.approx((0.5**0.5, 0, 0, 0.5**0.5))
    assert window.angular_radius == math.radians(10)
    assert (picture.shape, picture.right, gripper.frame_id) == (Shape.SCREEN, 0.45, "tool0")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_type_it(tmp_path, encoding):
    text = "Frame: base\r\n\r\nTargets:\r\n  Bär:\r\n    Position_m: [1e-1, '0', .5]\r\n"
    (bear,) = read(tmp_path, text, encoding)
    assert (bear.name, bear.frame_id, bear.pose.position) == ("Bär", "base", (0.1, 0, 0.5))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("toy: {position_m: [0, 0, 0]}", "'toy' does not belong here"),
        ("targets: [toy]", "write 'targets:'"),
        ("targets: {no: {position_m: [0, 0, 0]}}", "put the name in quotes"),
        ("targets: {a: {position_m: [0,1, 0, 0]}}", "3 numbers in brackets, with decimal points"),
        ("targets: {a: {position_m: [0, 0, 0], radius_m: 0,05}}", "does not belong here"),
        (
            "targets: {a: {position: [0, 0, 0]}}",
            "'position' does not belong here; use .*position_m",
        ),
        ("targets: {a: {screen: [0, 0, 1, 1], radius_m: 1}}", "'radius_m' does not belong"),
        ("targets: {a: {screen: [100, 100, 500, 400]}}", "not in pixels"),
        ("targets: {a: {size_m: [1, 1]}}", "give position_m"),
        ("targets: {a: {position_m: [0, 0, 0], radius_m: -1}}", "negative"),
        ("targets: {a: {position_m: [0, 0, 0]}, a: {position_m: [1, 0, 0]}}", "given twice"),
        ("version: 2\ntargets: {}", "upgrade gazegraph"),
        ("stimuli: {a: {b: {screen: [0, 0, 1, 1]}}}", "a graph needs 'targets:'"),
        ("targets: {a: {ellipse: [0, 0, 1, 1]}}", "a graph takes still rectangles"),
        ("stimuli: {s: {a: {polygon: [[0, 0], [1, 1]]}}}", "stimulus 's': the target 'a': a poly"),
        ("stimuli: {01: {a: {screen: [0, 0, 1, 1]}}}", "put the name in quotes"),
        ("targets: {a: {screen: [0.5, 0, 0.2, 1]}}", "in that order"),
        ("targets: {a: {screen: {2: [0, 0, 1, 1], 1: [0, 0, 1, 1]}}}", "in seconds, in order"),
        ("screen_px: [800, 600]\ntargets: {a: {screen: [0, 0, 0.5, 1]}}", "are in pixels"),
    ],
)
def test_mistakes_are_named(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        read(tmp_path, text)


values = st.recursive(st.none() | st.floats() | st.text(max_size=3), st.lists, max_leaves=5)
keys = st.sampled_from(
    ["position_m", "radius_m", "screen", "size_m", "frame", "direction", "polygon"]
)


@given(st.dictionaries(keys, values))
def test_any_entry_is_read_or_refused(tmp_path_factory, entry):
    with suppress(InputError):
        (target,) = read(tmp_path_factory.getbasetemp(), yaml.dump({"targets": {"a": entry}}))
        assert all(map(math.isfinite, target.pose.position))


def test_the_areas_of_the_example_hold_what_they_should():
    sun, hill, car = read_targets_file(CONFIG / "targets.yaml").stimuli["chase"].values()
    points, start = np.array([[0.875, 0.2], [0.81, 0.06], [0.3, 0.7], [0.1, 0.7]]), np.zeros(4)
    assert sun.holds(points, start).tolist() == [True, False, False, False]
    assert hill.holds(points, start).tolist() == [False, False, True, False]
    middle, end = np.full((3, 2), 0.5), np.tile([0.9, 0.5], (2, 1))
    assert car.holds(middle, np.array([0, 1.25, 2.5])).tolist() == [False, True, False]
    assert car.holds(end, np.array([2.5, 2.6])).tolist() == [True, False]


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 6)), min_size=1))
def test_areas_that_tile_the_screen_hold_each_pixel_once(pixels):
    halves = {"a": {"screen": [0, 0, 4, 6]}, "b": {"screen": [4, 0, 8, 6]}}
    areas = parse_targets({"screen_px": [8, 6], "targets": halves}, "").targets.values()
    points = np.array(pixels) / (8, 6)
    assert (sum(area.holds(points, points[:, 0]) for area in areas) == 1).all()
