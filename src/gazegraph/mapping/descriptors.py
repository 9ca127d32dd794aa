"""Polynomials by name: the seven published ones, and those that users add."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gazegraph.errors import InputError, naming
from gazegraph.files.storage import Document, read_yaml
from gazegraph.mapping.terms import Powers

OTHER_MODELS = "default", "homography", "homography_gp", "stampe_1993", "stampe_1993_least_squares"
_FACTOR = re.compile(r"([xy])(?:\^?([1-9]))?")


@dataclass(frozen=True)
class PolynomialDescriptor:
    """The terms in (x, y), pupil minus glint, whose weighted sums give the point of gaze.

    Without `y_terms`, both axes use `x_terms`.

    >>> PolynomialDescriptor("mine", ["1", "x", "y", "x^2*y"]).y_powers
    [(0, 0), (1, 0), (0, 1), (2, 1)]
    """

    name: str
    x_terms: Sequence[str]
    y_terms: Sequence[str] | None = None
    description: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise InputError(f"name a polynomial with a-z, 0-9 and _, not {self.name!r}")
        if not any(map(any, self.x_powers)) or not any(map(any, self.y_powers)):
            raise InputError(f"polynomial {self.name} needs a term in x or y for each axis")

    @cached_property
    def x_powers(self) -> Powers:
        return self._parse(self.x_terms)

    @cached_property
    def y_powers(self) -> Powers:
        return self.x_powers if self.y_terms is None else self._parse(self.y_terms)

    @classmethod
    def from_entry(cls, name: object, entry: Any) -> "PolynomialDescriptor":
        """Read a YAML list of terms, or lists under ``x`` and ``y`` with a ``description``."""
        parts = entry if isinstance(entry, dict) else {"x": entry, "y": entry}
        parts = {str(key).lower(): value for key, value in parts.items()}
        if parts.keys() - {"description"} != {"x", "y"}:
            raise InputError(
                f"polynomial {name} must be a list of terms, or have an x and a y list"
            )
        return cls(
            str(name).lower(), parts["x"], parts["y"] or [], str(parts.get("description", ""))
        )

    def to_entry(self) -> Document:
        """Undo `from_entry`."""
        x, y = (
            [str(term) for term in terms] for terms in (self.x_terms, self.y_terms or self.x_terms)
        )
        return {"x": x, "y": y}

    def _parse(self, terms: Sequence[str]) -> Powers:
        if not isinstance(terms, list | tuple):
            raise InputError(f"polynomial {self.name}: give the terms as a list, as in [1, x, x*y]")
        powers = [self._parse_term(term) for term in terms]
        if len(set(powers)) < len(powers):
            raise InputError(f"polynomial {self.name} has a term twice; remove one")
        return powers

    def _parse_term(self, term: object) -> tuple[int, int]:
        text = re.sub(r"\s", "", str(term)).lower().replace("**", "^")
        if text != "1" and not re.fullmatch(rf"{_FACTOR.pattern}(\*?{_FACTOR.pattern})*", text):
            raise InputError(
                f"polynomial {self.name}: {term!r} is not a term; write 1, x, y, x^2*y and the like"
            )
        factors = _FACTOR.findall(text)
        x, y = (sum(int(power or 1) for name, power in factors if name == axis) for axis in "xy")
        return x, y


def _published(name: str, x: str, y: str = "") -> tuple[str, PolynomialDescriptor]:
    return name, PolynomialDescriptor(name, x.split(), y.split() or None)


POLYNOMIALS = dict(
    [
        _published("hennessey_2008", "1 x y x*y"),
        _published("hoorman_2008", "1 x", "1 y"),
        _published("cerrolaza_2008_symmetric", "1 x y x*y x^2 y^2"),
        _published("cerrolaza_2008_asymmetric", "1 x y x^2", "1 y x*y x^2 x^2*y"),
        _published("second_order", "1 x y x*y x^2 y^2 x^2*y^2"),
        _published("zhu_ji_2005", "1 x y x*y", "1 x y y^2"),
        _published("blignaut_wium_2013", "1 x x^3 y^2 x*y", "1 x x^2 y y^2 x*y x^2*y"),
    ]
)


def register_polynomial(descriptor: PolynomialDescriptor) -> None:
    """Make a polynomial known by its name in this process."""
    _refuse_taken(descriptor)
    POLYNOMIALS[descriptor.name] = descriptor


def read_polynomials(path: Path) -> list[PolynomialDescriptor]:
    """Read a YAML file of ``name: terms`` entries, without registering them."""
    entries = read_yaml(path).items()
    with naming(path):
        descriptors = [PolynomialDescriptor.from_entry(*entry) for entry in entries]
        for descriptor in descriptors:
            _refuse_taken(descriptor)
    return descriptors


def _refuse_taken(descriptor: PolynomialDescriptor) -> None:
    if (
        descriptor.name in OTHER_MODELS
        or POLYNOMIALS.get(descriptor.name, descriptor) != descriptor
    ):
        raise InputError(f"the name {descriptor.name} is taken by another model; choose a new one")
