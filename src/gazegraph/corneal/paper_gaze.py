"""Gaze as Chong et al. compute it: a textbook eye, tilted by the ratio of the ellipse's axes."""

from collections.abc import Sequence

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.anatomy import INDEX, MEAN, Belief, population
from gazegraph.corneal.shape.model_fit import Explanation, Hypotheses, ModelFit
from gazegraph.corneal.shape.observation import LABELS, Observation
from gazegraph.corneal.shape.residuals import FARTHER, POSE, STEP, Residuals, tilts_of
from gazegraph.geometry.ellipse import RADIUS, STRETCH

LIMBUS_RADIUS_MM, CORNEA_RADIUS_MM = 5.6, 7.7
_TEXTBOOK = {
    "limbus_radius_mm": LIMBUS_RADIUS_MM,
    "limbus_oval": 0,
    "limbus_skew": 0,
    "cornea_radius_mm": CORNEA_RADIUS_MM,
    "cornea_asphericity": 0,
    "apex_nasal_mm": 0,
    "apex_up_mm": 0,
}
_KAPPA = np.array([INDEX["kappa_nasal_deg"], INDEX["kappa_up_deg"]])
_USUAL_TILT = [INDEX["usual_tilt_right"], INDEX["usual_tilt_down"]]
_UNKNOWN_KAPPA_DEG = 4.0
_TILT_ERROR_DEG = 10.0
"""From taking an oval limbus for a tilted circle."""
_PUPIL_COST_PER_MM, _ASTRAY_COST = 10.0, 100.0


class PaperFit(ModelFit):
    """Only kappa is personal, and only calibration tells it."""

    def prior(self, limbus_radius: float) -> Belief:
        belief = population(limbus_radius)
        belief.mean[_KAPPA], belief.covariance[_KAPPA, _KAPPA] = 0, _UNKNOWN_KAPPA_DEG**2
        return belief

    def explain(
        self, observations: Sequence[Observation], prior: Belief, labelled: bool = False
    ) -> list[Explanation]:
        if not labelled:
            return [Explanation(prior)]
        residuals = Residuals(observations, labelled)
        poses, traits = _textbook(residuals, prior.mean)
        errors = residuals.errors(residuals.eye(poses, traits))[..., LABELS]
        chosen = np.arange(len(errors)), (errors[:, :, 0] ** 2).sum(axis=-1).argmin(axis=1)
        errors = errors[chosen]
        slopes = (errors[:, 1 + POSE + _KAPPA] - errors[:, :1]) / STEP
        mean, covariance = prior.mean.copy(), prior.covariance.copy()
        mean[_KAPPA] -= np.linalg.lstsq(np.hstack(slopes).T, errors[:, 0].ravel(), rcond=None)[0]
        covariance[_KAPPA, _KAPPA] /= len(observations)
        mean[_USUAL_TILT] = residuals.tilts_in_frame(poses)[chosen].mean(axis=0)
        return [Explanation(Belief(mean, covariance))]

    def hypotheses(
        self, observations: Sequence[Observation], known: Sequence[Sequence[Explanation]]
    ) -> list[Hypotheses]:
        residuals, beliefs = Residuals(observations), [own[0].belief for own in known]
        poses, traits = _textbook(residuals, np.array([[belief.mean] for belief in beliefs]))
        # The paper leaves the sign open. The pupil lies behind the limbus, so it lags the tilt,
        # and the eye stays near where it pointed at calibration.
        heading = np.exp(-1j * np.angle(tilts_of(poses)))
        lead = (heading * [[_beyond_usual(observation)] for observation in observations]).real
        astray = ((residuals.tilts_in_frame(poses) - traits[..., _USUAL_TILT]) ** 2).sum(axis=-1)
        costs = _PUPIL_COST_PER_MM * lead + _ASTRAY_COST * astray
        doubts = np.array([[belief.covariance[_KAPPA, _KAPPA].sum()] * 2 for belief in beliefs])
        variances = (doubts + _TILT_ERROR_DEG**2) * np.radians(1) ** 2
        return Hypotheses.each(residuals.eye(poses, traits), costs, variances)


def _beyond_usual(observation: Observation) -> complex:
    """Return the pupil's offset from where an average untilted eye has it."""
    nasal, up = MEAN[[INDEX["pupil_nasal_mm"], INDEX["pupil_up_mm"]]]
    usual = complex(observation.nasal * nasal, -up)
    return observation.pupil_offset - usual if observation.pupil_radius else 0


def _textbook(residuals: Residuals, traits: Floats) -> tuple[Floats, Floats]:
    """Return both poses with cos(tilt) = r_min / r_max, and the traits that they assume."""
    traits = traits.copy()
    traits[..., [INDEX[name] for name in _TEXTBOOK]] = list(_TEXTBOOK.values())
    poses = residuals.first_poses(traits)
    major = residuals.ellipses[:, RADIUS] + np.hypot(*residuals.ellipses[:, STRETCH].T)
    poses[..., FARTHER] = LIMBUS_RADIUS_MM / major[:, None] - 1
    return poses, traits
