"""The ``limbus_tracker`` node."""

from collections import defaultdict
from dataclasses import dataclass

from gazegraph.corneal.limbus.tracking import FINDERS, EyeTracker
from gazegraph.graph import topics
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.stage import Stage
from gazegraph.messages.base import Side, Status
from gazegraph.messages.face import EyeImage
from gazegraph.messages.images import decompress
from gazegraph.messages.limbus import EyeLimbus, Limbus
from gazegraph.messages.people import NOBODY


@dataclass(frozen=True)
class LimbusTrackerParameters(Parameters):
    method: str = parameter(
        "default",
        "default fits sub-pixel edges; paper is Chong et al.'s Hough search and particle filter",
        choices=tuple(FINDERS),
    )


class LimbusTracker(Stage[LimbusTrackerParameters]):
    """Finds the limbus and the pupil in each eye crop, or says why it cannot."""

    parameters_type = LimbusTrackerParameters
    shares_results = True

    def __init__(self, parameters: LimbusTrackerParameters) -> None:
        super().__init__(parameters)
        self._trackers: dict[Side, EyeTracker] = defaultdict(lambda: EyeTracker(parameters.method))
        self._limbus = self.advertise(topics.EYE_LIMBUS)
        self.subscribe(topics.EYE_IMAGE, self._on_image, required=True)
        self._person = NOBODY
        self.on_new_session(self._trackers.clear)

    def _on_image(self, frame: EyeImage) -> None:
        if frame.person not in (self._person, NOBODY):
            self._person = frame.person
            self._trackers.clear()
        crops = frame.crops if frame.status == Status.VALID else []
        eyes = [EyeLimbus(crop.view, Status.LOST) for crop in crops]
        try:
            for index, crop in enumerate(crops):
                tracker = self._trackers[crop.view.side]
                eyes[index] = tracker.track(crop.view, decompress(crop.image), frame.header.stamp)
        finally:
            # A frame that cannot be read still gets its answer. VALID is the lowest status.
            status = min((eye.status for eye in eyes), default=frame.status or Status.LOST)
            self._limbus.publish(Limbus(frame.header, status, eyes, frame.person))
