"""The eye in 3D: how it looks in a pose, and where it then points.

Coordinates are those of a virtual camera that aims straight at the eye, in millimetres at the
eye's measured distance. A complex number is a vector in that image, right + i down. All functions
broadcast, so one call serves many frames, hypotheses and perturbations.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats
from gazegraph.corneal.anatomy import Traits

Complex = NDArray[np.complex128]

# Refraction, from tracing rays through an average cornea up to a tilt of 55 degrees.
PUPIL_FORESHORTENING = 0.79
_PUPIL_RISE_MM = 0.54
_USUAL_PUPIL_MM = 2.0


class EyePose(NamedTuple):
    """Where an eye is in one frame."""

    x_mm: Floats
    y_mm: Floats
    farther: Floats
    """The true distance over the measured one, less one."""
    tilt_right: Floats
    """With `tilt_down`, a vector as long as the tangent of half the optical axis's tilt."""
    tilt_down: Floats
    roll: Floats


class Eye:
    """An eye `distance` away. `nasal` is +1 if the nose is to its right in the image, else -1."""

    def __init__(self, pose: EyePose, traits: Traits, nasal: Floats, distance: Floats) -> None:
        self.pose, self.traits, self._nasal = pose, traits, nasal
        self._scale = 1 + pose.farther
        self._distance = distance * self._scale
        self._centre = pose.x_mm + 1j * pose.y_mm
        tilt = pose.tilt_right + 1j * pose.tilt_down
        self._tilt_squared = tilt * tilt
        self._alpha = 1 / (1 + pose.tilt_right**2 + pose.tilt_down**2)
        self._sine, self._cosine = 2 * self._alpha * tilt, 2 * self._alpha - 1
        self._turn = np.exp(1j * pose.roll)
        self._apex_height, self._rim_slope = traits.cap()

    def _flat(self, nasal: Floats, up: Floats) -> Complex:
        """Return a vector of the limbus's plane, rolled but not yet tilted."""
        return np.asarray((self._nasal * nasal - 1j * up) * self._turn)

    def _tilted(self, flat: Complex) -> Complex:
        return np.asarray(self._alpha * (flat - self._tilt_squared * flat.conj()))

    def limbus(self) -> tuple[Complex, Floats, Complex, Complex]:
        """Return centre, mean radius and stretch of the outline, and its three-lobed remainder.

        The outline is a Fourier series in w = exp(i angle). Its terms in w^2 and w^-2 come from
        the saddle and from perspective; the first only slides points along an ellipse.
        """
        traits, sine = self.traits, self._sine
        oval = (traits.limbus_oval + 1j * self._nasal * traits.limbus_skew) * self._turn**2
        radius = traits.limbus_radius_mm / self._scale
        forward = radius * self._alpha * (1 - self._tilt_squared * oval.conj())
        backward = radius * self._alpha * (oval - self._tilt_squared)
        saddle = radius * traits.limbus_saddle * self._rim_slope / 2 * sine
        nearness = sine * (-traits.limbus_radius_mm / 2 / self._distance)
        slide = nearness.conj() - saddle * oval.conj() / forward
        shift = nearness * forward + nearness.conj() * backward
        centre = self._centre + shift + slide * backward + slide.conj() * forward
        lobes = (nearness - slide.conj()) * backward - saddle * oval
        size = np.abs(forward)
        return centre, size, backward * forward / size, lobes

    def pupil(self, radius: Floats) -> tuple[Complex, Complex]:
        """Return centre and stretch of the refracted pupil, which appears `radius` large."""
        traits, dilation = self.traits, radius - _USUAL_PUPIL_MM
        offset = self._flat(
            traits.pupil_nasal_mm + traits.pupil_drift_nasal * dilation,
            traits.pupil_up_mm + traits.pupil_drift_up * dilation,
        )
        behind = traits.pupil_depth_mm - self._apex_height - _PUPIL_RISE_MM * (1 - self._cosine)
        centre = self._centre + (self._tilted(offset) - behind * self._sine) / self._scale
        oval = traits.pupil_oval + 1j * self._nasal * traits.pupil_skew
        return centre, radius * (oval - PUPIL_FORESHORTENING * self._tilt_squared)

    def cornea(self) -> Floats:
        """Return the (..., 3) centre of curvature of the cornea's apex."""
        apex = self._flat(self.traits.apex_nasal_mm, self.traits.apex_up_mm)
        centre = self._centre * self._scale
        limbus = np.stack([centre.real, centre.imag, self._distance], axis=-1)
        return limbus + self._in_space(apex, self._apex_height - self.traits.cornea_radius_mm)

    def optical_axis(self) -> Floats:
        return np.stack([self._sine.real, self._sine.imag, -self._cosine], axis=-1)

    @cached_property
    def visual_axis(self) -> Floats:
        nasal, up = np.radians(self.traits.kappa_nasal_deg), np.radians(self.traits.kappa_up_deg)
        level = np.cos(up)
        return self._in_space(self._flat(np.sin(nasal) * level, np.sin(up)), np.cos(nasal) * level)

    def _in_space(self, flat: Complex, outward: Floats) -> Floats:
        across = self._tilted(flat) + outward * self._sine
        depth = (flat * self._sine.conj()).real - outward * self._cosine
        return np.stack([across.real, across.imag, depth], axis=-1)
