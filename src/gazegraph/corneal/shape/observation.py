"""One eye in one frame, reduced to the numbers that the eye model predicts."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats
from gazegraph.corneal.anatomy import MILLIMETRE, towards_nose
from gazegraph.corneal.sightline import aimed_along, rotation_matrix
from gazegraph.geometry.ellipse import from_coefficients, linearise, to_coefficients, with_lobes
from gazegraph.geometry.projection import project, rays
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.limbus import Ellipse, EyeLimbus

_WIDTHS = {
    "limbus_centre": 2,
    "limbus_radius": 1,
    "limbus_stretch": 2,
    "limbus_lobes": 2,
    "pupil_centre": 2,
    "pupil_stretch": 2,
    "farther_than_measured": 1,
    "roll_beyond_head": 1,
    "tilt_beyond_usual": 2,
    "miss_of_target": 3,
    "reflection": 2,
}
SLOT = {
    name: slice(end - width, end)
    for (name, width), end in zip(_WIDTHS.items(), accumulate(_WIDTHS.values()), strict=True)
}
"""Where each quantity lies in `Observation.values`."""
LIMBUS = slice(SLOT["limbus_centre"].start, SLOT["limbus_lobes"].stop)
PUPIL = slice(LIMBUS.stop, SLOT["pupil_stretch"].stop)
POSTURE = slice(PUPIL.stop, SLOT["tilt_beyond_usual"].stop)
LABELS = slice(POSTURE.stop, SLOT["reflection"].stop)
_CENTRE, _RADIUS, _STRETCH = (SLOT[f"limbus_{name}"] for name in ("centre", "radius", "stretch"))

# Errors that no number of edge points averages away.
_LIMBUS_FLOOR_MM = np.array([0.01, 0.01, 0.008, 0.005, 0.005, 0.008, 0.008])
_PUPIL_FLOOR_MM = np.array([0.012, 0.012, 0, 0.004, 0.004])
_ROLL_SIGMA = math.radians(2.5)
_TILT_SIGMA = math.tan(math.radians(16) / 2)
_FIXATION_SIGMA = math.radians(0.3)
_REFLECTION_SIGMA_MM = 0.03
_WITHOUT_RADIUS = np.r_[_CENTRE, _STRETCH]


@dataclass(frozen=True, eq=False)
class Observation:
    """Millimetres in a virtual camera that aims at the eye, which removes off-axis perspective.

    `whitener` turns differences from `values` into independent errors of variance one.
    """

    view: EyeCamera
    to_camera: Floats
    to_frame: Floats
    values: Floats
    whitener: Floats
    ellipse: Floats
    """The limbus's five coefficients, which `values` leave wide open if little of it shows."""
    distance: float
    pupil_radius: float
    """Zero if the pupil was not seen."""
    pupil_diameter: float
    """In metres, as the cornea shows it from the front; NaN if the pupil was not seen."""
    target: Floats | None = None
    reflection: Floats | None = None
    """A point on the camera's ray to the target's reflection."""

    @property
    def nasal(self) -> int:
        return towards_nose(self.view.side)

    @property
    def pupil_offset(self) -> complex:
        """From the limbus's centre; zero if the pupil was not seen."""
        offset = self.values[SLOT["pupil_centre"]] - self.ellipse[_CENTRE]
        return complex(*offset) if self.pupil_radius else 0

    @cached_property
    def shape(self) -> Floats:
        """What turning the eye changes: the limbus's stretch and the pupil's offset."""
        offset = self.pupil_offset
        return np.array([*self.ellipse[_STRETCH], offset.real, offset.imag])

    def in_frame(self, point: Floats) -> Floats:
        """Return a point in metres in the frame of the message."""
        return np.asarray(self.to_frame @ point * MILLIMETRE + self.view.camera_pose.position)

    def pixel(self, point: Floats) -> Floats:
        """Return the pixel of the crop at which a point shows."""
        return np.asarray(project(self.view.camera_info, (self.to_camera @ point)[None])[0])

    def labelled(self, target: Floats, reflection: Floats) -> "Observation":
        """Add what was looked at: metres in the frame, and a pixel of the crop. Each may be NaN."""
        values, whitener = self.values.copy(), self.whitener.copy()
        weights, mirrored = np.zeros(len(values)), SLOT["reflection"]
        point = ray = None
        if np.isfinite(target).all():
            point = (target - self.view.camera_pose.position) @ self.to_frame / MILLIMETRE
            weights[SLOT["miss_of_target"]] = 1 / _FIXATION_SIGMA
        if np.isfinite(reflection).all():
            (flat,) = _flatten(self.view, self.to_camera, self.distance, reflection[None])
            values[mirrored], weights[mirrored] = flat, 1 / _REFLECTION_SIGMA_MM
            ray = np.append(flat, self.distance)
        whitener[LABELS, LABELS] = np.diag(weights[LABELS])
        return replace(self, values=values, whitener=whitener, target=point, reflection=ray)


