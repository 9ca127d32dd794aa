"""Fit, apply and compare mappings in one call each, on files, data frames or arrays."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from gazegraph.arrays import Floats
from gazegraph.errors import InputError
from gazegraph.files.storage import write_yaml
from gazegraph.mapping.base import Mapping
from gazegraph.mapping.descriptors import PolynomialDescriptor, read_polynomials
from gazegraph.mapping.files import MappingFile, load_mapping
from gazegraph.mapping.models import all_mappings, create_mapping
from gazegraph.mapping.tables import Rows, read_calibration, read_features, read_lights
from gazegraph.mapping.validation import Validation, fit_and_validate

File = str | os.PathLike[str]


@dataclass(frozen=True)
class FittedMapping:
    """A mapping with its leave-one-out `validation`, in the targets' unit."""

    mapping: Mapping
    validation: Validation

    def save(self, path: File, unit: str | None = None) -> None:
        """Write the mapping. ``gaze_mapper`` needs its `unit`: screen, px or mm."""
        stored = MappingFile.validated(self.mapping, self.validation, unit)
        write_yaml(Path(path), stored.to_document())

    def to_frame(self) -> pl.DataFrame:
        """Return each target, its prediction without it, and whether the fit ``kept`` it."""
        found = self.validation
        values = np.column_stack([found.targets, found.predictions, found.errors])
        table = pl.DataFrame(values, ["target_x", "target_y", "x", "y", "error"], orient="row")
        return table.with_columns(kept=found.kept)


@dataclass(frozen=True)
class Comparison:
    """Each model's validation, or the reason why it could not be fitted."""

    outcomes: dict[str, Validation | InputError]

    @property
    def validations(self) -> dict[str, Validation]:
        return {name: v for name, v in self.outcomes.items() if isinstance(v, Validation)}

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each model, the lowest mean error first."""
        rows = [(name, *_summary(outcome)) for name, outcome in self.outcomes.items()]
        names = "model", "mean_error", "median_error", "max_error", "note"
        return pl.DataFrame(rows, names, orient="row").sort("mean_error", maintain_order=True)


def fit_mapping(
    points: Rows,
    model: str = "default",
    *,
    camera: ArrayLike | None = None,
    lights: File | ArrayLike | None = None,
    polynomials: File | None = None,
) -> FittedMapping:
    """Fit a mapping from pupil and glints to a point of gaze, and measure its error.

    The published models follow PyEtSimul (Salari, Niehorster, Hansen and Bednarik, 2026).

    Args:
        points: A table's path, a data frame or an (n, 4 + 2 glints) array, of ``target_x,
            target_y`` in any unit and ``pupil_u, pupil_v, g0_u, g0_v, ...`` in pixels.
        model: ``default``, a published model, or one of `polynomials`.
        camera: Its (x, y) in the targets' plane and unit.
        lights: Their (n, 2) positions likewise, or a table of ``x, y``. With `camera`, they
            correct for the eye's distance.
        polynomials: A YAML file of custom polynomials.

    Raises:
        InputError: The targets are too few or on a line, or the pupil does not follow them.

    >>> points = [[100 * x, 100 * y, 9 * x, 8 * y, 0, 0] for x in range(3) for y in range(3)]
    >>> fitted = fit_mapping(points)
    >>> apply_mapping(fitted, [[4.5, 12, 0, 0]]).select(pl.col("x", "y").round()).row(0)
    (50.0, 150.0)
    """
    positions = _light_positions(camera, lights)
    mapping = create_mapping(model, camera=camera, lights=positions, polynomials=_own(polynomials))
    return FittedMapping(mapping, fit_and_validate(mapping, *read_calibration(points)))


def apply_mapping(mapping: FittedMapping | Mapping | File, samples: Rows) -> pl.DataFrame:
    """Turn pupils and glints into points of gaze.

    Args:
        mapping: What `fit_mapping` returned, or the path of a saved one.
        samples: A table's path, a data frame such as `find_pupils` gives, or an (n, 2 + 2 glints)
            array, of ``pupil_u, pupil_v, g0_u, g0_v, ...`` in pixels; NaN is missing.

    Returns:
        ``valid, x, y`` for each sample, in the unit of the calibration's targets.

    Raises:
        InputError: The mapping's file is damaged, or a column is missing.

    >>> points = [[100 * x, 100 * y, 9 * x, 8 * y, 0, 0] for x in range(3) for y in range(3)]
    >>> apply_mapping(fit_mapping(points), [[9, 8, 0, 0], [math.nan] * 4])["valid"].to_list()
    [True, False]
    """
    if isinstance(mapping, FittedMapping):
        mapping = mapping.mapping
    elif not isinstance(mapping, Mapping):
        mapping = load_mapping(Path(mapping))
    x, y = mapping.predict(read_features(samples)).T
    return pl.DataFrame({"valid": np.isfinite(x), "x": x, "y": y})


def compare_mappings(
    points: Rows,
    *,
    camera: ArrayLike | None = None,
    lights: File | ArrayLike | None = None,
    polynomials: File | None = None,
) -> Comparison:
    """Measure every model's leave-one-out error, with the arguments of `fit_mapping`.

    It judges the head at rest, where a polynomial may win and then fail at the first movement.

    Raises:
        InputError: No model can be fitted.

    >>> points = [[100 * x, 100 * y, 9 * x, 8 * y, 0, 0] for x in range(3) for y in range(3)]
    >>> compare_mappings(points).to_frame()["mean_error"][0] < 0.01
    True
    """
    positions = _light_positions(camera, lights)
    mappings = all_mappings(camera=camera, lights=positions, polynomials=_own(polynomials))
    features, targets = read_calibration(points)
    outcomes: dict[str, Validation | InputError] = {}
    for name, mapping in mappings.items():
        try:
            outcomes[name] = fit_and_validate(mapping, features, targets)
        except InputError as refusal:
            outcomes[name] = refusal
    if not (comparison := Comparison(outcomes)).validations:
        raise InputError(str(outcomes["default"]))
    return comparison


def _light_positions(camera: ArrayLike | None, lights: File | ArrayLike | None) -> Floats | None:
    if (camera is None) != (lights is None):
        raise InputError("give both the camera's and the lights' positions, or neither")
    if isinstance(lights, str | os.PathLike):
        return read_lights(Path(lights))
    return None if lights is None else np.asarray(lights, float)


def _own(polynomials: File | None) -> Sequence[PolynomialDescriptor]:
    return read_polynomials(Path(polynomials)) if polynomials else ()


def _summary(outcome: Validation | InputError) -> tuple[float, float, float, str]:
    if isinstance(outcome, InputError):
        return math.nan, math.nan, math.nan, str(outcome)
    errors = outcome.errors[np.isfinite(outcome.errors)]
    if not len(errors):
        return math.nan, math.nan, math.nan, "needs one more target to leave one out"
    counts = {
        "left out as missed": (~outcome.kept).sum(),
        "untested": np.isnan(outcome.errors).sum(),
    }
    note = "; ".join(f"{count} {what}" for what, count in counts.items() if count)
    return float(errors.mean()), float(np.median(errors)), float(errors.max()), note
