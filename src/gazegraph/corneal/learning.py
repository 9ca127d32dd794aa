"""Learning an eye's shape from the frames in which it was seen, with no targets."""

from collections import deque

import numpy as np

from gazegraph.corneal.anatomy import Belief
from gazegraph.corneal.fitting import Explanation, ModelFit
from gazegraph.corneal.observation import Observation

_KEPT = 40
_LONGEST_WAIT = 90
"""Frames between fits. The first ones come sooner, while there is most to learn."""
_DIFFERENT = 0.04
"""Millimetres of change in the limbus's stretch or the pupil's offset: about three degrees."""


class Learner:
    """Keeps the latest frames that differ from each other, and refits the traits now and then.

    Frames of one fixation share their errors, so a second of them would only feign certainty.
    """

    def __init__(self, method: ModelFit, prior: Belief) -> None:
        self._method, self._prior = method, prior
        self._kept: deque[Observation] = deque(maxlen=_KEPT)
        self._shapes = np.empty((0, 4))
        self._previous = np.full(4, np.inf)
        self._wait = self._waited = 0
        self._has_news = False
        self.explanations = [Explanation(prior)]

    def offer(self, observation: Observation, in_video: bool) -> None:
        """Keep a frame if it is new. In a video it must last, which a mistaken fit seldom does."""
        shape = observation.shape
        lasts = np.linalg.norm(shape - self._previous) < 2 * _DIFFERENT
        self._previous = shape
        self._waited += 1
        is_new = (np.linalg.norm(self._shapes - shape, axis=1) > _DIFFERENT).all()
        if is_new and (lasts or not in_video):
            self._kept.append(observation)
            self._shapes = np.vstack([self._shapes, shape])[-_KEPT:]
            self._has_news = True

    def refit(self, when_due: bool = False) -> None:
        if self._has_news and (self._waited >= self._wait or not when_due):
            self.explanations = self._method.explain(self._kept, self._prior)
            self._wait = min(int(1.3 * self._wait) + 4, _LONGEST_WAIT)
            self._waited, self._has_news = 0, False
