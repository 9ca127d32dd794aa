"""Each eye's share of a gaze: its cornea, its axes and its reflection, following the fused pose."""

import math

import numpy as np

from gazegraph.arrays import Floats, triple, unit
from gazegraph.corneal.anatomy import MILLIMETRE
from gazegraph.corneal.lights.spots import limbus_from_camera, usual_eye, usual_kappa
from gazegraph.corneal.reflection import reflection_point
from gazegraph.corneal.shape.cue import ShapeReading
from gazegraph.corneal.shape.residuals import USUAL_TARGET_MM
from gazegraph.corneal.sightline import Sightline, rotation_matrix
from gazegraph.geometry.projection import project
from gazegraph.messages.base import Status
from gazegraph.messages.gaze import EyeGaze
from gazegraph.messages.limbus import EyeLimbus

_USUAL_TARGET = USUAL_TARGET_MM * MILLIMETRE


def from_shape(limbus: EyeLimbus, reading: ShapeReading, turn: Floats) -> EyeGaze:
    """Return an eye whose pose is known, turned about its limbus by what the other cues add."""
    lever, *_ = usual_eye(limbus.view.limbus_radius)
    cornea = reading.cornea - lever * turn
    axes = unit(np.array([reading.direction, reading.optical_axis, reading.unsmoothed]) + turn)
    return _eye_gaze(limbus, cornea, reading.cornea_radius, *axes)


def from_gaze(limbus: EyeLimbus, origin: Floats, direction: Floats) -> EyeGaze:
    """Return an average eye that has this limbus and joins in a gaze."""
    view, way = limbus.view, limbus_from_camera(limbus)
    (lever, radius, *_), sightline = usual_eye(view.limbus_radius), Sightline(way)
    centre = way + view.camera_pose.position
    visual = unit(origin + _USUAL_TARGET * direction - centre)
    optical = sightline.direction(sightline.angles(visual) - usual_kappa(view))
    return _eye_gaze(limbus, centre - lever * optical, radius, visual, optical, visual)


def _eye_gaze(
    limbus: EyeLimbus,
    cornea: Floats,
    radius: float,
    visual: Floats,
    optical: Floats,
    mirrored: Floats,
) -> EyeGaze:
    view = limbus.view
    centre = cornea - view.camera_pose.position
    point = reflection_point(mirrored, centre, radius, _USUAL_TARGET)
    seen = point @ rotation_matrix(view.camera_pose.orientation)
    u, v = view.camera_info.to_full_image(project(view.camera_info, seen[None])[0]).tolist()
    axes = triple(cornea), triple(visual), triple(optical)
    return EyeGaze(view.side, Status.VALID, *axes, math.nan, math.nan, u, v)
