"""How far the published gaze was from targets on a screen."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from gazegraph.arrays import angle_between, unit
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import Header, Status
from gazegraph.messages.calibration import CalibrationPoint, Validation
from gazegraph.messages.gaze import Gaze

_FEWEST_SAMPLES = 3


def check_look(
    name: str, spot: tuple[float, float], gazes: Sequence[Gaze], screen: ScreenGeometry
) -> CalibrationPoint:
    """Return the error of a look's median direction, and the RMS scatter about that."""
    valid = [gaze for gaze in gazes if gaze.status == Status.VALID]
    if len(valid) < _FEWEST_SAMPLES:
        return CalibrationPoint(name, *spot, problem="no gaze was measured during that look")
    eye = np.median([gaze.origin for gaze in valid], axis=0)
    directions = np.array([gaze.direction for gaze in valid])
    centre = unit(np.median(directions, axis=0))
    error = angle_between(centre, screen.rays(np.array(spot), eye))
    scatter = np.sqrt(np.mean(angle_between(directions, centre) ** 2))
    return CalibrationPoint(name, *spot, float(error), float(scatter))


def summarise(header: Header, session: str, points: Iterable[CalibrationPoint]) -> Validation:
    validation = Validation(header, session, points=list(points))
    if measured := [(p.error, p.scatter) for p in validation.points if not p.problem]:
        validation.accuracy, validation.scatter = np.mean(measured, axis=0).tolist()
    return validation


def describe(validation: Validation) -> str:
    """Return the one line that the monitor shows and the markers hold."""
    measured = sum(not point.problem for point in validation.points)
    if not measured:
        return "validation failed: no gaze was measured at any point"
    accuracy, scatter = math.degrees(validation.accuracy), math.degrees(validation.scatter)
    return (
        f"validation: accuracy {accuracy:.2f}°, scatter {scatter:.2f}°, "
        f"at {measured} of {len(validation.points)} points"
    )
