"""The thin lens. Lengths are in metres, and distances count from the lens."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class ThinLens:
    """A lens in front of a sensor with square pixels.

    >>> lens = ThinLens(focal_length=0.035, f_number=5.6, pixel_size=3.5e-6)
    >>> round(lens.blur_disc_px(distance=0.51, focus_distance=0.5), 1)
    2.6
    """

    focal_length: float
    f_number: float
    pixel_size: float

    def extension(self, distance: float) -> float:
        """Return how far the lens stands out from its infinity focus when `distance` is sharp."""
        if distance <= self.focal_length:
            return inf
        return self.focal_length**2 / (distance - self.focal_length)

    def focus_distance(self, extension: float) -> float:
        """Return the distance that is sharp at an extension."""
        return inf if extension <= 0 else self.focal_length + self.focal_length**2 / extension

    def blur_disc_px(self, distance: float, focus_distance: float) -> float:
        """Return the diameter of the disc that a point at `distance` spreads into."""
        needed, actual = self.extension(distance), self.extension(focus_distance)
        aperture = self.focal_length / self.f_number
        return aperture * abs(actual - needed) / (self.focal_length + needed) / self.pixel_size

    def extension_tolerance(self, distance: float, blur_px: float) -> float:
        """Return the error of extension that blurs a point at `distance` to `blur_px`."""
        image_distance = self.focal_length + self.extension(distance)
        return blur_px * self.pixel_size * self.f_number * image_distance / self.focal_length

    def depth_of_field(self, distance: float, blur_px: float) -> float:
        """Return the range of depth round `distance` that blurs to less than `blur_px`."""
        extension, tolerance = self.extension(distance), self.extension_tolerance(distance, blur_px)
        return self.focus_distance(extension - tolerance) - self.focus_distance(
            extension + tolerance
        )
