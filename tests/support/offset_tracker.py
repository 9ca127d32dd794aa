"""The smallest stage that is calibrated from points: it takes an offset out of screen gaze."""

from dataclasses import replace

import numpy as np

from gazegraph.errors import InputError
from gazegraph.files.storage import stamp_format
from gazegraph.graph import topics
from gazegraph.graph.parameters import Parameters
from gazegraph.graph.point_calibrated import PointCalibratedStage
from gazegraph.messages.base import Status


class OffsetTracker(PointCalibratedStage):
    """It learns the mean `screen_x` of its looks, and shows that as the `error95` of its gaze."""

    parameters_type = Parameters
    kept = topics.MAPPING

    def __init__(self, parameters=None):
        super().__init__(parameters or Parameters())
        self.offset = None
        self._gaze = self.advertise(topics.GAZE)
        self.subscribe(topics.GAZE_RAW, self._on_gaze)

    def calibration(self):
        return None if self.offset is None else stamp_format("offset", 1, {"x": self.offset})

    def adopt(self, document, source):
        self.offset = document and document["x"]
        if document is None:
            self.forget_looks()

    def look(self, request, samples):
        return samples[-1]

    def fit(self, looks):
        if not looks:
            raise InputError("add a point first")
        self.offset = float(np.mean(looks))
        return np.linspace(0.01, 0.02, len(looks)), np.ones(len(looks), bool)

    def _on_gaze(self, raw):
        self.remember(raw.header.stamp, raw.screen_x if raw.status == Status.VALID else None)
        self._gaze.publish(replace(raw, error95=self.offset or 0.0))
