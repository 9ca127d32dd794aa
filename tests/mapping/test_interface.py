"""What holds for every model: the interface, refusals, files and custom polynomials."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from support.pcr import RECTANGLE, Bench, grid

from gazegraph.errors import InputError
from gazegraph.files.storage import dump_yaml, parse_yaml
from gazegraph.mapping import (
    PolynomialDescriptor,
    all_mappings,
    create_mapping,
    fit_and_validate,
    load_mapping,
    register_polynomial,
    save_mapping,
)
from gazegraph.mapping.descriptors import OTHER_MODELS, POLYNOMIALS
from gazegraph.mapping.files import MappingFile

every_model = pytest.mark.parametrize("name", all_mappings())
FAMILIES = ["default", "homography_gp", "stampe_1993", "zhu_ji_2005"]
TARGETS = grid(5, 3)
FEATURES = Bench().features(TARGETS, noise=0.02)


@cache
def fitted(name):
    return create_mapping(name, camera=Bench().camera, lights=RECTANGLE).fit(FEATURES, TARGETS)


@every_model
def test_saves_and_loads_to_the_same_predictions(name, tmp_path):
    save_mapping(tmp_path / "mapping.yaml", fitted(name))
    samples = Bench().features(grid(4, 4))
    found = load_mapping(tmp_path / "mapping.yaml").predict(samples)
    np.testing.assert_array_equal(found, fitted(name).predict(samples))
    assert np.abs(found - grid(4, 4)).mean() < 6


@pytest.mark.parametrize("name", FAMILIES)
def test_files_of_format_1_still_open(name):
    mapping = load_mapping(Path(__file__).parent / "fixtures" / f"{name}_1.yaml")
    assert np.abs(mapping.predict(Bench().features(grid())) - grid()).mean() < 3


@pytest.mark.parametrize("name", FAMILIES)
@given(
    st.integers(0, 14),
    st.dictionaries(st.integers(0, 11), st.floats() | st.floats(600, 680), max_size=3),
)
def test_one_sample_gives_what_a_batch_gives_whatever_its_numbers(name, row, changes):
    sample = [*FEATURES[row].tolist(), np.nan, np.nan]
    for column, value in changes.items():
        sample[column] = value
    batch = fitted(name).predict([sample, sample])[0]
    np.testing.assert_allclose(fitted(name).predict_one(sample), batch, rtol=1e-6, atol=1e-6)
    assert np.isnan(batch).all() or np.isfinite(batch).all()


@every_model
def test_too_few_or_collinear_points_are_refused_with_the_number_needed(name):
    mapping = create_mapping(name)
    few = np.repeat(TARGETS[::2][: mapping.points_needed - 1], 5, axis=0)
    line = np.linspace((0, 0), (400, 250), 12)
    for targets, cause in ((few, "there are"), (line, "collinear")):
        with pytest.raises(InputError, match=f"at least {mapping.points_needed}") as refusal:
            mapping.fit(Bench().features(targets), targets)
        assert cause in str(refusal.value)
    with pytest.raises(InputError, match="all alike"):
        mapping.fit(np.repeat(FEATURES[:1], len(TARGETS), axis=0), TARGETS)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda m: m.predict(FEATURES), "not been fitted"),
        (lambda m: m.fit(FEATURES[:, :3], TARGETS), "rows of pupil_u"),
        (lambda m: m.fit(FEATURES, TARGETS[1:]), "targets must have the shape"),
        (lambda m: m.fit(FEATURES * np.inf, TARGETS), "a value beyond"),
        (lambda m: m.fit(Bench().features(grid(15, 15)), grid(15, 15)), "at most 200"),
        (lambda m: m.fit(FEATURES, TARGETS).predict_one([1, 2, 3]), "rows of pupil_u"),
        (lambda m: m.set_params(degree=2), "no setting 'degree'"),
        (lambda _: create_mapping("stamp"), "use one of default, "),
    ],
)
def test_misuse_is_explained(use, message):
    with pytest.raises(InputError, match=message):
        use(create_mapping())


def test_leave_one_out_agrees_with_scikit_learn():
    theirs = cross_val_predict(create_mapping("second_order"), FEATURES, TARGETS, cv=LeaveOneOut())
    ours = fit_and_validate(create_mapping("second_order"), FEATURES, TARGETS)
    np.testing.assert_allclose(ours.predictions, theirs[np.lexsort(TARGETS.T[::-1])])


def test_repeated_rows_do_not_flatter_the_error():
    once = fit_and_validate(create_mapping("second_order"), FEATURES, TARGETS)
    twice = fit_and_validate(create_mapping("second_order"), [*FEATURES] * 2, [*TARGETS] * 2)
    assert twice.rms_error == pytest.approx(once.rms_error)


@pytest.mark.parametrize("name", FAMILIES)
@given(st.data())
def test_a_damaged_file_is_refused_or_still_safe_to_use(name, data):
    document = parse_yaml(dump_yaml(MappingFile(fitted(name)).to_document()), "")
    part = data.draw(st.sampled_from([document, document["fit"]]))
    junk = st.sampled_from([None, "text", 0, -1, [], [1], [[1, 2]], [[0, 0]] * 3, {}, np.nan])
    part[data.draw(st.sampled_from(list(part)))] = data.draw(junk)
    try:
        mapping = MappingFile.from_document(document, "damaged.yaml").mapping
    except InputError as error:
        refusal = str(error)
    else:
        refusal = None
        assert mapping.predict(FEATURES).shape == TARGETS.shape
    assert refusal is None or "damaged.yaml" in refusal


def test_a_registered_polynomial_is_usable_at_once_and_its_file_anywhere(tmp_path):
    register_polynomial(PolynomialDescriptor("mine", ["1", "X", "y", "x y"]))
    try:
        assert "mine" in all_mappings()
        save_mapping(tmp_path / "mine.yaml", create_mapping("mine").fit(FEATURES, TARGETS))
    finally:
        del POLYNOMIALS["mine"]
    found = load_mapping(tmp_path / "mine.yaml").predict(FEATURES)
    np.testing.assert_allclose(found, fitted("hennessey_2008").predict(FEATURES))


@pytest.mark.parametrize(
    ("name", "terms", "message"),
    [
        ("default", ["x"], "taken"),
        ("second_order", ["x"], "taken"),
        ("My own", ["x"], "a-z"),
        ("mine", ["x^-1"], "not a term"),
        ("mine", ["z"], "not a term"),
        ("mine", ["x*y", "yx"], "twice"),
        ("mine", ["1"], "needs a term in x or y"),
        ("mine", "xy", "as a list"),
    ],
)
def test_bad_polynomials_are_refused(name, terms, message):
    with pytest.raises(InputError, match=message):
        register_polynomial(PolynomialDescriptor(name, terms))


def test_every_models_name_is_reserved():
    assert {*OTHER_MODELS, *POLYNOMIALS} == set(all_mappings())
