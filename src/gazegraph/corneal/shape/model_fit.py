"""The traits and poses that best explain observations, by robust Gauss-Newton steps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats, Integers, unit
from gazegraph.corneal.anatomy import INDEX, Belief, population
from gazegraph.corneal.eye_model import Complex, Eye
from gazegraph.corneal.shape.observation import Observation
from gazegraph.corneal.shape.residuals import POSE, STEP, TILT, Residuals, tilts_of

# Near a tilt of zero the outline says nothing to first order, and a full step would overshoot.
_DAMPING = np.zeros((POSE, POSE))
_DAMPING[TILT, TILT] = 100 * np.eye(2)
_RIVAL_COST = 16.0
_POSE_STEPS = 3
_TRAIT_STEPS = 7
_STEPS_WITH_FIRST_SIGNS = 3
_FEWEST_PUPILS = 3


@dataclass(frozen=True, eq=False)
class Explanation:
    """Traits, and twice the negative log probability of what was seen, up to a constant."""

    belief: Belief
    cost: float = 0.0


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """The ways in which an observed eye may stand, one to a row, in its virtual camera."""

    costs: Floats
    corneas: Floats
    cornea_radii: Floats
    optical_axes: Floats
    visual_axes: Floats
    variances: Floats
    """Mean squared error of the visual axis if the hypothesis is right."""
    unknowns: Floats | None = None
    """The poses and traits, from which the next frame's fit may start."""

    @classmethod
    def each(cls, eye: Eye, costs: Floats, variances: Floats) -> list["Hypotheses"]:
        """Split the arrays of a `Residuals` by observation."""
        parts = eye.cornea(), eye.traits.cornea_radius_mm, eye.optical_axis(), eye.visual_axis
        columns = costs, *(part[:, :, 0] for part in parts), variances
        return [cls(*row) for row in zip(*columns, strict=True)]


