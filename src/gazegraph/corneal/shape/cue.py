"""From one person's outlines to each eye's pose: the sign of the tilt, smoothing, the error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.accuracy import ERROR95_IN_RMS
from gazegraph.corneal.anatomy import MILLIMETRE
from gazegraph.corneal.paper_gaze import PaperFit
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.shape.learning import DIFFERENT, Learner
from gazegraph.corneal.shape.model_fit import Explanation, Hypotheses, ModelFit
from gazegraph.corneal.shape.observation import Observation
from gazegraph.corneal.smoothing import FixationFilter
from gazegraph.messages.base import Side

METHODS = {"default": ModelFit(), "paper": PaperFit()}

_UNMODELLED = math.radians(0.55)
"""What light and lids do to the edges differs from what they did at calibration."""
_ONE_IN_TWENTY = 2 * math.log(19)
_NOT_AN_EYE = 70.0


class _Tie(NamedTuple):
    """How a direction is expected to lie near another."""

    usual: float
    most_cost: float

    def cost(self, first: Floats, second: Floats) -> Floats:
        squared = ((first - second) ** 2).sum(axis=-1)
        return np.asarray(np.minimum(squared / self.usual**2, self.most_cost))


_TO_LAST_FRAME = _Tie(math.radians(4), 3.0)
"""Saccades are common, so a jump costs little."""
_TO_OTHER_EYE = _Tie(math.radians(7), 12.0)
"""The eyes converge by six degrees at arm's length."""
_TO_APPEARANCE = _Tie(math.radians(8), 9.0)


@dataclass(frozen=True, eq=False)
class ShapeReading:
    """One eye's pose, in metres and radians in the message's frame."""

    cornea: Floats
    cornea_radius: float
    direction: Floats
    optical_axis: Floats
    unsmoothed: Floats
    """The direction that goes with `cornea`: their errors nearly cancel in the reflection."""
    bias: float
    """A variance along each axis, as in `Cue`."""
    noise: float
    is_steady: bool


class _FollowedEye:
    def __init__(self, learner: Learner) -> None:
        self.learner, self.filter = learner, FixationFilter()
        self.direction = np.zeros(3)
        self._last: tuple[Observation, list[Explanation], Hypotheses] | None = None

    def note(self, observation: Observation, hypotheses: Hypotheses) -> None:
        if hypotheses.unknowns is not None:
            self._last = observation, self.learner.explanations, hypotheses

    def start_for(self, observation: Observation, stamp: int | None) -> Hypotheses | None:
        """Return the last frame's fit, if the eye and what is known of it have hardly changed."""
        if not (self._last and self.filter.is_followed_by(stamp)):
            return None
        last, explanations, hypotheses = self._last
        is_near = math.dist(last.shape, observation.shape) < DIFFERENT
        return hypotheses if is_near and explanations is self.learner.explanations else None


class ShapeReader:
    """Reads one person's eyes, and learns their traits from the frames that it is given."""

    def __init__(self, profile: Profile | None, method: str) -> None:
        self._profile, self._method = profile, METHODS[method]
        self._eyes: dict[Side, _FollowedEye] = {}
        self._fitted: list[Side] = []

    def offer(self, observation: Observation, in_video: bool) -> None:
        """Learn from an outline, as of the next `refit`."""
        self._eye(observation).learner.offer(observation, in_video)

    def refit(self, when_due: bool = False) -> None:
        for eye in self._eyes.values():
            eye.learner.refit(when_due)

    def read(
        self, observations: Sequence[Observation], stamp: int | None, appearance: Floats | None
    ) -> dict[Side, ShapeReading]:
        """Answer for one frame, or for a still if there is no `stamp`.

        An outline that no eye can have is left out. `appearance` helps to choose between tilts.
        """
        options = self._hypotheses(observations, stamp)
        possible = [
            (observation, hypotheses, hypotheses.visual_axes @ observation.to_frame.T)
            for observation, hypotheses in zip(observations, options, strict=True)
            if hypotheses.costs.min() < _NOT_AN_EYE
        ]
        readings = {}
        for observation, hypotheses, axes in possible:
            eye, costs = self._eye(observation), hypotheses.costs
            if eye.filter.is_followed_by(stamp):
                costs = costs + _TO_LAST_FRAME.cost(axes, eye.direction)
            if appearance is not None:
                costs = costs + _TO_APPEARANCE.cost(axes, appearance)
            for other, its_hypotheses, its_axes in possible:
                if other is not observation:
                    pairs = _TO_OTHER_EYE.cost(axes[:, None], its_axes) + its_hypotheses.costs
                    costs = costs + pairs.min(axis=1)
            readings[observation.view.side] = self._choose(observation, hypotheses, costs, stamp)
        return readings

    def _eye(self, observation: Observation) -> _FollowedEye:
        side, radius = observation.view.side, observation.view.limbus_radius
        if side not in self._eyes:
            known = self._profile.belief(side) if self._profile else None
            self._eyes[side] = _FollowedEye(
                Learner(self._method, known or self._method.prior(radius))
            )
        return self._eyes[side]

    def _hypotheses(
        self, observations: Sequence[Observation], stamp: int | None
    ) -> list[Hypotheses]:
        pairs = [(self._eye(observation), observation) for observation in observations]
        sides = [observation.view.side for observation in observations]
        before = [start for eye, seen in pairs if (start := eye.start_for(seen, stamp))]
        known = [eye.learner.explanations for eye, _ in pairs]
        if len(before) == len(pairs) and sides == self._fitted:
            options = self._method.follow(observations, known, before)
        else:
            options = self._method.hypotheses(observations, known)
        self._fitted = sides
        for (eye, observation), hypotheses in zip(pairs, options, strict=True):
            eye.note(observation, hypotheses)
        return options

    def _choose(
        self, observation: Observation, options: Hypotheses, costs: Floats, stamp: int | None
    ) -> ShapeReading:
        eye, best = self._eye(observation), costs.argmin()
        # The error must reach every hypothesis that cannot be ruled out.
        apart = np.arccos(np.minimum(options.visual_axes @ options.visual_axes[best], 1))
        squares = (apart / ERROR95_IN_RMS) ** 2 + options.variances + _UNMODELLED**2
        variance = float(squares[costs <= costs[best] + _ONE_IN_TWENTY].max()) / 2
        bias = float(options.variances[best]) / 2
        axes = np.array([options.visual_axes[best], options.optical_axes[best]])
        axes = axes @ observation.to_frame.T
        eye.direction, optical_axis = eye.filter.smooth(axes, stamp)
        return ShapeReading(
            observation.in_frame(options.corneas[best]),
            float(options.cornea_radii[best]) * MILLIMETRE,
            eye.direction,
            optical_axis,
            axes[0],
            bias,
            variance - bias,
            eye.filter.is_steady,
        )
