"""The interface that every mapping shares, in scikit-learn's manner."""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazegraph.arrays import Floats, Integers
from gazegraph.errors import InputError
from gazegraph.files.storage import Document

Complexes = NDArray[np.complex128]
"""Points of a plane as x + iy."""
Numbers = Any
"""One sample's plain number, or an array of many: one formula serves both, each at its speed."""
M = TypeVar("M", bound="Mapping")

NOWHERE = complex(math.nan, math.nan)
MAX_TARGETS = 200
MAX_ROWS = 100_000
MAX_GLINTS = 16
_MAX_COORDINATE = 1e9
_ROWS_IN_CACHE = 4096


class Mapping(ABC):
    """Maps pupil and glints to a point of gaze. Subclasses are dataclasses of their settings.

    A row of features is ``pupil_u, pupil_v, g0_u, g0_v, g1_u, ...`` with NaN for what is missing.
    Targets may be in any unit, and predictions are in the same. A row that cannot be mapped
    gives NaN.
    """

    _fitted = False

    @property
    @abstractmethod
    def name(self) -> str:
        """The name by which commands and files know the model."""

    @property
    @abstractmethod
    def points_needed(self) -> int:
        """The fewest different targets that determine the model."""

    @property
    @abstractmethod
    def light_count(self) -> int:
        """How many glints made a steady pattern at calibration."""

    @property
    def head_error(self) -> float:
        """Radians that 2 cm of head movement in depth typically add to the error."""
        return math.radians(1.1)

    def fit(self: M, features: ArrayLike, targets: ArrayLike) -> M:
        """Fit to (n, 2 + 2 glints) features and (n, 2) targets, which may repeat.

        Rows without a pupil, a glint or a target are passed over. `rejected_` then holds the
        (k, 2) targets that the model left out as missed. Raises `InputError` if the points are too
        few, lie on a line or cannot determine the model.
        """
        rows, goals = as_features(features), np.asarray(targets, float)
        if goals.shape != (len(rows), 2):
            raise InputError(f"targets must have the shape ({len(rows)}, 2), not {goals.shape}")
        if len(rows) > MAX_ROWS:
            raise InputError(f"a calibration may have at most {MAX_ROWS} rows; thin it out")
        if (np.abs(rows) > _MAX_COORDINATE).any() or (np.abs(goals) > _MAX_COORDINATE).any():
            raise InputError(f"a calibration has a value beyond {_MAX_COORDINATE:g}; remove it")
        points, places = as_points(rows), as_points(goals)[:, 0]
        seen = np.isfinite(points)
        usable = seen[:, 0] & seen[:, 1:].any(axis=1) & np.isfinite(places)
        self._check_targets(places[usable])
        self._fitted, self.rejected_ = False, np.empty((0, 2))
        self._fit(points[usable], places[usable])
        self._fitted = True
        return self

    def predict(self, features: ArrayLike) -> Floats:
        """Return the (n, 2) points of gaze for (n, 2 + 2 glints) features."""
        rows = as_features(features)
        if len(rows) == 1:
            return np.array([self.predict_one(rows[0].tolist())])
        self._check_fitted()
        points, gaze = as_points(rows), np.empty(len(rows), complex)
        with np.errstate(all="ignore"):
            for start in range(0, len(rows), _ROWS_IN_CACHE):
                part = slice(start, start + _ROWS_IN_CACHE)
                gaze[part] = self._map_many(points[part])
        gaze[~np.isfinite(gaze)] = NOWHERE
        return as_pairs(gaze)

    def predict_one(self, sample: Sequence[float]) -> tuple[float, float]:
        """Return the point of gaze for one row of features, without NumPy's overhead."""
        gaze, _ = self.locate(sample)
        return gaze.real, gaze.imag

    def locate(self, sample: Sequence[float]) -> tuple[complex, float]:
        """Return x + iy, and the eye's distance over that at calibration (1 if unknown)."""
        self._check_fitted()
        if len(sample) < 4 or len(sample) % 2:
            as_features([sample])
        try:
            gaze, distance = self._map_one(list(map(complex, sample[::2], sample[1::2])))
        except ArithmeticError:  # where arrays would give NaN
            return NOWHERE, math.nan
        return (gaze, distance) if math.isfinite(gaze.real + gaze.imag) else (NOWHERE, math.nan)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings, as scikit-learn's `clone` expects."""
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {field.name: getattr(self, field.name) for field in fields}

    def set_params(self: M, **settings: Any) -> M:
        """Change settings, which take effect at the next `fit`."""
        for unknown in settings.keys() - self.get_params().keys():
            raise InputError(f"{self.name} has no setting {unknown!r}")
        vars(self).update(settings)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags("regressor", TargetTags(required=True, multi_output=True))

    def state(self) -> Document:
        """Return what was fitted, as plain lists and numbers."""
        self._check_fitted()
        return self._state()

    def restore(self: M, state: Document) -> M:
        """Take up a `state` in place of fitting."""
        self._restore(state)
        self._fitted = True
        return self

    @abstractmethod
    def _fit(self, points: Complexes, targets: Complexes) -> None:
        """Fit to rows of a pupil and its glints."""

    @abstractmethod
    def _map_many(self, points: Complexes) -> Complexes: ...

    @abstractmethod
    def _map_one(self, points: list[complex]) -> tuple[complex, float]: ...

    @abstractmethod
    def _state(self) -> Document: ...

    @abstractmethod
    def _restore(self, state: Document) -> None: ...

    def _check_fitted(self) -> None:
        if not self._fitted:
            raise InputError(f"{self.name} has not been fitted; call fit first")

    def _check_targets(self, targets: Complexes) -> None:
        different = np.unique(targets)
        need = f"{self.name} needs at least {self.points_needed} different targets"
        if len(different) < self.points_needed:
            raise InputError(f"{need} with a pupil and glints, and there are {len(different)}")
        if len(different) > MAX_TARGETS:
            raise InputError(f"a calibration may have at most {MAX_TARGETS} different targets")
        if is_collinear(different):
            raise InputError(f"the targets are collinear; {need} that do not lie on one line")

    def _check_looks(self, looks: Complexes, targets: Complexes) -> None:
        """Refuse what is left once the rows have been reduced to one finite feature each."""
        self._check_targets(targets)
        if is_collinear(looks):
            raise InputError(
                f"the pupil's positions are collinear or all alike; {self.name} needs looks at "
                f"{self.points_needed} targets that do not lie on one line"
            )