class ModelFit:
    """The default method: one model for limbus, pupil, depth and whatever was looked at."""

    def prior(self, limbus_radius: float) -> Belief:
        """Return what is assumed of a person who is not calibrated."""
        return population(limbus_radius)

    def explain(
        self, observations: Sequence[Observation], prior: Belief, labelled: bool = False
    ) -> list[Explanation]:
        """Return the best explanation of one eye's observations, then any mirrored rival."""
        residuals = Residuals(observations, labelled)
        poses = residuals.first_poses(prior.mean)
        if labelled:
            starts = [residuals.linearised(residuals.eye(poses, prior.mean))[0].argmin(axis=1)]
        else:
            starts = _first_signs(poses, observations)
        fits = [_descend(residuals, poses, prior, signs) for signs in starts]
        (best, tilts), *others = sorted(fits, key=lambda fit: fit[0].cost)
        rivals = [fit for fit, its_tilts in others if np.vdot(its_tilts, tilts).real < 0]
        return [best, *(rival for rival in rivals[:1] if rival.cost < best.cost + _RIVAL_COST)]

    def hypotheses(
        self, observations: Sequence[Observation], known: Sequence[Sequence[Explanation]]
    ) -> list[Hypotheses]:
        """Fit both tilts of each eye under each of its explanations.

        The traits give as far as their doubt allows, so that it counts in the variance.
        """
        return self.follow(observations, known, ())

    def follow(
        self,
        observations: Sequence[Observation],
        known: Sequence[Sequence[Explanation]],
        before: Sequence[Hypotheses],
    ) -> list[Hypotheses]:
        """The same for eyes that have hardly turned since `before`, in one step from there."""
        residuals, width = Residuals(observations), 2 * max(map(len, known))
        table = [[own[index // 2 % len(own)] for index in range(width)] for own in known]
        means = np.array([[entry.belief.mean for entry in row] for row in table])
        precisions = np.array([[entry.belief.precision for entry in row] for row in table])
        if before:
            unknowns = np.array([hypotheses.unknowns for hypotheses in before])
        else:
            unknowns = np.concatenate([residuals.first_poses(means), means], axis=-1)
        poses, traits = unknowns[..., :POSE], unknowns[..., POSE:]
        for _ in range(1 if before else _POSE_STEPS):
            eye = residuals.eye(poses, traits)
            costs, gradient, hessian = residuals.linearised(eye)
            pull = (precisions @ (traits - means)[..., None])[..., 0]
            gradient[..., POSE:] += pull
            hessian[..., POSE:, POSE:] += precisions
            hessian[..., :POSE, :POSE] += _DAMPING
            change = np.linalg.solve(hessian, gradient[..., None])[..., 0]
            costs += (pull * (traits - means)).sum(axis=-1) - (gradient * change).sum(axis=-1)
            unknowns -= change
        # The last step is short, so the slopes tell where it led.
        vectors = np.stack([eye.cornea(), eye.optical_axis(), eye.visual_axis])
        slopes = (vectors[..., 1:, :] - vectors[..., :1, :]) / STEP
        corneas, *axes = vectors[..., 0, :] - (change[..., None, :] @ slopes)[..., 0, :]
        optical, visual = unit(np.array(axes))
        variances = (slopes[-1] * np.linalg.solve(hessian, slopes[-1])).sum(axis=(2, 3))
        costs += [[entry.cost - row[0].cost for entry in row] for row in table]
        radii = traits[..., INDEX["cornea_radius_mm"]]
        columns = costs, corneas, radii, optical, visual, variances, unknowns
        return [Hypotheses(*row) for row in zip(*columns, strict=True)]


def _first_signs(poses: Floats, observations: Sequence[Observation]) -> list[Integers]:
    """Guess that all looks pass one side of the camera, or the other, or as the pupil moves."""
    tilts = tilts_of(poses[:, 0])
    against = (tilts * np.sqrt(np.sum(tilts**2)).conj()).real < 0
    guesses = [against, ~against]
    offsets = np.array([observation.pupil_offset for observation in observations])
    if np.count_nonzero(offsets) >= _FEWEST_PUPILS:
        guesses.append((tilts * (offsets - offsets[offsets != 0].mean()).conj()).real > 0)
    return list(np.unique(guesses, axis=0).astype(np.int64))


def _descend(
    residuals: Residuals, poses: Floats, prior: Belief, signs: Integers
) -> tuple[Explanation, Complex]:
    """Fit shared traits and all poses from a guess at the signs. Also returns the tilts."""
    poses, traits, rows = poses.copy(), prior.mean.copy(), np.arange(len(poses))
    for step in range(_TRAIT_STEPS):
        costs, gradient, hessian = residuals.linearised(residuals.eye(poses, traits))
        # Schur's complement: each pose follows the traits, and leaves one small system.
        coupling = np.concatenate([hessian[..., :POSE, POSE:], gradient[..., :POSE, None]], axis=-1)
        follow = np.linalg.solve(hessian[..., :POSE, :POSE] + _DAMPING, coupling)
        costs -= np.sum(gradient[..., :POSE] * follow[..., -1], axis=-1)
        if step >= _STEPS_WITH_FIRST_SIGNS:
            signs = costs.argmin(axis=1)
        chosen = rows, signs
        taken = (coupling[chosen].swapaxes(1, 2) @ follow[chosen]).sum(axis=0)[:-1]
        precision = prior.precision + hessian[chosen].sum(axis=0)[POSE:, POSE:] - taken[:, :-1]
        pull = prior.precision @ (traits - prior.mean)
        cost = costs[chosen].sum() + pull @ (traits - prior.mean)
        slope = pull + gradient[chosen].sum(axis=0)[POSE:] - taken[:, -1]
        change = -np.linalg.solve(precision, slope)
        traits += change
        poses -= follow @ np.append(change, 1)
    covariance = np.linalg.inv(precision)
    belief = Belief(traits, (covariance + covariance.T) / 2)
    return Explanation(belief, float(cost)), tilts_of(poses[chosen])
