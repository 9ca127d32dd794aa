"""The face's appearance as a cue: what `face_tracker` read, corrected for the person."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.corneal import accuracy
from gazegraph.corneal.cues import Cue
from gazegraph.corneal.sightline import Sightline
from gazegraph.errors import InputError
from gazegraph.messages.people import Method, Person

TERMS = "offset", "own_axis", "other_axis", "head_turn", "head_aside", "turn_by_other", "iris"
"""What a reading's error goes with: the gaze along this axis and the other; the head's turn along
this axis, its size across, and that turn times the other axis's gaze; the iris's own say."""
_OFFSET, _USUAL_OFFSET_SIGMAS = TERMS.index("offset"), 2
_IRIS_LEVER = 0.093
"""Eye spacings that the iris moves against the eye's corners for each radian."""
_WILD = 0.03
_OUTLIER_SIGMAS = 4.0
_FEWEST_FOR_A_MEDIAN, _FEWEST_TO_REJECT_FROM = 3, 4
_LARGEST_REJECTED_SHARE = 0.4
_CONTRADICTING_SIGMAS = 5.0
_LARGEST_OFFSET = math.radians(20)
_USUAL_NOISE_IN_LOOKS = 6
"""The population's noise counts as this many of the person's own looks."""


@dataclass(frozen=True, eq=False)
class Correction:
    """A normal belief about how one person's readings err: along each axis, linear in `TERMS`."""

    method: Method
    mean: Floats
    covariance: Floats
    noise_scale: float = 1.0
    """Their noise over the population's."""

    @classmethod
    def of_anyone(cls, method: Method) -> "Correction":
        errors = accuracy.APPEARANCE[method]
        variances = errors.personal**2
        variances[:, _OFFSET] += accuracy.ROOM_APPEARANCE**2
        return cls(method, errors.usual, variances[..., None] * np.eye(len(TERMS)))

    def predict(self, terms: Floats) -> tuple[Floats, Floats]:
        """Return what to add to a reading, and the variance of that."""
        spread = terms[:, None] @ self.covariance @ terms[..., None]
        return (self.mean * terms).sum(axis=1), spread.ravel()


def head_turn(person: Person) -> float:
    return math.hypot(person.head_yaw, person.head_pitch)


def terms_of(person: Person, angles: Floats) -> Floats:
    """Return a reading's `TERMS`, across and down."""
    (across, down), yaw, nod = angles.tolist(), person.head_yaw, -person.head_pitch
    offsets = [complex(e.iris_u - e.u, e.iris_v - e.v) for e in person.eyes if not e.status]
    iris = sum(offsets) / max(len(offsets), 1) / person.eye_spacing / _IRIS_LEVER
    iris += complex(yaw - across, nod - down)
    # A reading by landmarks is the iris's say already.
    if not (offsets and cmath.isfinite(iris) and person.method == Method.NETWORK):
        iris = 0
    return np.array(
        [
            [1, across, down, yaw, abs(yaw), yaw * down, iris.real],
            [1, down, across, nod, abs(yaw), yaw * across, iris.imag],
        ]
    )


def _noise(person: Person) -> Floats:
    sizes = accuracy.coarseness(person.eye_spacing), head_turn(person)
    return np.asarray(accuracy.APPEARANCE[person.method].noise ** 2 @ np.square(sizes))


def appearance_cue(person: Person, sightline: Sightline, correction: Correction | None) -> Cue:
    """Return the cue of a valid face. A correction holds only for the method that it was fit to."""
    angles, weights = (
        sightline.angles(np.array(person.direction)),
        {person.method.name.lower(): 1.0},
    )
    if person.method == Method.HEAD:
        return Cue(angles, np.zeros(2), accuracy.HEAD_ALONE**2, weights, wild=_WILD)
    if correction and correction.method == person.method:
        shift, doubt = correction.predict(terms_of(person, angles))
        noise = _noise(person) * correction.noise_scale**2
        return Cue(angles + shift, doubt, noise, weights, wild=_WILD)
    errors = accuracy.APPEARANCE[person.method]
    sizes = accuracy.coarseness(person.eye_spacing), math.hypot(*angles), head_turn(person)
    bias = errors.bias**2 + accuracy.ROOM_APPEARANCE**2
    return Cue(angles, bias, errors.scatter**2 @ np.square(sizes), weights, 1.0, _WILD)


