"""``gazegraph mapping``, from file to file."""

import cv2
import numpy as np
import polars as pl
import pytest
from support.pcr import RECTANGLE, Bench, grid

from gazegraph.errors import InputError
from gazegraph.files.storage import read_yaml
from gazegraph.files.tables import read_table
from gazegraph.mapping.jobs import apply_mapping, fit_mapping

FEATURES = ["pupil_u", "pupil_v", *(f"g{n}_{axis}" for n in range(4) for axis in "uv")]


def write(path, columns, rows):
    np.savetxt(path, rows, "%.5f", ",", header=",".join(columns), comments="")
    path.write_text(path.read_text().replace("nan", ""))
    return path


@pytest.fixture
def points(tmp_path):
    rows = np.column_stack([grid(), Bench().features(grid(), noise=0.01)])
    return write(tmp_path / "points.csv", ["target_x", "target_y", *FEATURES], rows)


def test_fit_then_apply_answers_each_row_in_order(gazegraph, points, tmp_path):
    lights, model = write(tmp_path / "lights.csv", "xy", RECTANGLE), tmp_path / "model.yaml"
    geometry = "--camera=200,300", "--lights", lights, "--unit", "mm"
    assert "default: 9 targets" in gazegraph("mapping", "fit", points, *geometry, "--out", model)
    assert read_yaml(model)["unit"] == "mm"
    samples = Bench().features(grid(2, 2), eyes=(200, 60, 680))
    samples[1], samples[2, 4:6] = np.nan, np.nan
    table, out = write(tmp_path / "samples.csv", FEATURES, samples), tmp_path / "gaze.csv"
    gazegraph("mapping", "apply", model, table, "--out", out)
    result = read_table(out, ["valid"]).numbers("valid", "x", "y")
    assert result[:, 0].tolist() == [1, 0, 1, 1]
    assert np.isnan(result[1, 1:]).all()
    assert np.nanmax(np.abs(result[:, 1:] - grid(2, 2))) < 5


def test_a_spreadsheets_table_gives_the_same_mapping(gazegraph, points, tmp_path):
    saved = tmp_path / "saved.csv"
    text = points.read_text().upper().replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    saved.write_bytes(f"\ufeffChild 7\r\n\r\n{text};;;\r\n".encode())
    for table in (points, saved):
        gazegraph("mapping", "fit", table, "--out", table.with_suffix(".yaml"))
    assert read_yaml(saved.with_suffix(".yaml")) == read_yaml(points.with_suffix(".yaml"))


def test_custom_polynomials_are_fitted_and_compared(gazegraph, points, tmp_path):
    custom, out = tmp_path / "custom.yaml", tmp_path / "comparison"
    too_many = ", ".join(f"x^{i}*y^{j}" for i in range(1, 5) for j in range(1, 4))
    custom.write_text(f"mine:\n  x: [1, x, x*y]\n  y: [1, y, x^2]\nhuge: [{too_many}]\n")
    options = "--polynomials", custom, "--out"
    assert "mine: 9" in gazegraph(
        "mapping", "fit", points, "--model=mine", *options, tmp_path / "m"
    )
    printed = gazegraph("mapping", "compare", points, *options, out)
    table = read_table(out / "models.csv", ["model"])
    errors = dict(zip(table.strings("model"), table.numbers("mean_error")[:, 0], strict=True))
    assert len(errors) == 14
    assert errors["default"] < errors["hoorman_2008"]
    assert errors["mine"] < 10
    assert "huge needs at least 12" in printed
    assert cv2.imread(str(out / "error_map.png")).std() > 10


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (("g3_v", "note"), (), "no column 'g3_v'"),
        (("g0_u", "glint"), (), "no header with the columns g0_u"),
        (("\n200.00000,10.00000", "\n,10"), (), "row 2: target_x is missing"),
        (("", ""), ("--camera=0,0",), "both the camera's and the lights'"),
        (("", ""), ("--model=best",), "no model 'best'"),
    ],
)
def test_bad_input_is_named(gazegraph, points, tmp_path, change, options, message):
    points.write_text(points.read_text().replace(*change))
    out = tmp_path / "model.yaml"
    assert message in gazegraph("mapping", "fit", points, *options, "--out", out, fails=True)
    assert not out.exists()


def test_an_input_is_never_replaced(gazegraph, points):
    assert "is an input" in gazegraph("mapping", "fit", points, "--out", points, fails=True)


def test_paths_data_frames_and_lists_give_one_mapping(points, tmp_path):
    table, samples = pl.read_csv(points), Bench().features(grid(2, 2))
    fitted = [fit_mapping(rows) for rows in (str(points), table.reverse(), table.rows())]
    fitted[0].save(str(tmp_path / "saved.yaml"), "mm")
    for mapping in (*fitted, str(tmp_path / "saved.yaml")):
        gaze = apply_mapping(mapping, samples.tolist())
        assert gaze["x", "y"].to_numpy() == pytest.approx(grid(2, 2), abs=3)
    assert fitted[0].to_frame()["kept"].to_list() == [True] * 9
    for bad in (table.drop("g0_u"), [[1, 2, 3], [1]], "no such file.csv", [["a"] * 6]):
        with pytest.raises((InputError, OSError)):
            fit_mapping(bad)
