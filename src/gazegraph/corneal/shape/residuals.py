"""Observations against the eye model: errors, robust costs and their derivatives.

An ellipse fits two mirrored tilts, so arrays run over observations, then over hypotheses.
"""

from collections.abc import Sequence

import numpy as np

from gazegraph.arrays import Floats, unit
from gazegraph.corneal.anatomy import INDEX, MEAN, Traits
from gazegraph.corneal.eye_model import Complex, Eye, EyePose
from gazegraph.corneal.reflection import reflection_point
from gazegraph.corneal.shape.observation import LABELS, LIMBUS, POSTURE, PUPIL, SLOT, Observation

POSE = len(EyePose._fields)
_X, _Y, FARTHER, _TILT_RIGHT, _TILT_DOWN, _ROLL = map(
    EyePose._fields.index, ("x_mm", "y_mm", "farther", "tilt_right", "tilt_down", "roll")
)
TILT = slice(_TILT_RIGHT, _TILT_DOWN + 1)
STEP = 1e-6
USUAL_TARGET_MM = 1000.0
"""The reflection moves by a tenth of a degree between a target here and one at infinity."""

_NUDGES = STEP * np.eye(POSE + len(MEAN), 1 + POSE + len(MEAN), 1)[:, None, None, :]
_PARTS = np.array([np.eye(LABELS.stop)[part].sum(0) for part in (LIMBUS, PUPIL, POSTURE, LABELS)])
_FREEDOM = np.array([8.0, 5.0, 30.0, 30.0])
"""Of each part's Student distribution. Pupils are mistaken most often."""
_STEEPEST_START = 0.7
"""A tilt of 70 degrees."""
_LEAST_DIVISOR = 0.5
"""Keeps the usual tilt finite for a camera that faces against its frame's z."""


def tilts_of(poses: Floats) -> Complex:
    return np.asarray(poses[..., _TILT_RIGHT] + 1j * poses[..., _TILT_DOWN])


class Residuals:
    """Observations side by side."""

    def __init__(self, observations: Sequence[Observation], labelled: bool = False) -> None:
        self._size = size = LABELS.stop if labelled else LABELS.start
        self.ellipses = np.array([o.ellipse for o in observations])
        self._values = np.array([o.values[:size] for o in observations])
        self._whiteners = np.array([o.whitener[:size, :size].T for o in observations])[:, None]
        facts = np.array([_facts(observation) for observation in observations]).T[..., None, None]
        self._nasal, self._distance, self._pupil, self._sigma, self._roll, x, y, z = facts
        self._straight = -(x + 1j * y) / np.maximum(1 + z, _LEAST_DIVISOR)
        if labelled:
            targets = [np.zeros(3) if o.target is None else o.target for o in observations]
            self._targets = np.array(targets)[:, None, None]

    def first_poses(self, traits: Floats) -> Floats:
        """Return both poses that each outline suggests, for one set of traits or one for each."""
        x, y, radius, oval, skew = self.ellipses.T[..., None]
        stretch = (oval + 1j * skew) / radius
        tilts = np.sqrt(traits[..., INDEX["limbus_oval"]] - stretch)
        tilts = tilts / np.maximum(np.abs(tilts) / _STEEPEST_START, 1)
        tilts = tilts * np.resize([1, -1], max(tilts.shape[1], 2))
        poses = np.zeros((*tilts.shape, POSE))
        poses[..., _X], poses[..., _Y], poses[..., _ROLL] = x, y, self._roll[..., 0]
        poses[..., _TILT_RIGHT], poses[..., _TILT_DOWN] = tilts.real, tilts.imag
        return poses

    def tilts_in_frame(self, poses: Floats) -> Floats:
        """Return the poses' tilts as the usual tilt is counted: from the frame's -z."""
        straight = np.concatenate([self._straight.real, self._straight.imag], axis=-1)
        return np.asarray(poses[..., TILT] - straight)

    def eye(self, poses: Floats, traits: Floats) -> Eye:
        """Return the eyes, and along one more axis those with each unknown moved by `STEP`."""
        unknowns = np.empty((*poses.shape[:2], len(_NUDGES)))
        unknowns[..., :POSE], unknowns[..., POSE:] = poses, traits
        rows = unknowns.transpose(2, 0, 1)[..., None] + _NUDGES
        return Eye(EyePose(*rows[:POSE]), Traits(*rows[POSE:]), self._nasal, self._distance)

    def errors(self, eye: Eye) -> Floats:
        """Return the whitened differences between the eyes and what was observed."""
        pose, traits = eye.pose, eye.traits
        centre, radius, stretch, lobes = eye.limbus()
        pupil_centre, pupil_stretch = eye.pupil(self._pupil)
        tilt = pose.tilt_right + 1j * pose.tilt_down
        usual = traits.usual_tilt_right + 1j * traits.usual_tilt_down + self._straight
        # Listing's law: the eye is unrolled about its usual direction, not about the camera's.
        torsion = 2 * (usual.conj() * (tilt - self._straight)).imag
        quantities = {
            "limbus_centre": centre,
            "limbus_radius": radius,
            "limbus_stretch": stretch,
            "limbus_lobes": lobes,
            "pupil_centre": pupil_centre,
            "pupil_stretch": pupil_stretch,
            "farther_than_measured": pose.farther - traits.depth_bias * self._sigma,
            "roll_beyond_head": pose.roll - self._roll - torsion,
            "tilt_beyond_usual": tilt - usual,
        }
        predicted = np.empty((*pose.roll.shape, self._size))
        for name, quantity in quantities.items():
            # Seen as floats, a complex number is its two parts.
            predicted[..., SLOT[name]] = np.ascontiguousarray(quantity)[..., None].view(float)
        if self._size == LABELS.stop:
            cornea, axis = eye.cornea(), eye.visual_axis
            predicted[..., SLOT["miss_of_target"]] = axis - unit(self._targets - cornea)
            curvature = traits.cornea_radius_mm[..., None]
            point = reflection_point(axis, cornea, curvature, USUAL_TARGET_MM)
            flat = point[..., :2] / point[..., 2:] * self._distance[..., None]
            predicted[..., SLOT["reflection"]] = flat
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
