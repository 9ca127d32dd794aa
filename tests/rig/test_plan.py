import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.rig.optics import ThinLens
from gazegraph.rig.rig_file import load_rig

LENS = ThinLens(0.035, 4, 3.45e-6)


@given(st.floats(0.1, 10))
def test_the_thin_lens_obeys_gauss_and_inverts(distance):
    extension = LENS.extension(distance)
    assert 1 / distance + 1 / (0.035 + extension) == pytest.approx(1 / 0.035)
    assert LENS.focus_distance(extension) == pytest.approx(distance)


def test_depth_of_field_ends_where_the_blur_is_reached():
    assert LENS.blur_disc_px(0.5 + LENS.depth_of_field(0.5, 2) / 2, 0.5) == pytest.approx(2, 0.02)


def test_the_papers_scene_gives_the_papers_lens(gazegraph):
    plan = gazegraph("rig", "plan")
    assert "35 mm" in plan
    assert "218 px/cm" in plan
    assert "6 (3 across, 2 down)" in plan


def test_a_still_head_needs_one_fixed_camera(gazegraph):
    plan = gazegraph("rig", "plan", "--range-mm", "90X60x5")
    assert "fixed" in plan
    assert "1 (1 across, 1 down)" in plan


def test_the_planned_cameras_cover_the_range(gazegraph, tmp_path):
    gazegraph("rig", "plan", "--out", tmp_path / "rig.yaml")
    cameras = load_rig(tmp_path / "rig.yaml").narrow
    middle = np.mean([camera.position for camera in cameras], axis=0)
    x, y = np.meshgrid(np.linspace(-0.115, 0.115, 47), np.linspace(-0.065, 0.065, 27))
    eyes = middle + np.column_stack([x.ravel(), y.ravel(), np.full(x.size, 0.5)])

    def sees(camera):
        points = camera.from_wide(eyes)
        reach = (np.abs(points[:, :2]) + 0.008) / points[:, 2:] * camera.focal_length_px
        return np.all(reach < (camera.width / 2, camera.height / 2), axis=1)

    assert np.any([sees(camera) for camera in cameras], axis=0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--distance-mm 4000", "move the camera nearer"),
        ("--range-mm 900x600x100", "a rig holds 16"),
        ("--sensor-px 320x240", "would not fit"),
        ("--distance-mm 100 --focal-length-mm 50", "too near"),
    ],
)
def test_impossible_plans_are_refused(gazegraph, options, message):
    assert message in gazegraph("rig", "plan", *options.split(), fails=True)
