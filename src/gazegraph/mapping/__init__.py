"""Mappings from the pupil and the glints to a point of gaze."""

from gazegraph.mapping.base import Mapping
from gazegraph.mapping.descriptors import PolynomialDescriptor, register_polynomial
from gazegraph.mapping.files import load_mapping, save_mapping
from gazegraph.mapping.models import all_mappings, create_mapping
from gazegraph.mapping.validation import fit_and_validate

__all__ = [
    "Mapping",
    "PolynomialDescriptor",
    "all_mappings",
    "create_mapping",
    "fit_and_validate",
    "load_mapping",
    "register_polynomial",
    "save_mapping",
]
