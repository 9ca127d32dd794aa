"""What distortions to expect of a tracker, before any evidence.

A *field* is 20 numbers: the weights of ten Legendre products for the shift in x, then for that in
y, in degrees. The products are orthonormal over the screen, so a field's norm is its RMS shift.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.recalibration.steps import Steps
from gazegraph.saccades.warps import TERMS, CubicWarp, monomials

SIZE = 2 * len(TERMS)
_ORDERS = np.tile([len(term.strip("1")) for term in TERMS], 2)
_LEGENDRE = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [-0.5, 0, 1.5, 0], [0, -1.5, 0, 2.5]])
_LEGENDRE *= np.sqrt([[1], [3], [5], [7]])
_ACROSS, _DOWN = np.array([(term.count("u"), term.count("v")) for term in TERMS]).T
_TO_MONOMIALS = _LEGENDRE[np.ix_(_ACROSS, _ACROSS)] * _LEGENDRE[np.ix_(_DOWN, _DOWN)]

# Each value stands with its probability.
_SOUND_DEGREES, _SOUND_CHANCE = 0.08, 0.25
_SCALES_DEGREES = {0.45: 0.35, 0.8: 0.5, 1.8: 0.15}
_SHARES_BY_ORDER = (
    {1.0: 0.6, 0.3: 0.4},
    {1.0: 0.6, 0.3: 0.4},
    {1.0: 0.4, 0.4: 0.45, 0.1: 0.15},
    {0.8: 0.35, 0.3: 0.35, 0.08: 0.1},
)
_BARREL_CHANCES = 0.13, 0.07
_CALIBRATED_BARREL_SHARE = 0.6
_BARREL_CENTRE_SPREAD = 0.1
_GAIN_OVER_SHEAR_VARIANCE = 2.0
_BATCH = 12


def basis(points: Floats) -> Floats:
    """Return the (..., 10) Legendre products at screen points."""
    return np.asarray(monomials(points) @ _TO_MONOMIALS.T)


def lattice(count: int) -> Floats:
    """Return the centres of `count` by `count` equal cells of the screen."""
    steps = (np.arange(count) + 0.5) / count
    return np.array(list(product(steps, steps)))


def extent(screen: ScreenGeometry) -> Floats:
    """Return the screen's width and height in the degrees that hold straight ahead.

    Unlike azimuth and elevation, these keep straight lines straight.
    """
    return np.asarray(np.degrees(screen.size / screen.distance))


def to_warp(field: Floats, size: Floats) -> CubicWarp:
    """Return the warp that shifts by `field` on a screen whose `extent` is `size`."""
    return CubicWarp((field.reshape(2, -1) @ _TO_MONOMIALS / size[:, None]).round(7))


def to_field(shifts: Floats, points: Floats) -> Floats:
    """Return the field that is nearest to (n, 2) shifts in degrees."""
    return np.asarray(np.linalg.lstsq(basis(points), shifts, rcond=None)[0].T.ravel())


@dataclass(frozen=True)
class Mixture:
    """Weighted Gaussians over fields."""

    weights: Floats
    means: Floats
    covariances: Floats

    def given(self, precision: Floats, pull: Floats) -> Steps["Mixture"]:
        """Return the belief after a likelihood of ``exp(pull f - f precision f / 2)``."""
        scores, means, covariances = [], [], []
        for start in range(0, len(self.weights), _BATCH):
            yield
            mean, covariance = (a[start : start + _BATCH] for a in (self.means, self.covariances))
            shrink = np.eye(SIZE) + covariance @ precision
            covariances.append(np.linalg.solve(shrink, covariance))
            rest = pull - mean @ precision
            step = (covariances[-1] @ rest[..., None])[..., 0]
            means.append(mean + step)
            gain = (mean * (pull + rest) + step * rest).sum(1)
            scores.append((gain - np.linalg.slogdet(shrink)[1]) / 2)
        score = np.concatenate(scores)
        weights = self.weights * np.exp(score - score.max())
        return Mixture(weights / weights.sum(), np.concatenate(means), np.concatenate(covariances))

    def draw(self, count: int, random: np.random.Generator) -> Steps[Floats]:
        """Return (count, 20) fields."""
        marks = (np.arange(count) + 0.5) / count * self.weights.sum()
        picks, fields = np.searchsorted(np.cumsum(self.weights), marks), []
        for batch in np.array_split(picks, count // 64):
            yield
            distinct, which = np.unique(batch, return_inverse=True)
            roots = np.linalg.cholesky(self.covariances[distinct])[which]
            noise = roots @ random.standard_normal((len(batch), SIZE, 1))
            fields.append(self.means[batch] + noise[..., 0])
        return np.concatenate(fields)


def prior(size: Floats) -> Mixture:
    """Return a sound tracker, then a slight, usual or gross distortion of each make-up.

    Any order of the polynomial may dominate. A barrel comes with a larger gain, which no saccade
    shows and which the tracker's calibration may or may not have removed.
    """
    spread = np.ones((2, len(TERMS)))
    spread[0, TERMS.index("u")] = spread[1, TERMS.index("v")] = _GAIN_OVER_SHEAR_VARIANCE
    units = [np.diag(spread.ravel() * (order == _ORDERS)) for order in range(4)]
    parts = [
        [(share**2 * unit / unit.trace(), chance) for share, chance in shares.items()]
        for unit, shares in zip(units, _SHARES_BY_ORDER, strict=True)
    ]
    barrel = _barrel_covariance(size)
    bend = barrel * np.outer(_ORDERS > 1, _ORDERS > 1)
    calibrated = _CALIBRATED_BARREL_SHARE**2 * bend / bend.trace()
    slightest, _ = parts[-1][-1]
    parts[-1] += zip((slightest + barrel, slightest + calibrated), _BARREL_CHANCES, strict=True)
    shapes, chances = np.zeros((1, SIZE, SIZE)), np.ones(1)
    for part in parts:
        shapes = np.concatenate([shapes + shape for shape, _ in part])
        chances = np.concatenate([chances * chance for _, chance in part])
    sound = _SOUND_DEGREES**2 / SIZE * np.eye(SIZE)[None]
    covariances = np.concatenate([sound, *(scale**2 * shapes for scale in _SCALES_DEGREES)])
    weights = (1 - _SOUND_CHANCE) * np.outer(list(_SCALES_DEGREES.values()), chances)
    return Mixture(np.append(_SOUND_CHANCE, weights), np.zeros(covariances.shape[:2]), covariances)


def _barrel_covariance(size: Floats) -> Floats:
    """Barrel or pincushion of one degree RMS, about a point near the screen's centre."""
    points = lattice(8)
    fields = []
    for centre in 0.5 + _BARREL_CENTRE_SPREAD * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]]):
        outwards = (points - centre) * size
        field = to_field(outwards * np.square(outwards).sum(1, keepdims=True), points)
        fields.append(field / np.linalg.norm(field))
    return np.asarray(np.transpose(fields) @ fields / len(fields))
