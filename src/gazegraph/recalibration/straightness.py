"""What the bends of saccades say about a field, beside the person's own curvature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from gazegraph.arrays import Floats
from gazegraph.recalibration.distortion import SIZE, basis
from gazegraph.recalibration.steps import Steps
from gazegraph.saccades.warps import REACH

SHORTEST_DEGREES = 4.0
FEWEST_SACCADES = 20
LONGEST_STEP_SECONDS = 0.01
"""Slower trackers smear and filter the few samples of a saccade into bends of their own."""
STRIKING_CHI_SQUARE = 85.0
"""Half as much again as any real tracker has faked: ``fitting/faked_bends.py`` measures that."""
_MODES = 6
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(24)
_TO_MODES = (legvander(_NODES, _MODES + 1) * _NODE_WEIGHTS[:, None] / 2).T[2:]
_TO_MODES *= np.sqrt(2 * np.arange(2, _MODES + 2) + 1)[:, None]
_NOISE_DEGREES = 10.0
"""Below about this amplitude, a saccade's sideways scatter no longer shrinks with it."""
_LEAST_SCATTER = 0.0005
_STUDENT_FREEDOM = 4.0
_HARMONICS = np.arange(7)
_USUAL_HABIT = 0.008
"""The size of each term of a person's own curvature, as a share of the saccade's length."""
_MIRAGE_DEGREES, _MIRAGE_DEGREES_PER_SCATTER = 0.025, 5.0
_ROUGH_PRIOR_DEGREES = 0.5
_ROUNDS = 4


@dataclass(frozen=True)
class Bend:
    """One saccade's departure from a line, as Legendre modes along it: arc, S, and so on.

    `modes` and its (modes, 20) `response` to a field are relative to the saccade's length.
    `habits` are the terms of the person's own curvature at this direction and amplitude.
    """

    time: float
    landing: Floats
    modes: Floats
    response: Floats
    habits: Floats


def measure_bend(times: Floats, points: Floats, size: Floats) -> Bend | None:
    """Return None for a path too short, sparse, crooked or far off the screen to tell anything."""
    if times[-1] - times[0] > LONGEST_STEP_SECONDS * (len(times) - 1):
        return None
    path = (points - points[0]) * size
    amplitude = float(np.hypot(*path[-1]))
    if len(path) < 4 or not amplitude > SHORTEST_DEGREES or np.abs(2 * points - 1).max() > REACH:
        return None
    ahead = path[-1] / amplitude
    aside = np.array([-ahead[1], ahead[0]])
    progress, departure = 2 * path @ ahead / amplitude - 1, path @ aside
    if np.abs(departure).max() > 0.25 * amplitude or np.abs(progress).max() > 1.3:
        return None
    # The field is read at the same samples as the path, so sparse sampling biases neither.
    order = np.argsort(progress)
    place = np.interp(_NODES, progress[order], np.arange(len(path)))
    interpolation = np.maximum(1 - np.abs(place[:, None] - np.arange(len(path))), 0)
    to_modes = _TO_MODES @ interpolation / np.hypot(amplitude, _NOISE_DEGREES)
    # On the path itself, squashing the screen flat would seem to straighten every saccade.
    chord = points[0] + np.outer((progress[order] + 1) / 2, points[-1] - points[0])
    terms = to_modes @ basis(chord)
    response = -np.hstack([aside[0] * terms, aside[1] * terms])
    habits = _habits(np.arctan2(ahead[1], ahead[0]), amplitude)
    return Bend(times[0], points[-1], to_modes @ departure[order], response, habits)


def _habits(direction: float, amplitude: float) -> Floats:
    """Return waves in direction times slow waves in log amplitude."""
    turns = np.exp(1j * direction * _HARMONICS) / np.sqrt(1 + (_HARMONICS / 2) ** 2)
    waves = np.concatenate([turns.real, turns.imag[1:]])
    phase = 2 * np.log(amplitude)
    return np.outer([0.8, 0.4 * np.cos(phase), 0.4 * np.sin(phase)], waves).ravel()


def weigh_bends(bends: Sequence[Bend]) -> Steps[tuple[Floats, Floats]]:
    """Return the precision and the precision-weighted mean of the likelihood of a field.

    The scatter of the modes is learnt as a Student distribution. The person's curvature is
    integrated out as a smooth function of direction and amplitude.
    """
    if len(bends) < FEWEST_SACCADES:
        return np.zeros((SIZE, SIZE)), np.zeros(SIZE)
    modes = np.array([bend.modes for bend in bends])
    yield
    responses = np.array([bend.response for bend in bends])
    yield
    habits = np.array([bend.habits for bend in bends])
    count, terms = habits.shape
    weights, residuals, habit_variance = np.ones(count), modes, _USUAL_HABIT**2
    for _ in range(_ROUNDS):
        yield
        scatter = residuals.T * weights @ residuals / max(count - terms, count / 2)
        scatter += _LEAST_SCATTER**2 * np.eye(_MODES)
        whiten = np.linalg.inv(np.linalg.cholesky(scatter))
        distances = np.square(residuals @ whiten.T).sum(1)
        weights = (_STUDENT_FREEDOM + _MODES) / (_STUDENT_FREEDOM + distances)
        weighted = habits.T * weights
        ridge = scatter[0, 0] / habit_variance * np.eye(terms)
        explain = np.linalg.inv(weighted @ habits + ridge) @ weighted
        normal = np.zeros((SIZE + 1, SIZE + 1))
        for row in whiten:
            yield
            table = np.column_stack([row @ responses, modes @ row])
            normal += table.T * weights @ (table - habits @ (explain @ table))
        precision, pull = normal[:-1, :-1], normal[:-1, -1]
        yield
        residuals = modes - responses @ _rough_field(precision, pull)
        own = explain @ residuals
        residuals -= habits @ own
        learnt = np.square(own[:, 0]).sum() / np.vdot(explain, habits.T)
        habit_variance = (_USUAL_HABIT**2 + learnt) / 2
    # Curvature that varies with place mimics a field, however many saccades there are.
    mirage = _MIRAGE_DEGREES**2 + _MIRAGE_DEGREES_PER_SCATTER**2 * scatter[0, 0]
    doubt = np.linalg.inv(np.eye(SIZE) + mirage * precision)
    return doubt @ precision, doubt @ pull


def chi_square(precision: Floats, pull: Floats) -> float:
    """Return how much better than none a field explains the bends that `weigh_bends` weighed."""
    return float(_rough_field(precision, pull) @ pull)


def _rough_field(precision: Floats, pull: Floats) -> Floats:
    return np.asarray(np.linalg.solve(precision + np.eye(SIZE) / _ROUGH_PRIOR_DEGREES**2, pull))
