"""Fit ``corneal/accuracy.json`` on real people, and check error95 on people left out.

Usage: python fitting/gaze_errors.py PEOPLE DATA, with the folders that the benchmarks take.
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from gazegraph.corneal import accuracy
from gazegraph.corneal.appearance_cue import (
    TERMS,
    appearance_cue,
    fit_correction,
    head_turn,
    terms_of,
)
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.lights.matching import match
from gazegraph.corneal.sightline import Sightline
from gazegraph.corneal.sitter import spots_of
from gazegraph.errors import InputError
from gazegraph.messages.people import Method

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
import real_people
from real_people import KNOWN_SITTERS

LEAST_SPREAD = 0.01
ROUND_NORMAL = np.sqrt(np.log(20))
LEAST_ROOM_BIAS = np.radians([1.0, 1.5])
"""One further room cannot show that rooms agree better than this."""
MIRRORED = (
    ["own_axis", "head_turn", "turn_by_other", "iris"],
    ["offset", "own_axis", "head_aside", "turn_by_other", "iris"],
)
"""The terms whose mean need not be zero, across and down: a mirrored face has a mirrored gaze."""


class Readings:
    """One method's readings of Columbia's open eyes. Arrays run over shots, then axes."""

    def __init__(self, shots):
        faces = (shot.glimpse.face for shot in shots)
        self.shots = [
            s for s, face in zip(shots, faces, strict=True) if face and face.method != Method.HEAD
        ]
        self.faces = [shot.glimpse.face for shot in self.shots]
        self.method, self.who = self.faces[0].method, np.array([s.glimpse.who for s in self.shots])
        self.lines = [Sightline(np.array(face.head.position)) for face in self.faces]
        pairs = list(zip(self.lines, self.shots, self.faces, strict=True))
        self.angles = np.array([line.angles(np.array(face.direction)) for line, _, face in pairs])
        self.truth = np.array([line.angles(shot.truth) for line, shot, _ in pairs])
        self.terms = np.array(
            [terms_of(*pair) for pair in zip(self.faces, self.angles, strict=True)]
        )
        self.turns = np.array([head_turn(face) for face in self.faces])

    def fit(self, without=None, start=None):
        """Return the errors of everyone else, by maximum likelihood."""
        groups = [np.flatnonzero(self.who == who) for who in np.unique(self.who) if who != without]
        wanted, ones = self.truth - self.angles, np.ones(len(self.who))
        raw_sizes = np.column_stack([ones, np.hypot(*self.angles.T), self.turns])
        sizes, rows = np.column_stack([ones, self.turns]), []
        for axis, free in enumerate(MIRRORED):
            _, bias, scatter = mixed_model(groups, ones[:, None], [], raw_sizes, wanted[:, axis])
            columns = [TERMS.index(name) for name in free]
            columns = [column for column in columns if self.terms[:, axis, column].any()]
            guess = start and np.append(start.personal[axis], start.noise[axis])
            fitted = mixed_model(
                groups, self.terms[:, axis], columns, sizes, wanted[:, axis], guess
            )
            rows.append((bias.item(), scatter, *fitted))
        errors = accuracy.AppearanceErrors(*map(np.array, zip(*rows, strict=True)))
        # The set has no pitched heads, so a nod is taken to do what a turn does.
        turn = TERMS.index("head_turn")
        errors.personal[1, turn] = errors.personal[0, turn]
        errors.scatter[1, -1] = errors.scatter[0, -1]
        return errors

    def left_out(self, everyone):
        """Return errors and stated RMS, raw and after five looks, and which shots are turned."""
        misses, stated, is_turned = [], [], []
        for who in np.unique(self.who):
            accuracy.APPEARANCE[self.method] = self.fit(who, everyone)
            own = np.flatnonzero(self.who == who)
            looks = [index for index in own if self.shots[index].is_among(5)]
            try:
                targets = [self.shots[index].target for index in looks]
                correction = fit_correction([self.faces[index] for index in looks], targets)[0]
            except InputError:
                correction = None
            for index in np.setdiff1d(own, looks):
                cues = (
                    appearance_cue(self.faces[index], self.lines[index], c)
                    for c in (None, correction)
                )
                for cue in cues:
                    misses.append(np.hypot(*(cue.angles - self.truth[index])))
                    stated.append(np.sqrt(cue.variances.sum()))
                is_turned.append(self.shots[index].is_turned)
        accuracy.APPEARANCE[self.method] = everyone
        return np.reshape(misses, (-1, 2)), np.reshape(stated, (-1, 2)), np.array(is_turned)


def mixed_model(groups, terms, free, sizes, wanted, start=None):
    """Fit coefficients that vary between people, and noise that grows with `sizes`.

    Returns the coefficients' mean, which only the `free` ones have, their spread, and the noise.
    """
    count = terms.shape[1]

    def solve(logs):
        spreads, variances = np.exp(2 * logs[:count]), sizes**2 @ np.exp(2 * logs[count:])
        both = [np.column_stack([terms[rows][:, free], wanted[rows]]) for rows in groups]
        covariances = [(terms[r] * spreads) @ terms[r].T + np.diag(variances[r]) for r in groups]
        inverses = [np.linalg.inv(covariance) for covariance in covariances]
        moments = sum(x.T @ inverse @ x for x, inverse in zip(both, inverses, strict=True))
        mean = np.linalg.solve(moments[:-1, :-1], moments[:-1, -1])
        cost = moments[-1, -1] - mean @ moments[:-1, -1]
        slope = np.zeros(len(logs))
        for rows, x, inverse in zip(groups, both, inverses, strict=True):
            pull = inverse @ (x @ np.append(-mean, 1))
            change = inverse - np.outer(pull, pull)
            cost -= np.linalg.slogdet(inverse)[1]
            slope[:count] += (terms[rows] * (change @ terms[rows])).sum(axis=0)
            slope[count:] += change.diagonal() @ sizes[rows] ** 2
        return cost, 2 * slope * np.exp(2 * logs), mean

    first = np.log(np.full(count + sizes.shape[1], 0.05) if start is None else start)
    bounds = [(np.log(LEAST_SPREAD), 0)] * len(first)
    logs = minimize(lambda logs: solve(logs)[:2], first, jac=True, bounds=bounds, tol=1e-5).x
    mean = np.zeros(count)
    mean[free] = solve(logs)[2]
    return mean, np.exp(logs[:count]), np.exp(logs[count:])


def head_alone(readings):
    heads = np.array([(face.head_yaw, -face.head_pitch) for face in readings.faces])
    return np.full(2, np.sqrt(np.mean((readings.truth - heads)[:, 0] ** 2)))


def lights(london):
    """Return the lights' error between people, and what the two eyes of one person differ by."""
    estimator, pairs = Estimator(), []
    estimator.study([shot.glimpse for shot in london])
    steady = estimator.room.patterns[0].steady
    for shot in london:
        found = [
            match(
                steady, eye, eye.tilt_for(np.zeros(2)), np.zeros(2), np.full(2, np.radians(5) ** 2)
            )
            for eye in spots_of(shot.glimpse)
        ]
        if len(found) == 2 and all(found):
            pairs.append([eye.shift for eye in found])
    left, right = np.swapaxes(pairs, 0, 1)
    whole, noise = ((left + right) / 2).var(axis=0), ((left - right) / 2).var(axis=0)
    # The eyes also differ by kappa, which is no noise, and which cancels in their mean.
    noise = np.minimum(noise, whole / 2)
    return np.sqrt(whole - noise), np.sqrt(noise)


