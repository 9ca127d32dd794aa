"""The narrow cameras' poses, from views of the printed target that they share with the wide one."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.errors import InputError
from gazegraph.geometry.projection import rays
from gazegraph.messages.camera import CameraInfo
from gazegraph.rig.cameras import NarrowCamera
from gazegraph.rig.target import CELL_MM, WIDTH_MM, find_corners

MIN_VIEWS = 6
MIN_DEPTH_RANGE = 0.1
_MIN_WIDE_CORNERS, _MIN_NARROW_CORNERS = 48, 8
_NEW_VIEW_METRES = 0.015
_MAX_ERROR_METRES = 0.001
_IDEAL = np.eye(3), np.zeros(4)


@dataclass(frozen=True)
class Placement:
    """Where the target is, in the wide camera's frame. Its axes include the print's scale."""

    axes: Floats
    origin: Floats

    def of(self, points: Floats) -> Floats:
        return np.asarray(points @ self.axes.T + self.origin)

    def distance_to(self, other: "Placement") -> float:
        """Return the farthest that a corner of the target lies from the same one in `other`."""
        corners = WIDTH_MM / 1000 * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]])
        return float(np.linalg.norm(self.of(corners) - other.of(corners), axis=1).max())


def place_target(pixels: Pixels, info: CameraInfo, width_mm: float = WIDTH_MM) -> Placement | None:
    """Return the target's place from a wide image, if enough of it shows."""
    on_target, in_image = find_corners(pixels, cell_px=0)
    if len(on_target) < _MIN_WIDE_CORNERS:
        return None
    axes, origin = _solve(on_target, rays(info, in_image))
    return Placement(axes * width_mm / WIDTH_MM, origin * width_mm / WIDTH_MM)


class PoseSurvey:
    """Gathers one narrow camera's views of the target."""

    def __init__(self, camera: NarrowCamera) -> None:
        self.camera = camera
        self._views: list[tuple[Placement, Floats, Floats]] = []

    def add(self, target: Placement, pixels: Pixels, info: CameraInfo) -> bool:
        """Take a narrow image of the target at rest; return whether it showed something new."""
        if any(target.distance_to(seen) < _NEW_VIEW_METRES for seen, _, _ in self._views):
            return False
        cell_px = info.image_matrix()[0, 0] * CELL_MM / 1000 / np.linalg.norm(target.origin)
        on_target, in_image = find_corners(pixels, float(cell_px))
        if len(on_target) < _MIN_NARROW_CORNERS:
            return False
        self._views.append((target, target.of(on_target), rays(info, in_image)))
        return True

    def solve(self) -> tuple[NarrowCamera, float]:
        """Return the camera at its pose, and the RMS miss on the target in metres.

        Raises `InputError` saying what the views still lack.
        """
        views = self._views
        while True:
            self._check_enough([points for _, points, _ in views])
            _, all_points, all_seen = zip(*views, strict=True)
            axes, origin = _solve(np.concatenate(all_points), np.concatenate(all_seen))
            errors = [_miss(points @ axes.T + origin, seen) for _, points, seen in views]
            if max(errors) < _MAX_ERROR_METRES:
                break
            if len(views) == MIN_VIEWS:
                raise InputError(
                    f"{self.camera.name}: the views disagree by {1000 * max(errors):.1f} mm; keep "
                    "the target flat and still, and check both cameras' calibrations"
                )
            views = [view for view, error in zip(views, errors, strict=True) if error < max(errors)]
        position, rotation = -axes.T @ origin, np.ravel(cv2.Rodrigues(axes.T)[0]).astype(float)
        camera = replace(
            self.camera, position=tuple(position.tolist()), rotation=tuple(rotation.tolist())
        )
        return camera, float(np.sqrt(np.mean(np.square(errors))))

    def _check_enough(self, views: list[Floats]) -> None:
        # At one distance, a narrow camera that is shifted sees the same as one that is turned.
        spread = np.ptp([points[:, 2].mean() for points in views]) if views else 0
        if len(views) < MIN_VIEWS or spread < MIN_DEPTH_RANGE:
            raise InputError(
                f"{self.camera.name}: {len(views)} of {MIN_VIEWS} views, over {100 * spread:.0f} "
                f"of {100 * MIN_DEPTH_RANGE:.0f} cm of depth; rest the target at other distances"
            )


def _solve(points: Floats, seen: Floats) -> tuple[Floats, Floats]:
    """Return the rotation and shift that put `points` on the rays `seen`."""
    flat = seen[:, :2].copy()
    _, rotation, shift = cv2.solvePnP(points, flat, *_IDEAL, flags=cv2.SOLVEPNP_SQPNP)
    rotation, shift = cv2.solvePnPRefineLM(points, flat, *_IDEAL, rotation, shift)
    return np.asarray(cv2.Rodrigues(rotation)[0]), np.asarray(shift, float).ravel()


def _miss(points: Floats, seen: Floats) -> float:
    return float(np.sqrt(np.mean(np.sum((points - seen * points[:, 2:]) ** 2, axis=1))))
