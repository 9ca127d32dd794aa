"""The gaze network's views of one face in a video, spread over the frames of a fixation."""

from itertools import cycle

import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.faces.cues import VIEWS, GazeNetwork
from gazegraph.faces.pose import FacePose

_BIAS_RATE = 0.4


class Views:
    """Each view errs by a steady bias of its own, and by noise that the others average out."""

    def __init__(self, network: GazeNetwork) -> None:
        self._network = network
        self._fresh: dict[int, Floats] = {}
        self._from_first = np.zeros((len(VIEWS), 2))
        self._turns = cycle(range(len(VIEWS)))

    @property
    def are_complete(self) -> bool:
        return len(self._fresh) == len(VIEWS)

    def begin(self, pixels: Pixels, face: FacePose) -> list[Floats]:
        """Read eyes that have moved, and return every view's angles, as far as they are known."""
        views = VIEWS[:1] if self._fresh else VIEWS
        self._fresh = dict(enumerate(self._network.read(pixels, face, view) for view in views))
        if self.are_complete:
            self._from_first = np.array(list(self._fresh.values())) - self._fresh[0]
            self._fresh = {0: self._fresh[0]}
        return self._all()

    def refine(self, pixels: Pixels, face: FacePose) -> list[Floats]:
        """Add the next view of eyes that have not moved."""
        index = next(n for n in self._turns if self.are_complete or n not in self._fresh)
        self._fresh[index] = self._network.read(pixels, face, VIEWS[index])
        surprise = self._fresh[index] - self._fresh[0] - self._from_first[index]
        self._from_first[index] += _BIAS_RATE * surprise
        return self._all()

    def _all(self) -> list[Floats]:
        as_first = [angles - self._from_first[index] for index, angles in self._fresh.items()]
        return list(np.mean(as_first, axis=0) + self._from_first)
