"""From limbi to gaze: the sign of the tilt, smoothing, both eyes together, and the error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats, unit
from gazegraph.corneal.fitting import Explanation, Hypotheses, ModelFit
from gazegraph.corneal.learning import Learner
from gazegraph.corneal.observation import Observation
from gazegraph.corneal.paper_gaze import PaperFit
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.reflection import reflection_point
from gazegraph.corneal.residuals import USUAL_TARGET_MM
from gazegraph.corneal.smoothing import FixationFilter
from gazegraph.messages.base import SECOND, Side

METHODS = {"default": ModelFit(), "paper": PaperFit()}

_LONGEST_GAP = SECOND // 8
_ERROR95_IN_RMS = 1.85
"""Between a round normal error's 1.73 and a flat one's 1.96."""
_UNMODELLED = math.radians(0.55)
"""What light and lids do to the edges differs from what they did at calibration."""
_ONE_IN_TWENTY = 2 * math.log(19)
_NOT_AN_EYE = 70.0
_STAYING = math.radians(4), 3.0
"""The usual change between frames, and the most that a greater one costs: saccades are common."""
_AGREEING = math.radians(7), 12.0
"""The same between the two eyes, which converge by six degrees at arm's length."""
_EVEN_SHARE = math.radians(10)
"""Errors well below this leave the eyes equal weight, so that the origin holds still."""


@dataclass(frozen=True, eq=False)
class EyeEstimate:
    """In metres and radians in the message's frame; `reflection` is a pixel of the crop."""

    origin: Floats
    direction: Floats
    optical_axis: Floats
    error95: float
    reflection: Floats
    pupil_diameter: float


class _EyeState:
    def __init__(self, learner: Learner) -> None:
        self.learner, self.filter = learner, FixationFilter()
        self.stamp: int | None = None
        self.direction = np.zeros(3)

    def is_followed_by(self, stamp: int | None) -> bool:
        return (
            stamp is not None and self.stamp is not None and 0 < stamp - self.stamp <= _LONGEST_GAP
        )


class Estimator:
    """One person's gaze. It learns their eyes' shape from the frames that it is given."""

    def __init__(self, profile: Profile | None = None, method: str = "default") -> None:
        self._profile, self._method = profile, METHODS[method]
        self._eyes: dict[Side, _EyeState] = {}
        self._is_learning = True

    def study(self, observations: Sequence[Observation], in_video: bool) -> None:
        """Learn from a whole file beforehand, and no more while estimating."""
        for observation in observations:
            self._state(observation).learner.offer(observation, in_video)
        for state in self._eyes.values():
            state.learner.refit()
        self._is_learning = False

    def estimate(
        self, observations: Sequence[Observation], stamp: int | None = None
    ) -> list[EyeEstimate | None]:
        """Answer for the eyes of one frame, or of a still if there is no `stamp`.

        An outline that no eye can have gets None.
        """
        if not observations:
            return []
        known = [self._explanations(observation, stamp) for observation in observations]
        options = self._method.hypotheses(observations, known)
        axes = [h.visual_axes @ o.to_frame.T for h, o in zip(options, observations, strict=True)]
        estimates: list[EyeEstimate | None] = []
        for index, (observation, hypotheses) in enumerate(zip(observations, options, strict=True)):
            state, costs = self._state(observation), hypotheses.costs
            if not costs.min() < _NOT_AN_EYE:
                estimates.append(None)
                continue
            if state.is_followed_by(stamp):
                costs = costs + _disagreement(axes[index], state.direction, *_STAYING)
            if len(options) == 2 and options[1 - index].costs.min() < _NOT_AN_EYE:
                pairs = _disagreement(axes[index][:, None], axes[1 - index], *_AGREEING)
                costs = costs + (pairs + options[1 - index].costs).min(axis=1)
            estimates.append(self._choose(observation, hypotheses, costs, stamp))
        return estimates

    def _state(self, observation: Observation) -> _EyeState:
        side, radius = observation.view.side, observation.view.limbus_radius
        if side not in self._eyes:
            prior = self._profile.belief(side) if self._profile else self._method.prior(radius)
            self._eyes[side] = _EyeState(Learner(self._method, prior))
        return self._eyes[side]

    def _explanations(self, observation: Observation, stamp: int | None) -> list[Explanation]:
        learner = self._state(observation).learner
        if self._is_learning:
            learner.offer(observation, stamp is not None)
            learner.refit(when_due=True)
        return learner.explanations

    def _choose(
        self, observation: Observation, options: Hypotheses, costs: Floats, stamp: int | None
    ) -> EyeEstimate:
        state, best = self._state(observation), costs.argmin()
        axis, cornea = options.visual_axes[best], options.corneas[best]
        # The error must reach every hypothesis that cannot be ruled out.
        apart = 2 * np.arcsin(np.minimum(np.linalg.norm(options.visual_axes - axis, axis=1) / 2, 1))
        errors = np.hypot(apart, _ERROR95_IN_RMS * np.sqrt(options.variances + _UNMODELLED**2))
        error95 = float(errors[costs <= costs[best] + _ONE_IN_TWENTY].max())
        # Errors of tilt nearly cancel in the reflection, so it needs no smoothing.
        point = reflection_point(axis, cornea, options.cornea_radii[best], USUAL_TARGET_MM)
        axes = np.array([axis, options.optical_axes[best]]) @ observation.to_frame.T
        direction, optical_axis = state.filter.smooth(axes, state.is_followed_by(stamp))
        state.stamp, state.direction = stamp, direction
        origin, pixel = observation.in_frame(cornea), observation.pixel(point)
        return EyeEstimate(
            origin, direction, optical_axis, error95, pixel, observation.pupil_diameter
        )


def fuse(eyes: Sequence[EyeEstimate]) -> tuple[Floats, Floats, float]:
    """Return origin, direction and error of one ray for all eyes.

    Origins and directions share their weights, so the ray passes through the point of fixation.
    """
    errors = np.array([eye.error95 for eye in eyes])
    weights = 1 / (errors**4 + _EVEN_SHARE**4)
    weights /= weights.sum()
    origin, direction = (
        weights @ [eye.origin for eye in eyes],
        weights @ [e.direction for e in eyes],
    )
    return origin, unit(direction), float(weights @ errors)


def _disagreement(first: Floats, second: Floats, usual: float, most: float) -> Floats:
    return np.asarray(np.minimum(((first - second) ** 2).sum(axis=-1) / usual**2, most))
