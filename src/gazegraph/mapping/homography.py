"""Homography normalisation (Hansen, Agustin and Villanueva, 2010)."""

import warnings
from dataclasses import dataclass

import numpy as np

from gazegraph.errors import InputError
from gazegraph.files.storage import Document
from gazegraph.mapping.base import Complexes, Numbers, as_pairs, as_points, spread, stored_points
from gazegraph.mapping.normalised import NormalisedMapping

_RANSAC_THRESHOLD = 0.15
"""As a share of the targets' spread, so that the unit does not matter."""
_FARTHEST_PUPIL = 100
"""From the glints, in their spreads. Anything further is no eye, and gets no answer."""


@dataclass(eq=False)
class HomographyMapping(NormalisedMapping):
    """One homography normalises the pupil by the glints, and a second takes it to the targets.

    Three glints give an affine normalisation and two a similarity. With `gaussian_process`, what
    the second homography leaves is interpolated too.
    """

    gaussian_process: bool = False

    @property
    def name(self) -> str:
        return "homography_gp" if self.gaussian_process else "homography"

    @property
    def points_needed(self) -> int:
        return 4

    def _fit_places(self, places: Complexes, targets: Complexes) -> None:
        import cv2

        if len(self._pattern.glints) < 2:
            raise InputError(f"{self.name} needs at least 2 glints in a steady pattern, best 4")
        threshold, kept = _RANSAC_THRESHOLD * spread(targets), np.ones(len(places), bool)
        # RANSAC's consensus rests on four points. Least squares then wins back good corners.
        for method in (cv2.RANSAC, 0, 0):
            pairs = as_pairs(places[kept]), as_pairs(targets[kept])
            matrix = cv2.findHomography(*pairs, method, threshold)[0] if kept.sum() > 3 else None
            if matrix is None:
                raise InputError(f"{self.name} needs 4 targets of which no 3 are collinear")
            self._rows = matrix.tolist()
            with np.errstate(all="ignore"):
                kept = np.abs(self._project(places) - targets) < threshold
        self.rejected_ = as_pairs(targets[~kept])
        if self.gaussian_process:
            first = self._project(places[kept])
            self._residuals = _Residuals.fit(first, targets[kept] - first)

    def _project(self, place: Numbers) -> Numbers:
        (a, b, c), (d, e, f), (g, h, i) = self._rows
        x, y = place.real, place.imag
        return (a * x + b * y + c + 1j * (d * x + e * y + f)) * (1 / (g * x + h * y + i))

    def _map(self, place: Numbers, distance: Numbers) -> Numbers:
        first = self._project(place) / (abs(place) < _FARTHEST_PUPIL)
        return first + self._residuals(first) if self.gaussian_process else first

    def _state(self) -> Document:
        residuals = {"residuals": self._residuals.state()} if self.gaussian_process else {}
        return super()._state() | {"homography": self._rows} | residuals

    def _restore(self, state: Document) -> None:
        super()._restore(state)
        self._rows = np.array(state["homography"], float).reshape(3, 3).tolist()
        if self.gaussian_process:
            stored = state["residuals"]
            centres = stored_points(stored["centres"])
            weights = stored_points(stored["weights"], len(centres))
            self._residuals = _Residuals(centres, weights, float(stored["length"]))


@dataclass(frozen=True)
class _Residuals:
    """A Gaussian process's posterior mean, which needs no scikit-learn to evaluate."""

    centres: Complexes
    weights: Complexes
    length: float

    @classmethod
    def fit(cls, points: Complexes, residuals: Complexes) -> "_Residuals":
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.gaussian_process import GaussianProcessRegressor
        from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

        reach, size = spread(points), spread(residuals) + 1e-9 * spread(points)
        signal = ConstantKernel(1, (0.01, 100)) * RBF(reach, (reach / 2, 4 * reach))
        process = GaussianProcessRegressor(signal + WhiteKernel(0.3, (0.001, 2)))
        with warnings.catch_warnings():
            # Ending on a bound is a fine result: it means all noise, or none.
            warnings.simplefilter("ignore", ConvergenceWarning)
            process.fit(as_pairs(points), as_pairs(residuals) / size)
        amplitude, shape = process.kernel_.k1.k1, process.kernel_.k1.k2
        weights = as_points(process.alpha_ * amplitude.constant_value * size)[:, 0]
        return cls(points, weights, float(shape.length_scale))

    def __call__(self, point: Numbers) -> Numbers:
        distances = np.abs(np.subtract.outer(point, self.centres))
        return np.exp(distances * distances * (-0.5 / self.length**2)).dot(self.weights)

    def state(self) -> Document:
        centres, weights = as_pairs(self.centres).tolist(), as_pairs(self.weights).tolist()
        return {"length": self.length, "centres": centres, "weights": weights}