def room_errors(london):
    room = Readings(london)
    bias = np.maximum(np.abs((room.truth - room.angles).mean(axis=0)), LEAST_ROOM_BIAS)
    personal, noise = lights(london)
    return {"room_appearance": bias, "lights_personal": personal, "lights_noise": noise}


def fit(network, landmarks, london, close_ups):
    fitted, ratios, means = {}, [], []
    for shots in (network, landmarks):
        readings = Readings(shots)
        errors = readings.fit()
        fitted[readings.method.name.lower()] = errors._asdict()
        misses, stated, is_turned = readings.left_out(errors)
        ratios.append(misses / stated)
        raw, calibrated = misses[:, 0].mean(), misses[~is_turned, 1].mean()
        means.append({"raw": np.array(raw), "calibrated": np.array(calibrated)})
        print(
            f"{readings.method.name.lower()}: {np.degrees(calibrated):.2f} degrees after five looks"
        )
    factor = max(np.quantile(np.concatenate(ratios), 0.95), ROUND_NORMAL)
    for name, own in zip(fitted, ratios, strict=True):
        covered = 100 * (own <= factor).mean(axis=0)
        print(f"{name}: error95 covers {covered[0]:.0f} % raw and {covered[1]:.0f} % calibrated")
    lit = real_people.errors(london, london[:KNOWN_SITTERS])[KNOWN_SITTERS:, 0]
    return fitted | {
        "mean_errors": means[0] | {"lights": np.array(np.radians(np.nanmean(lit)))},
        "head": head_alone(readings),
        **room_errors(london),
        "small_iris_shape": np.sqrt(np.mean(np.square(close_ups)) / 2),
        "error95_in_rms": factor,
    }


def write(fitted):
    def text(value):
        return json.dumps(value, default=lambda array: array.round(4).tolist())

    lines = [
        f'  "{name}": {text(value if isinstance(value, dict) else np.array(value))}'
        for name, value in fitted.items()
    ]
    accuracy.FITTED_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    people, data = map(Path, sys.argv[1:])
    strips = list(real_people.columbia(people / "people/columbia"))
    columbia = (real_people.shots_of(strips, method) for method in ("network", "landmarks"))
    shapes = [
        error
        for name in ("london", "canada")
        for error in real_people.shape_errors(data / "eyes" / name)
    ]
    write(fit(*columbia, list(real_people.london(people / "faces/london")), shapes))
