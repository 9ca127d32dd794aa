"""Learning an eye's shape from the frames in which it was seen, with no targets."""

from collections import deque

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.anatomy import Belief
from gazegraph.corneal.shape.model_fit import Explanation, ModelFit
from gazegraph.corneal.shape.observation import Observation

_KEPT = 40
_LONGEST_WAIT = 60
"""Measured frames between fits. The first ones come sooner, while there is most to learn."""
_FIRST_WAIT, _WAIT_GROWTH = 4, 1.3
_MOST_INDEPENDENT = 12
"""Lids and light spoil all of one person's outlines alike, so more frames add no certainty."""
DIFFERENT = 0.04
"""Millimetres of change in the limbus's stretch or the pupil's offset: about three degrees."""


class Learner:
    """Keeps the latest frames that differ from each other, and refits the traits now and then.

    Frames of one fixation share their errors, so a second of them would only feign certainty.
    """

    def __init__(self, method: ModelFit, prior: Belief) -> None:
        self._method, self._prior = method, prior
        self._kept: deque[Observation] = deque(maxlen=_KEPT)
        self._previous: Floats | float = np.inf
        self._wait = self._waited = 0
        self._has_news = False
        self.explanations = [Explanation(prior)]

    def offer(self, observation: Observation, in_video: bool) -> None:
        """Keep a frame if it is new. In a video it must last, which a mistaken fit seldom does."""
        shape = observation.shape
        lasts = np.linalg.norm(shape - self._previous) < 2 * DIFFERENT
        self._previous = shape
        self._waited += 1
        shapes = np.reshape([kept.shape for kept in self._kept], (-1, len(shape)))
        is_new = (np.linalg.norm(shapes - shape, axis=1) > DIFFERENT).all()
        if is_new and (lasts or not in_video):
            self._kept.append(observation)
            self._has_news = True

    def refit(self, when_due: bool = False) -> None:
        if self._has_news and (self._waited >= self._wait or not when_due):
            explanations = self._method.explain(self._kept, self._prior)
            self.explanations = [self._tempered(explanation) for explanation in explanations]
            self._wait = min(int(_WAIT_GROWTH * self._wait) + _FIRST_WAIT, _LONGEST_WAIT)
            self._waited, self._has_news = 0, False

    def _tempered(self, explanation: Explanation) -> Explanation:
        share, belief = min(_MOST_INDEPENDENT / len(self._kept), 1), explanation.belief
        precision = share * belief.precision + (1 - share) * self._prior.precision
        covariance = np.asarray(np.linalg.inv(precision), float)
        return Explanation(Belief(belief.mean, covariance), share * explanation.cost)
