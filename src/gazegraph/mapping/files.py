"""Mapping files: a fitted model, with what a reader must know to use its answers."""

import math
from dataclasses import dataclass
from pathlib import Path

from gazegraph.errors import InputError, naming
from gazegraph.files.storage import (
    Document,
    check_format,
    read_yaml,
    refusing_damage,
    stamp_format,
    write_yaml,
)
from gazegraph.mapping.base import Mapping, as_pairs, stored_points
from gazegraph.mapping.descriptors import PolynomialDescriptor
from gazegraph.mapping.models import create_mapping
from gazegraph.mapping.polynomial import PolynomialMapping
from gazegraph.mapping.validation import Validation

FORMAT = "mapping", 1
UNITS = "screen", "px", "mm"
"""All from the screen's top left corner, rightwards and downwards; ``screen`` is 0 to 1."""


@dataclass(frozen=True)
class MappingFile:
    """A fitted `mapping` in one of the `UNITS`, if that is known.

    `area` is the calibrated rectangle's lowest and highest corner, `rms_error` the leave-one-out
    error, and `image_size` the width and height of the images that it was calibrated on.
    """

    mapping: Mapping
    unit: str | None = None
    area: list[list[float]] | None = None
    rms_error: float = math.nan
    image_size: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.unit not in (None, *UNITS):
            raise InputError(f"a mapping's unit is one of {', '.join(UNITS)}, not {self.unit!r}")

    @classmethod
    def validated(
        cls,
        mapping: Mapping,
        validation: Validation,
        unit: str | None,
        image_size: tuple[int, int] | None = None,
    ) -> "MappingFile":
        targets = validation.targets[validation.kept]
        area = [targets.min(axis=0).tolist(), targets.max(axis=0).tolist()]
        return cls(mapping, unit, area, validation.rms_error, image_size)

    @classmethod
    def from_document(cls, document: Document, source: object) -> "MappingFile":
        check_format(document, *FORMAT, source)
        with refusing_damage(source), naming(source):
            return cls._parse(document)

    @classmethod
    def _parse(cls, document: Document) -> "MappingFile":
        name, state = document["model"], document["fit"]
        # A polynomial brings its terms, so a custom one loads where it is not registered.
        mapping = (
            PolynomialMapping(PolynomialDescriptor.from_entry(name, state["terms"]))
            if "terms" in state
            else create_mapping(name)
        )
        area = as_pairs(stored_points(document["area"], 2)).tolist() if document["area"] else None
        width, height = map(int, document["image_size"] or (0, 0))
        error, size = float(document["rms_error"]), (width, height) if width else None
        return cls(mapping.restore(state), document["unit"], area, error, size)

    def to_document(self) -> Document:
        body = {
            "model": self.mapping.name,
            "unit": self.unit,
            "area": self.area,
            "rms_error": self.rms_error,
            "image_size": self.image_size and list(self.image_size),
            "fit": self.mapping.state(),
        }
        return stamp_format(*FORMAT, body)


def save_mapping(path: Path | str, mapping: Mapping, unit: str | None = None) -> None:
    """Write a fitted mapping. ``gaze_mapper`` needs its `unit`, one of `UNITS`."""
    write_yaml(Path(path), MappingFile(mapping, unit).to_document())


def load_mapping(path: Path | str) -> Mapping:
    """Read a mapping, which predicts exactly as it did when it was saved."""
    return MappingFile.from_document(read_yaml(Path(path)), path).mapping
