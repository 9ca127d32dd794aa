"""Where the eyes are in space: from a depth image, or else from how far apart they look."""

from dataclasses import dataclass
from math import hypot, sin

import numpy as np

from gazegraph.arrays import Floats, triple
from gazegraph.errors import InputError
from gazegraph.geometry import vectors
from gazegraph.geometry.projection import project
from gazegraph.messages.camera import CameraInfo, Image, RegionOfInterest
from gazegraph.messages.images import to_depth

Depth = tuple[Image, CameraInfo]


@dataclass(frozen=True)
class Age:
    """Typical sizes in metres."""

    eye_spacing: float
    limbus_radius: float


AGES = {
    "infant": Age(0.044, 0.0054),
    "toddler": Age(0.048, 0.0056),
    "child": Age(0.054, 0.0057),
    "adult": Age(0.063, 0.0058),
}

_MEASURED_SIGMA, _LEARNED_SIGMA, _ASSUMED_SIGMA = 0.01, 0.04, 0.07
"""Of depth, as a share of it."""
_PLAUSIBLE_SPACING = 0.02, 0.1
_PATCHES_IN_SPACINGS = 0.12, 0.35
_MIN_VALID_SHARE = 0.25
_MAX_SLANT = 1.0
_LEARNING_RATE = 0.1


def find_age(name: str) -> Age:
    if name not in AGES:
        raise InputError(f"age must be one of {', '.join(AGES)}, not {name!r}")
    return AGES[name]


class Head:
    """One person's head. Their eye spacing is learned from depth, to bridge its holes."""

    def __init__(self, age: Age) -> None:
        self.age = age
        self.measured_spacing = 0.0
        """Metres between the eyes; zero until depth has shown it."""
        self.relative_sigma = _ASSUMED_SIGMA
        """The standard deviation of the last depth, as a share of it."""

    def locate(
        self, rays: Floats, unturned: Floats, yaw: float, depth: Depth | float | None
    ) -> Floats:
        """Return the (2, 3) eyes that lie on `rays`, which are points at depth one.

        They would lie on `unturned` if the head had no `yaw`.
        """
        left, right = map(triple, unturned)
        angle = vectors.angle(left, right) * hypot(*vectors.plus(left, right)) / 2
        depths = _eye_depths(rays, angle, *depth).tolist() if isinstance(depth, tuple) else []
        known = depth if isinstance(depth, float) else sum(depths) / max(len(depths), 1)
        if known:
            rate = _LEARNING_RATE if self.measured_spacing else 1
            self.measured_spacing += rate * (known * angle - self.measured_spacing)
            self.relative_sigma = _MEASURED_SIGMA
        else:
            self.relative_sigma = _LEARNED_SIGMA if self.measured_spacing else _ASSUMED_SIGMA
        if len(depths) < len(rays):
            spacing = self.measured_spacing or self.age.eye_spacing
            middle, slant = known or spacing / angle, angle * sin(yaw) / 2
            depths = [middle * (1 + slant), middle * (1 - slant)]
        return np.asarray(rays * [[each] for each in depths])


def _eye_depths(rays: Floats, angle: float, image: Image, info: CameraInfo) -> Floats:
    """Return the depth of both eyes, one for both, or none."""
    pixels = project(info, rays)
    spacing = float(np.linalg.norm(pixels[0] - pixels[1]))
    depths = np.array([_depth_round(image, pixel, spacing) for pixel in pixels])
    # The wall behind, or a hand in front, would make a face of no human size.
    depths = depths[
        (depths * angle > _PLAUSIBLE_SPACING[0]) & (depths * angle < _PLAUSIBLE_SPACING[1])
    ]
    if len(depths) == 2 and np.ptp(depths) > _MAX_SLANT * depths.mean() * angle:
        return np.empty(0)
    return np.asarray(depths)


def _depth_round(image: Image, pixel: Floats, spacing: float) -> float:
    """Wet eyes and glasses leave holes, so a second try takes in the skin round them."""
    for share in _PATCHES_IN_SPACINGS:
        half = max(round(share * spacing), 1)
        x, y = (max(round(value) - half, 0) for value in pixel)
        values = to_depth(image, RegionOfInterest(x, y, 2 * half + 1, 2 * half + 1))
        valid = values[np.isfinite(values)]
        if len(valid) > _MIN_VALID_SHARE * values.size:
            return float(np.median(valid))
    return np.nan
