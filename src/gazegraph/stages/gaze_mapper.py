"""The ``gaze_mapper`` node."""

import math
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, Mask, angle_between
from gazegraph.errors import InputError
from gazegraph.files.storage import Document, read_yaml
from gazegraph.geometry.screen import ScreenGeometry, read_screen
from gazegraph.graph import topics
from gazegraph.graph.health import Level
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.point_calibrated import PointCalibratedStage
from gazegraph.infrared.screen_gaze import ScreenGaze
from gazegraph.mapping import Mapping, create_mapping, fit_and_validate
from gazegraph.mapping.base import MAX_GLINTS, evenly
from gazegraph.mapping.descriptors import read_polynomials
from gazegraph.mapping.files import MappingFile
from gazegraph.mapping.polynomial import VectorMapping
from gazegraph.messages.base import Header, Status
from gazegraph.messages.features import EyeFeatures
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.services import PointRequest
from gazegraph.messages.study import Calibration

Row = list[float]
ScreenFixation = tuple[tuple[float, float], list[Row]]
"""A target on the screen, and rows of pupil and glints."""

_ROWS_PER_LOOK = 9


@dataclass(frozen=True)
class GazeMapperParameters(Parameters):
    screen_file: str = parameter("", "The screen's size and place; required")
    mapping: str = parameter("", "A saved mapping to start with, until a session starts")
    model: str = parameter("default", "What solve fits: a model of 'gazegraph mapping fit'")
    polynomials: str = parameter("", "A YAML file of custom polynomials that model may name")
    camera: tuple[float, ...] = parameter(
        (), "The camera's x, y in the screen's plane, where the screen runs from 0 to 1"
    )
    lights: tuple[float, ...] = parameter(
        (), "The lights' x0, y0, x1, y1, ... likewise; with camera they correct for distance"
    )
    max_error_deg: float = parameter(
        3.0, "solve refuses a calibration with a larger mean leave-one-out error", minimum=0
    )


class GazeMapper(PointCalibratedStage[GazeMapperParameters, Row, ScreenFixation]):
    """Turns pupil and glints into gaze on a screen, once it has the person's mapping."""

    parameters_type = GazeMapperParameters
    shares_results = True
    kept = topics.MAPPING

    def __init__(self, parameters: GazeMapperParameters) -> None:
        super().__init__(parameters)
        path = parameters.screen_file
        self._screen = read_screen(Path(path).expanduser()) if path else None
        self._mapper: ScreenGaze | None = None
        self._image_size: tuple[int, int] | None = None
        self._mapped_size: tuple[int, int] | None = None
        self._restored = False
        self._gaze = self.advertise(topics.GAZE_RAW)
        self._screens = self.advertise(topics.SCREEN)
        self.subscribe(topics.EYE_FEATURES, self._on_features, required=True)

    def start(self) -> None:
        self._screens.publish(self._known_screen().to_message(self.last_stamp))
        if self.parameters.mapping and not self._restored:
            path = Path(self.parameters.mapping).expanduser()
            self.adopt(read_yaml(path), path)
        super().start()
        try:
            self._new_mapping()
        except InputError as error:
            # Said now, before the person has calibrated in vain. A loaded mapping still works.
            self.health.report("parameters", str(error))

    def restore(self, message: Calibration) -> None:
        super().restore(message)
        self._restored = True

    def calibration(self) -> Document | None:
        return self._mapper.stored.to_document() if self._mapper else None

    def adopt(self, document: Document | None, source: object) -> None:
        if document is None:
            self._mapper = None
            self.forget_looks()
        else:
            self._use(MappingFile.from_document(document, source), source)

    def look(self, request: PointRequest, samples: list[Row]) -> ScreenFixation:
        target = request.screen_x, request.screen_y
        if not all(-1 <= value <= 2 for value in target):
            raise InputError("give screen_x and screen_y, from 0 to 1 across and down the screen")
        return target, [samples[index] for index in evenly(len(samples), _ROWS_PER_LOOK)]

    def fit(self, looks: list[ScreenFixation]) -> tuple[Floats, Mask]:
        mapping, screen = self._new_mapping(), self._known_screen()
        if not looks:
            raise InputError(f"add at least {mapping.points_needed + 1} points first")
        rows = [row for _, own in looks for row in own]
        features = np.column_stack(list(zip_longest(*rows, fillvalue=math.nan)))
        if isinstance(mapping, VectorMapping):
            features = mapping.in_light_order(features, calibrating=True)
        targets = [target for target, own in looks for _ in own]
        validation = fit_and_validate(mapping, features, targets)

        errors = angle_between(screen.rays(validation.targets), screen.rays(validation.predictions))
        tested = errors[validation.kept & np.isfinite(errors)]
        if not len(tested):
            raise InputError(
                f"{mapping.name} needs {mapping.points_needed + 1} points to be checked"
            )
        if (error := math.degrees(tested.mean())) > self.parameters.max_error_deg:
            raise InputError(f"the points disagree by {error:.1f} degrees; repeat the calibration")
        self._use(MappingFile.validated(mapping, validation, "screen", self._image_size), "solve")
        # One row for each look, marking its target; a look that gave no usable frame has none.
        same = (np.array([target for target, _ in looks])[:, None] == validation.targets).all(
            axis=2
        )
        own = np.where(same.any(axis=1), errors[same.argmax(axis=1)], np.nan)
        return own, same @ validation.kept

    def _use(self, stored: MappingFile, source: object) -> None:
        self._mapper = ScreenGaze(stored, self._known_screen(), source)
        self._mapped_size = stored.image_size

    def _new_mapping(self) -> Mapping:
        given = self.parameters
        if len(given.camera) != 2 * bool(given.lights) or len(given.lights) % 2:
            raise InputError("give camera as x, y together with lights as x0, y0, ..., or neither")
        custom = read_polynomials(Path(given.polynomials).expanduser()) if given.polynomials else ()
        lights = np.reshape(given.lights, (-1, 2)) if given.lights else None
        return create_mapping(
            given.model, camera=given.camera or None, lights=lights, polynomials=custom
        )

    def _known_screen(self) -> ScreenGeometry:
        if self._screen is None:
            raise InputError("set screen_file to a file that gives the screen's size and place")
        return self._screen

    def _on_features(self, features: EyeFeatures) -> None:
        valid, row = features.status == Status.VALID, features.row()[: 2 + 2 * MAX_GLINTS]
        size = features.image_width, features.image_height
        if valid and size != self._image_size:
            self._image_size = size
            self.forget_looks()
        usable = valid and len(row) >= 4 and len(row) % 2 == 0 and math.isfinite(sum(row))
        self.remember(features.header.stamp, row if usable else None)
        header = Header(features.header.stamp, self._known_screen().frame_id)
        if not usable:
            self._gaze.publish(Gaze(header, Status.LOST if valid else features.status))
        elif self._mapper and self._suits(size):
            self.health.clear("mapping")
            self._gaze.publish(self._mapper.gaze(features, row))
        else:
            why = "the image's size is not the mapping's" if self._mapper else "there is no mapping"
            self.health.report("mapping", f"{why}; calibrate, or load one", Level.WARN)
            self._gaze.publish(Gaze(header, Status.UNCALIBRATED))

    def _suits(self, size: tuple[int, int]) -> bool:
        """A mapping fitted to a table is taken to be for the first images that it meets."""
        self._mapped_size = self._mapped_size or size
        return size == self._mapped_size
