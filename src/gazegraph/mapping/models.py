"""Every mapping by its name."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from gazegraph.errors import InputError
from gazegraph.mapping.base import Mapping
from gazegraph.mapping.default import DefaultMapping
from gazegraph.mapping.descriptors import POLYNOMIALS, PolynomialDescriptor
from gazegraph.mapping.homography import HomographyMapping
from gazegraph.mapping.polynomial import PolynomialMapping
from gazegraph.mapping.stampe import StampeMapping


def all_mappings(
    *,
    camera: ArrayLike | None = None,
    lights: ArrayLike | None = None,
    polynomials: Sequence[PolynomialDescriptor] = (),
) -> dict[str, Mapping]:
    """Return one unfitted mapping of each model, with `polynomials` beside the registered ones.

    Only the default uses the `camera` and the `lights`.
    """
    mappings = [
        DefaultMapping(camera, lights),
        HomographyMapping(),
        HomographyMapping(gaussian_process=True),
        StampeMapping(),
        StampeMapping(least_squares=True),
        *map(PolynomialMapping, [*POLYNOMIALS.values(), *polynomials]),
    ]
    return {mapping.name: mapping for mapping in mappings}


def create_mapping(
    name: str = "default",
    *,
    camera: ArrayLike | None = None,
    lights: ArrayLike | None = None,
    polynomials: Sequence[PolynomialDescriptor] = (),
) -> Mapping:
    """Return the unfitted mapping of that name among `all_mappings`."""
    mappings = all_mappings(camera=camera, lights=lights, polynomials=polynomials)
    if str(name).lower() not in mappings:
        raise InputError(f"there is no model {name!r}; use one of {', '.join(mappings)}")
    return mappings[name.lower()]
