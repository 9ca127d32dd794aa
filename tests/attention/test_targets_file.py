import math
import re
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.attention.targets_file import read_targets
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
    ],
)
def test_mistakes_are_named(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        read(tmp_path, text)


values = st.recursive(st.none() | st.floats() | st.text(max_size=3), st.lists, max_leaves=5)
keys = st.sampled_from(["position_m", "radius_m", "screen", "size_m", "frame", "direction"])


@given(st.dictionaries(keys, values))
def test_any_entry_is_read_or_refused(tmp_path_factory, entry):
    with suppress(InputError):
        (target,) = read(tmp_path_factory.getbasetemp(), yaml.dump({"targets": {"a": entry}}))
        assert all(map(math.isfinite, target.pose.position))