def observe(eye: EyeLimbus) -> Observation:
    """Reduce a valid limbus."""
    view = eye.view
    (ray,) = rays(view.camera_info, np.array([[eye.ellipse.cx, eye.ellipse.cy]]))
    to_camera = aimed_along(*ray.tolist())
    to_frame = rotation_matrix(view.camera_pose.orientation) @ to_camera
    distance = view.depth * math.hypot(*ray.tolist()) / MILLIMETRE
    values, whitener = np.zeros(LABELS.stop), np.zeros((LABELS.stop, LABELS.stop))

    def flattened(ellipse: Ellipse, edges: NDArray[np.float32]) -> tuple[Floats, Floats, Floats]:
        """Return the ellipse's coefficients, the points and their sigmas."""
        points = edges.reshape(-1, 3)
        cx, cy, radius, oval, skew = to_coefficients(ellipse).tolist()
        marks = [(cx + radius + oval, cy + skew), (cx + skew, cy + radius - oval), (cx, cy)]
        flat = _flatten(view, to_camera, distance, np.concatenate([marks, points[:, :2]]))
        right, below, centre = flat[: len(marks)]
        (a, b), (c, d) = (right - centre).tolist(), (below - centre).tolist()
        flat_radius = (a + d) / 2
        coefficients = np.array([*centre, flat_radius, (a - d) / 2, (b + c) / 2])
        return coefficients, flat[len(marks) :], points[:, 2] * (flat_radius / radius)

    ellipse, points, sigmas = flattened(eye.ellipse, eye.edges)
    values[LIMBUS], covariance = _refit(ellipse, points, sigmas, _LIMBUS_FLOOR_MM)
    whitener[LIMBUS, LIMBUS] = _whitener(covariance)
    pupil_radius, diameter = 0.0, math.nan
    if len(eye.pupil_edges):
        whole, points, sigmas = flattened(eye.pupil, eye.pupil_edges)
        # Half a rim leaves the refit's size open, which the finder has settled from the limbus.
        diameter = 2 * from_coefficients(whole).r_major * MILLIMETRE
        pupil, covariance = _refit(whole, points, sigmas, _PUPIL_FLOOR_MM)
        values[PUPIL], pupil_radius = pupil[_WITHOUT_RADIUS], pupil[_RADIUS].item()
        whitener[PUPIL, PUPIL] = _whitener(covariance[_WITHOUT_RADIUS][:, _WITHOUT_RADIUS])
    sigmas = np.array([view.depth_sigma / view.depth, _ROLL_SIGMA, _TILT_SIGMA, _TILT_SIGMA])
    whitener[POSTURE, POSTURE] = np.diag(1 / sigmas)
    sizes = distance, pupil_radius, diameter
    return Observation(view, to_camera, to_frame, values, whitener, ellipse, *sizes)


def _flatten(view: EyeCamera, to_camera: Floats, distance: float, pixels: Floats) -> Floats:
    turned = rays(view.camera_info, pixels) @ to_camera
    return np.asarray(turned[:, :2] * (distance / turned[:, 2:]))


def _refit(start: Floats, points: Floats, sigmas: Floats, floor: Floats) -> tuple[Floats, Floats]:
    """Return an outline's coefficients and their covariance; with a longer `floor`, its lobes."""
    residuals, movement = linearise(start, points)
    if len(floor) > len(start):
        movement, start = with_lobes(movement), np.append(start, (0, 0))
    weighted = movement.T / sigmas**2
    # What a short arc leaves open is open by a radius or so, not without end.
    covariance = np.linalg.inv(weighted @ movement + np.eye(len(start)) / start[_RADIUS] ** 2)
    return start + covariance @ (weighted @ residuals), covariance + np.diag(floor**2)


def _whitener(covariance: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariance)), float)
