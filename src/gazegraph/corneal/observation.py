"""One eye in one frame, reduced to the numbers that the eye model predicts."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats, unit
from gazegraph.geometry.ellipse import from_coefficients, linearise, to_coefficients, with_lobes
from gazegraph.geometry.projection import project, rays
from gazegraph.geometry.vectors import rotate
from gazegraph.messages.base import Side
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.limbus import Ellipse, EyeLimbus

LIMBUS, PUPIL, POSTURE, LABELS = slice(0, 7), slice(7, 11), slice(11, 15), slice(15, 20)
"""The parts of `Observation.values`: centre, radius, stretch and lobes; centre and stretch;
distance, roll and tilt against their expectations; miss of the target and of its reflection."""

# Errors that no number of edge points averages away.
_LIMBUS_FLOOR_MM = np.array([0.01, 0.01, 0.008, 0.005, 0.005, 0.008, 0.008])
_PUPIL_FLOOR_MM = np.array([0.012, 0.012, 0, 0.004, 0.004])
_ROLL_SIGMA = math.radians(2.5)
_TILT_SIGMA = math.tan(math.radians(16) / 2)
_FIXATION_SIGMA = math.radians(0.3)
_REFLECTION_SIGMA_MM = 0.03
_WITHOUT_RADIUS = [0, 1, 3, 4]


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
        """Which way the nose lies in the image."""
        return 1 if self.view.side == Side.RIGHT else -1

    @property
    def pupil_offset(self) -> complex:
        """From the limbus's centre; zero if the pupil was not seen."""
        return complex(*(self.values[PUPIL][:2] - self.ellipse[:2])) if self.pupil_radius else 0

    @property
    def shape(self) -> Floats:
        """What turning the eye changes: the limbus's stretch and the pupil's offset."""
        offset = self.pupil_offset
        return np.array([*self.ellipse[3:], offset.real, offset.imag])

    def in_frame(self, point: Floats) -> Floats:
        """Return a point in metres in the frame of the message."""
        return np.asarray(self.to_frame @ point / 1000 + self.view.camera_pose.position)

    def pixel(self, point: Floats) -> Floats:
        """Return the pixel of the crop at which a point shows."""
        return np.asarray(project(self.view.camera_info, (self.to_camera @ point)[None])[0])

    def labelled(self, target: Floats, reflection: Floats) -> "Observation":
        """Add what was looked at: metres in the frame, and a pixel of the crop. Each may be NaN."""
        values, whitener, weights = self.values.copy(), self.whitener.copy(), np.zeros(5)
        point = ray = None
        if np.isfinite(target).all():
            point = 1000 * (target - self.view.camera_pose.position) @ self.to_frame
            weights[:3] = 1 / _FIXATION_SIGMA
        if np.isfinite(reflection).all():
            values[-2:] = _flatten(self.view, self.to_camera, self.distance, reflection[None])[0]
            ray, weights[3:] = np.append(values[-2:], self.distance), 1 / _REFLECTION_SIGMA_MM
        whitener[LABELS, LABELS] = np.diag(weights)
        return replace(self, values=values, whitener=whitener, target=point, reflection=ray)


def observe(eye: EyeLimbus) -> Observation:
    """Reduce a valid limbus."""
    view = eye.view
    (ray,) = rays(view.camera_info, np.array([[eye.ellipse.cx, eye.ellipse.cy]]))
    x, y, z = unit(ray).tolist()
    k = 1 / (1 + z)
    to_camera = np.array(
        [[1 - k * x * x, -k * x * y, x], [-k * x * y, 1 - k * y * y, y], [-x, -y, z]]
    )
    to_frame = np.array([rotate(view.camera_pose.orientation, a) for a in to_camera.T.tolist()]).T
    distance = 1000 * view.depth / z
    values, whitener = np.zeros(LABELS.stop), np.zeros((LABELS.stop, LABELS.stop))

    def flattened(ellipse: Ellipse, edges: NDArray[np.float32]) -> tuple[Floats, Floats, Floats]:
        """Return the ellipse's coefficients, the points and their sigmas."""
        points = edges.reshape(-1, 3)
        cx, cy, r, p, q = to_coefficients(ellipse).tolist()
        ends = [(cx + r + p, cy + q), (cx + q, cy + r - p), (cx, cy)]
        flat = _flatten(view, to_camera, distance, np.concatenate([ends, points[:, :2]]))
        (a, b), (c, d) = (flat[:2] - flat[2]).tolist()
        coefficients = np.array([*flat[2], (a + d) / 2, (a - d) / 2, (b + c) / 2])
        return coefficients, flat[3:], points[:, 2] * (coefficients[2] / r)

    ellipse, points, sigmas = flattened(eye.ellipse, eye.edges)
    values[LIMBUS], covariance = _refit(ellipse, points, sigmas, _LIMBUS_FLOOR_MM)
    whitener[LIMBUS, LIMBUS] = _whitener(covariance)
    pupil_radius, diameter = 0.0, math.nan
    if len(eye.pupil_edges):
        whole, points, sigmas = flattened(eye.pupil, eye.pupil_edges)
        # Half a rim leaves the refit's size open, which the finder has settled from the limbus.
        diameter = from_coefficients(whole).r_major / 500
        pupil, covariance = _refit(whole, points, sigmas, _PUPIL_FLOOR_MM)
        values[PUPIL], pupil_radius = pupil[_WITHOUT_RADIUS], float(pupil[2])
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
    covariance = np.linalg.inv(weighted @ movement + np.eye(len(start)) / start[2] ** 2)
    return start + covariance @ (weighted @ residuals), covariance + np.diag(floor**2)


def _whitener(covariance: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariance)), float)
