"""What differs from eye to eye, and how sure we are of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.base import Side

MILLIMETRE = 0.001
ADULT_LIMBUS_RADIUS = 0.0058
_BETWEEN_EYES = 0.8
"""Correlation of a trait between one person's eyes."""
_BETWEEN_DAYS = {"usual_tilt_right": 0.7, "usual_tilt_down": 0.7, "depth_bias": 0.0}
"""The same between sittings, for the traits that belong to the rig and the seating."""
_SHORTEST_ROOT_MM = 2.0
"""Keeps the cornea's formula real for traits that a fit only passes through."""


class Traits(NamedTuple):
    """One eye's traits. Sideways ones count towards the nose, so both eyes share a population."""

    limbus_radius_mm: Floats
    limbus_oval: Floats
    """(width - height) / (width + height)."""
    limbus_skew: Floats
    """The same along the diagonals."""
    limbus_saddle: Floats
    """One if the oval lies on the curved cornea, zero if it is flat."""
    cornea_radius_mm: Floats
    cornea_asphericity: Floats
    apex_nasal_mm: Floats
    apex_up_mm: Floats
    pupil_depth_mm: Floats
    """Of the pupil as refracted, behind the apex."""
    pupil_nasal_mm: Floats
    pupil_up_mm: Floats
    pupil_drift_nasal: Floats
    """Movement of the pupil's centre for each millimetre that its radius grows."""
    pupil_drift_up: Floats
    pupil_oval: Floats
    pupil_skew: Floats
    kappa_nasal_deg: Floats
    kappa_up_deg: Floats
    usual_tilt_right: Floats
    """Where the eye mostly points, as the tangent of half its angle from the frame's -z."""
    usual_tilt_down: Floats
    depth_bias: Floats
    """The depth reading's constant error, in units of its standard deviation."""

    def cap(self) -> tuple[Floats, Floats]:
        """Return the apex's height above the limbus, and the cornea's slope at the limbus."""
        limbus, cornea = self.limbus_radius_mm, self.cornea_radius_mm
        squared = cornea**2 - (1 + self.cornea_asphericity) * limbus**2
        root = np.sqrt(np.maximum(squared, _SHORTEST_ROOT_MM**2))
        return limbus**2 / (cornea + root), limbus / root


_POPULATION = {
    "limbus_radius_mm": (ADULT_LIMBUS_RADIUS / MILLIMETRE, 0.25),
    "limbus_oval": (0.025, 0.013),
    "limbus_skew": (0, 0.004),
    "limbus_saddle": (1, 0.4),
    "cornea_radius_mm": (7.8, 0.25),
    "cornea_asphericity": (-0.25, 0.17),
    "apex_nasal_mm": (0, 0.04),
    "apex_up_mm": (0, 0.04),
    "pupil_depth_mm": (3.05, 0.25),
    "pupil_nasal_mm": (0.15, 0.2),
    "pupil_up_mm": (0.05, 0.17),
    "pupil_drift_nasal": (0, 0.04),
    "pupil_drift_up": (0, 0.04),
    "pupil_oval": (0, 0.008),
    "pupil_skew": (0, 0.006),
    "kappa_nasal_deg": (5, 1.5),
    "kappa_up_deg": (1.5, 1.2),
    "usual_tilt_right": (0, 0.2),
    "usual_tilt_down": (0, 0.2),
    "depth_bias": (0, 1),
}
MEAN, SPREAD = np.array([_POPULATION[name] for name in Traits._fields], float).T
INDEX = {name: index for index, name in enumerate(Traits._fields)}


@dataclass(frozen=True, eq=False)
class Belief:
    """A normal distribution over `Traits`."""

    mean: Floats
    covariance: Floats

    @cached_property
    def precision(self) -> Floats:
        return np.asarray(np.linalg.inv(self.covariance), float)

    def loosened(self, kept: Floats | float) -> "Belief":
        """Return what this says about traits that correlate with these by `kept`."""
        kept = kept * np.ones(len(MEAN))
        covariance = self.covariance * np.outer(kept, kept) + np.diag((1 - kept**2) * SPREAD**2)
        return Belief(MEAN + kept * (self.mean - MEAN), covariance)

    def of_other_eye(self) -> "Belief":
        return self.loosened(_BETWEEN_EYES)

    def on_another_day(self) -> "Belief":
        """Keep the anatomy, and doubt what belongs to the rig and the seating."""
        return self.loosened(np.array([_BETWEEN_DAYS.get(name, 1.0) for name in Traits._fields]))


def towards_nose(side: Side) -> int:
    """Return +1 if the nose lies to an eye's right in the picture, else -1."""
    return 1 if side == Side.RIGHT else -1


def population(limbus_radius: float = ADULT_LIMBUS_RADIUS) -> Belief:
    """Return the belief about an unknown eye whose limbus should have this radius, in metres.

    The cornea's curvature is an adult's from the first months on, though the limbus still grows.
    """
    mean, size = MEAN.copy(), limbus_radius / ADULT_LIMBUS_RADIUS
    for name in ("limbus_radius_mm", "pupil_depth_mm"):
        mean[INDEX[name]] *= size
    return Belief(mean, np.diag(SPREAD**2))