def fit_correction(
    faces: Sequence[Person], targets: Sequence[Floats]
) -> tuple[Correction, Floats, Mask]:
    """Return a correction, each look's leave-one-out error in radians, and which were kept.

    Raises `InputError` if the looks cannot be trusted.
    """
    looks = _Readings(faces, targets)
    kept, errors = np.ones(len(faces), bool), np.zeros(len(faces))
    fewest = max(_FEWEST_TO_REJECT_FROM - 1, (1 - _LARGEST_REJECTED_SHARE) * len(faces))
    while True:
        correction, misses, sigmas = looks.fit(kept)
        errors[kept] = np.linalg.norm(misses, axis=1)
        surprises = np.linalg.norm(misses / sigmas, axis=1)
        if surprises.max() < _OUTLIER_SIGMAS or kept.sum() - 1 < fewest:
            break
        kept[np.flatnonzero(kept)[surprises.argmax()]] = False
    advice = "check their positions and units, and that the person looked"
    if kept.sum() > 1 and surprises.max() > _CONTRADICTING_SIGMAS:
        apart = math.degrees(errors[kept].mean())
        raise InputError(f"the points disagree by {apart:.1f} degrees; {advice}")
    if (offset := np.linalg.norm(looks.wanted[kept].mean(axis=0))) > _LARGEST_OFFSET:
        raise InputError(
            f"the face looks {math.degrees(offset):.0f} degrees off the points; {advice}"
        )
    own = (_USUAL_NOISE_IN_LOOKS + np.sum(surprises**2) / 2) / (_USUAL_NOISE_IN_LOOKS + kept.sum())
    fitted = Correction(correction.method, correction.mean, correction.covariance, math.sqrt(own))
    return fitted, errors, kept


class _Readings:
    """Bayesian linear regression. Arrays run over looks, then axes."""

    def __init__(self, faces: Sequence[Person], targets: Sequence[Floats]) -> None:
        self._prior = Correction.of_anyone(faces[0].method)
        rows = []
        for face, target in zip(faces, targets, strict=True):
            origin = np.array(face.head.position)
            sightline = Sightline(origin)
            angles = sightline.angles(np.array(face.direction))
            wanted = sightline.angles(target - origin) - angles
            rows.append((terms_of(face, angles), _noise(face), wanted))
        self._terms, self._noise, self.wanted = map(np.array, zip(*rows, strict=True))
        # A squint puts every reading far off, which the gains must not be bent to explain.
        offsets = self._prior.covariance[:, _OFFSET, _OFFSET]
        unusual = np.abs(np.median(self.wanted, axis=0)) - _USUAL_OFFSET_SIGMAS * np.sqrt(offsets)
        if len(faces) >= _FEWEST_FOR_A_MEDIAN:
            offsets += np.maximum(unusual, 0) ** 2

    def fit(self, kept: Mask) -> tuple[Correction, Floats, Floats]:
        """Also return how each look misses what the others predict, and by how much it might."""
        terms, noise, wanted = self._terms[kept], self._noise[kept], self.wanted[kept]
        weighted = terms / noise[..., None]
        information = np.einsum("lai,laj->aij", weighted, terms)
        covariance = np.linalg.inv(np.linalg.inv(self._prior.covariance) + information)
        unusual = wanted - (terms * self._prior.mean).sum(axis=-1)
        mean = self._prior.mean + np.einsum("aij,laj,la->ai", covariance, weighted, unusual)
        unexplained = 1 - np.einsum("lai,aij,laj->la", weighted, covariance, terms)
        misses = (wanted - (terms * mean).sum(axis=-1)) / unexplained
        return (
            Correction(self._prior.method, mean, covariance),
            misses,
            np.sqrt(noise / unexplained),
        )
