"""The ``gaze_estimator`` node."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, Mask, triple
from gazegraph.corneal.calibration import calibrate, typical
from gazegraph.corneal.estimator import METHODS, Estimator, EyeEstimate, fuse
from gazegraph.corneal.observation import Observation, observe
from gazegraph.corneal.profile import Profile
from gazegraph.errors import InputError
from gazegraph.files.storage import Document, read_yaml
from gazegraph.geometry.screen import read_screen
from gazegraph.graph import topics
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.point_calibrated import PointCalibratedStage
from gazegraph.messages.base import Header, Point, Side, Status, Vector
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.messages.limbus import EyeLimbus, Limbus
from gazegraph.messages.services import PointRequest

Eyes = list[Observation]


@dataclass(frozen=True)
class GazeEstimatorParameters(Parameters):
    method: str = parameter(
        "default",
        "default learns the person's eye; paper assumes a textbook eye, as Chong et al. do",
        choices=tuple(METHODS),
    )
    profile: str = parameter("", "a person's profile; without one, population values are refined")
    screen_file: str = parameter("", "a screen's corners in the gaze's frame, for screen points")


class GazeEstimator(PointCalibratedStage[GazeEstimatorParameters, Eyes, Eyes]):
    """Turns limbi into the visual axis, its reflection in the cornea, and its error."""

    parameters_type = GazeEstimatorParameters
    shares_results = True
    kept = topics.PROFILE

    def __init__(self, parameters: GazeEstimatorParameters) -> None:
        super().__init__(parameters)
        screen, profile = (
            Path(p).expanduser() for p in (parameters.screen_file, parameters.profile)
        )
        self._screen = read_screen(screen) if parameters.screen_file else None
        self.adopt(read_yaml(profile) if parameters.profile else None, profile)
        self._gaze = self.advertise(topics.GAZE)
        self._screen_outlet = self.advertise(topics.SCREEN) if self._screen else None
        self.subscribe(topics.EYE_LIMBUS, self._on_limbus, required=True)

    def start(self) -> None:
        super().start()
        if self._screen and self._screen_outlet:
            self._screen_outlet.publish(self._screen.to_message(self.last_stamp))

    def calibration(self) -> Document | None:
        return self._profile.to_document() if self._profile else None

    def adopt(self, document: Document | None, source: object) -> None:
        # Learning starts afresh from the stored form, so that a bag gives the live result again.
        self._profile = None if document is None else Profile.from_document(document, source)
        self._estimator = Estimator(self._profile, self.parameters.method)
        self.health.values["calibrated"] = document is not None
        if document is None:
            self.forget_looks()

    def look(self, request: PointRequest, samples: list[Eyes]) -> Eyes:
        target = np.array(request.target)
        marked = np.array([request.reflection_u, request.reflection_v])
        is_marked = np.isfinite(marked).all()
        on_screen = np.array([request.screen_x, request.screen_y])
        # Beside a reflection, (0, 0) is a field left out, not the screen's corner.
        if self._screen and not np.isfinite(target).all() and (on_screen.any() or not is_marked):
            target = self._screen.positions(on_screen)
        if not (np.isfinite(target).all() or is_marked):
            raise InputError("give a target or a reflection; screen points need a screen_file")
        eyes = []
        for side in Side:
            seen = [eye for sample in samples for eye in sample if eye.view.side == side]
            if seen and is_marked and side == request.side:
                eyes.append(
                    seen[-1].labelled(target, seen[-1].view.camera_info.from_full_image(marked))
                )
            elif seen and np.isfinite(target).all():
                eyes.append(typical(seen).labelled(target, np.full(2, np.nan)))
        if not eyes:
            raise InputError(
                f"the {request.side.name.lower()} eye was not tracked during that look"
            )
        return eyes

    def fit(self, looks: list[Eyes]) -> tuple[Floats, Mask]:
        result = calibrate(looks, self.parameters.method)
        self.adopt(result.profile.to_document(), "the calibration")
        return result.errors, result.kept

    def _on_limbus(self, limbus: Limbus) -> None:
        header = limbus.header
        seen = {e.view.side: observe(e) for e in limbus.eyes if e.status == Status.VALID}
        estimates = self._estimator.estimate(list(seen.values()), header.stamp)
        found = {side: e for side, e in zip(seen, estimates, strict=True) if e}
        self.remember(header.stamp, [seen[side] for side in found] or None)
        eyes = [self._eye_gaze(header, eye, found.get(eye.view.side)) for eye in limbus.eyes]
        if not found:
            self._gaze.publish(Gaze(header, limbus.status or Status.LOST, eyes=eyes))
            return
        origin, direction, error95 = fuse(list(found.values()))
        ray = triple(origin), triple(direction)
        first = next(eye for eye in eyes if eye.status == Status.VALID)
        points = *self._screen_point(header, *ray), first.reflection_u, first.reflection_v
        self._gaze.publish(Gaze(header, Status.VALID, *ray, error95, *points, eyes))

    def _eye_gaze(self, header: Header, eye: EyeLimbus, estimate: EyeEstimate | None) -> EyeGaze:
        if estimate is None:
            return EyeGaze(eye.view.side, eye.status or Status.LOST)
        ray = triple(estimate.origin), triple(estimate.direction)
        u, v = eye.view.camera_info.to_full_image(estimate.reflection).tolist()
        points = *self._screen_point(header, *ray), u, v
        axis = triple(estimate.optical_axis)
        return EyeGaze(eye.view.side, Status.VALID, *ray, axis, *points, estimate.pupil_diameter)

    def _screen_point(
        self, header: Header, origin: Point, direction: Vector
    ) -> tuple[float, float]:
        if self._screen and self._screen.frame_id == header.frame_id:
            self.health.clear("screen")
            return self._screen.hit(direction, origin)
        if self._screen:
            self.health.report(
                "screen",
                f"the screen is given in {self._screen.frame_id} and gaze in {header.frame_id}; "
                "give the screen's corners in the gaze's frame",
            )
        return math.nan, math.nan
