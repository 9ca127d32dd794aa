"""Observations against the eye model: errors, robust costs and their derivatives.

An ellipse fits two mirrored tilts, so arrays run over observations, then over hypotheses.
"""

from collections.abc import Sequence

import numpy as np

from gazegraph.arrays import Floats, unit
from gazegraph.corneal.anatomy import INDEX, MEAN, Traits
from gazegraph.corneal.eye_model import Eye, EyePose
from gazegraph.corneal.observation import LABELS, LIMBUS, POSTURE, PUPIL, Observation
from gazegraph.corneal.reflection import reflection_point

POSE = len(EyePose._fields)
STEP = 1e-6
USUAL_TARGET_MM = 1000.0
"""The reflection moves by a tenth of a degree between a target here and one at infinity."""

_NUDGES = STEP * np.eye(POSE + len(MEAN), 1 + POSE + len(MEAN), 1)[:, None, None, :]
_PARTS = np.array([np.eye(LABELS.stop)[part].sum(0) for part in (LIMBUS, PUPIL, POSTURE, LABELS)])
_FREEDOM = np.array([8.0, 5.0, 30.0, 30.0])
"""Of each part's Student distribution. Pupils are mistaken most often."""


class Problem:
    """Observations side by side."""

    def __init__(self, observations: Sequence[Observation], labelled: bool = False) -> None:
        self._size = size = LABELS.stop if labelled else LABELS.start
        self.ellipses = np.array([o.ellipse for o in observations])
        self._values = np.array([o.values[:size] for o in observations])
        self._whiteners = np.array([o.whitener[:size, :size].T for o in observations])[:, None]
        facts = np.array([_facts(observation) for observation in observations]).T[..., None, None]
        self._nasal, self._distance, self._pupil, self._sigma, self._roll, x, y, z = facts
        self._straight = -(x + 1j * y) / np.maximum(1 + z, 0.5)
        if labelled:
            targets = [np.zeros(3) if o.target is None else o.target for o in observations]
            self._targets = np.array(targets)[:, None, None]

    def first_poses(self, traits: Floats) -> Floats:
        """Return both poses that each outline suggests, for one set of traits or one for each."""
        x, y, radius, p, q = self.ellipses.T[..., None]
        stretch = (p + 1j * q) / radius
        tilts = np.sqrt(traits[..., INDEX["limbus_oval"]] - stretch)
        tilts = tilts / np.maximum(np.abs(tilts) / 0.7, 1)
        tilts = tilts * np.resize([1, -1], max(tilts.shape[1], 2))
        poses = np.zeros((*tilts.shape, POSE))
        poses[..., 0], poses[..., 1], poses[..., 5] = x, y, self._roll[..., 0]
        poses[..., 3], poses[..., 4] = tilts.real, tilts.imag
        return poses

    def tilts_in_frame(self, poses: Floats) -> Floats:
        """Return the poses' tilts as the usual tilt is counted: from the frame's -z."""
        return np.asarray(
            poses[..., 3:5] - np.concatenate([self._straight.real, self._straight.imag], axis=-1)
        )

    def eye(self, poses: Floats, traits: Floats) -> Eye:
        """Return the eyes, and along one more axis those with each unknown moved by `STEP`."""
        unknowns = np.empty((*poses.shape[:2], len(_NUDGES)))
        unknowns[..., :POSE], unknowns[..., POSE:] = poses, traits
        rows = unknowns.transpose(2, 0, 1)[..., None] + _NUDGES
        return Eye(EyePose(*rows[:POSE]), Traits(*rows[POSE:]), self._nasal, self._distance)

    def errors(self, eye: Eye) -> Floats:
        """Return the whitened differences between the eyes and what was observed."""
        pose, traits = eye.pose, eye.traits
        predicted = np.empty((*pose.roll.shape, self._size))
        centre, predicted[..., 2], stretch, lobes = eye.limbus()
        predicted[..., 11] = pose.farther - traits.depth_bias * self._sigma
        tilt = pose.tilt_right + 1j * pose.tilt_down
        usual = traits.usual_tilt_right + 1j * traits.usual_tilt_down + self._straight
        # Listing's law: the eye is unrolled about its usual direction, not about the camera's.
        torsion = 2 * (usual.conj() * (tilt - self._straight)).imag
        predicted[..., 12] = pose.roll - self._roll - torsion
        pairs = centre, stretch, lobes, *eye.pupil(self._pupil), tilt - usual
        for index, pair in zip((0, 3, 5, 7, 9, 13), pairs, strict=True):
            predicted[..., index], predicted[..., index + 1] = pair.real, pair.imag
        if self._size == LABELS.stop:
            cornea, axis = eye.cornea(), eye.visual_axis
            predicted[..., 15:18] = axis - unit(self._targets - cornea)
            radius = traits.cornea_radius_mm[..., None]
            point = reflection_point(axis, cornea, radius, USUAL_TARGET_MM)
            predicted[..., 18:] = point[..., :2] / point[..., 2:] * self._distance[..., None]
        return np.asarray((predicted - self._values[:, None, None]) @ self._whiteners)

    def linearised(self, eye: Eye) -> tuple[Floats, Floats, Floats]:
        """Return the cost, which is -2 log likelihood, and half its gradient and Hessian."""
        errors = self.errors(eye)
        slopes, errors = (errors[:, :, 1:] - errors[:, :, :1]) / STEP, errors[:, :, 0]
        parts = _PARTS[:, : self._size]
        squares, shape = errors**2 @ parts.T, _FREEDOM + _PARTS.sum(axis=1)
        weighted = slopes * (shape / (_FREEDOM + squares) @ parts)[:, :, None]
        cost = np.log1p(squares / _FREEDOM) @ shape
        return cost, (weighted @ errors[..., None])[..., 0], weighted @ slopes.swapaxes(2, 3)


def _facts(observation: Observation) -> tuple[float, ...]:
    view = observation.view
    eye = observation.nasal, observation.distance, observation.pupil_radius
    return *eye, view.depth_sigma / view.depth, view.head_roll, *observation.to_frame[2]