def as_features(features: ArrayLike) -> Floats:
    """Return features as an array, refusing any other shape than rows of pupil and glints."""
    rows = np.asarray(features, float)
    if rows.ndim != 2 or rows.shape[1] % 2 or not 4 <= rows.shape[1] <= 2 + 2 * MAX_GLINTS:
        raise InputError(
            f"features must be rows of pupil_u, pupil_v, g0_u, g0_v, ... with 1 to {MAX_GLINTS} "
            f"glints, not an array of shape {rows.shape}"
        )
    return rows


def as_points(pairs: ArrayLike) -> Complexes:
    """Turn (..., 2 k) coordinates into (..., k) points."""
    return np.ascontiguousarray(pairs, float).view(complex)


def as_pairs(points: ArrayLike) -> Floats:
    """Turn (n,) points into (n, 2) coordinates."""
    return np.ascontiguousarray(points, complex).view(float).reshape(-1, 2)


def stored_points(pairs: Any, count: int | None = None) -> Complexes:
    """Read a file's list of [x, y] pairs, raising ValueError if it is something else."""
    array = np.array(pairs, float)
    if array.shape != (count or len(array), 2) or not np.isfinite(array).all():
        raise ValueError(f"expected {count or 'some'} pairs of numbers, not {pairs!r:.60}")
    return as_points(array)[:, 0]


def spread(points: Complexes) -> float:
    """Return the root mean square distance of points from their mean."""
    return float(np.std(points))


def is_collinear(points: Complexes, thinnest: float = 0.03) -> bool:
    """Say whether the points' spread across a line is at most `thinnest` of that along it."""
    widths = np.linalg.svd(as_pairs(points - points.mean()), compute_uv=False)
    return bool(widths[-1] <= thinnest * widths[0])


def by_target(looks: Complexes, targets: Complexes) -> tuple[Complexes, Complexes]:
    """Return the median look at each different target, and those targets."""
    different, index = np.unique(targets, return_inverse=True)
    if len(different) == len(targets):
        order: Integers = np.argsort(index)
        return looks[order], different
    medians = [np.median(as_pairs(looks[index == k]), axis=0) for k in range(len(different))]
    return as_points(np.array(medians))[:, 0], different


def evenly(total: int, most: int) -> Integers:
    """Return at most `most` indices, spread evenly over `total`."""
    return np.linspace(0, total - 1, min(total, most)).round().astype(int)
