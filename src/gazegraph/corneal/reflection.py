"""The cornea as a spherical mirror. The camera is at the origin of all coordinates."""

import numpy as np

from gazegraph.arrays import Floats, unit

_REFINEMENTS = 3


def mirror(rays: Floats, centre: Floats, radius: float) -> tuple[Floats, Floats]:
    """Return where (..., 3) camera rays meet the sphere, and their unit directions from there.

    Both are NaN for a ray that misses.
    """
    rays = unit(rays)
    along = np.sum(rays * centre, axis=-1, keepdims=True)
    squared = along**2 - np.sum(centre**2, axis=-1, keepdims=True) + radius**2
    half_chord = np.sqrt(np.where(squared >= 0, squared, np.nan))
    points = rays * (along - half_chord)
    return points, rays + 2 * half_chord * (points - centre) / radius**2


def reflection_point(
    direction: Floats, centre: Floats, radius: float | Floats, distance: float | Floats = np.inf
) -> Floats:
    """Return the point of the sphere that mirrors what lies along (..., 3) unit directions.

    The thing is `distance` from the sphere's centre. Project the point to get its pixel.
    """
    normals = unit(direction - unit(centre))
    # The normal halves the angle between thing and camera, as seen from the point itself.
    for _ in range(_REFINEMENTS):
        to_thing = unit(direction - normals * (radius / distance))
        normals = unit(to_thing - unit(centre + radius * normals))
    return centre + radius * normals
