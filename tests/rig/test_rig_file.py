from dataclasses import replace
from math import isnan
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.errors import InputError
from gazegraph.paths import share_directory
from gazegraph.rig.rig_file import load_rig, save_rig

DEFAULT = (share_directory() / "config" / "rig.yaml").read_text()


def edited(tmp_path, old, new):
    assert old in DEFAULT
    path = tmp_path / "rig.yaml"
    path.write_text(DEFAULT.replace(old, new, 1))
    return path


def test_a_saved_rig_reads_the_same(tmp_path):
    save_rig(tmp_path / "rig.yaml", load_rig())
    assert load_rig(tmp_path / "rig.yaml") == load_rig()


def test_format_1_opens():
    rig = load_rig(Path(__file__).with_name("rig_format_1.yaml"))
    assert rig.camera("narrow2").position == (0.04, 0.04, 0)
    assert rig.camera("narrow2").rotation[1] == pytest.approx(np.radians(4))
    assert isnan(rig.camera("narrow").motor("grbl").per_mm)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("f_number", "F_Number"),
        ("focal_length_px: 10000", "focal_length_px: 1e4"),
        ("[24000, 42000]", "[42000, 24000]"),
        ("axis: B", "axis: b"),
        ("# The cameras", "\ufeff\r\n# The cameras"),
    ],
)
def test_other_spellings_mean_the_same(tmp_path, old, new):
    assert load_rig(edited(tmp_path, old, new)) == load_rig()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 2", "upgrade"),
        ("f_number: 5.6", "f_numbr: 5.6", "unknown entry 'f_numbr'; use f_number"),
        ("f_number: 5.6", "f_number: 5,6", "f_number must be a number"),
        ("f_number: 5.6", "f_number: .nan", "f_number must be a number"),
        ("f_number: 5.6", "", "lacks 'f_number'"),
        ("[0, 0.04, 0]", "[0, 40, 0]", "position_m must be a list of 3 numbers from -3 to 3"),
        ("[0, 0.04, 0]", "[0, 0,04, 0]", "list of 3"),
        ("name: narrow", "name: my camera", "ROS name"),
        ("frame_id: narrow_", "frame_id: wide_", "share"),
        ("[24000, 42000]", "[0, 70000]", "travel"),
        ("per_mm: 4000", "per_mm: 0", "other than zero"),
        ("[M240 B600]", "[G0 B1]", "setup"),
        ("scf4:", "tic:", "unknown entry 'tic'"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load_rig(edited(tmp_path, old, new))


@given(st.integers(0, len(DEFAULT) - 1), st.text("019.,:-[]# \nxé", max_size=3))
def test_a_slip_of_the_keys_never_crashes(tmp_path_factory, place, typed):
    path = tmp_path_factory.getbasetemp() / "slip.yaml"
    path.write_text(DEFAULT[:place] + typed + DEFAULT[place + 1 :], encoding="utf-8")
    try:
        outcome = load_rig(path).narrow[0].name
    except InputError as error:
        outcome = str(error)
    assert "slip.yaml" in outcome or outcome.isidentifier()


@given(st.tuples(*[st.floats(-1.5, 1.5)] * 3))
def test_pose_and_axes_agree(rotation):
    camera, point = replace(load_rig().narrow[0], rotation=rotation), np.array([0.1, -0.2, 0.5])
    *axis, w = camera.pose.orientation
    turned = point + 2 * np.cross(axis, np.cross(axis, point) + w * point)
    assert camera.to_wide(point) == pytest.approx(turned + camera.position)
    assert camera.from_wide(camera.to_wide(point)) == pytest.approx(point)
