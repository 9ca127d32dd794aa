"""Declared, described and validated parameters."""

import dataclasses
import difflib
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, get_type_hints

from gazegraph.errors import InputError

T = TypeVar("T")
P = TypeVar("P", bound="Parameters")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def parameter(
    default: T,
    description: str,
    *,
    minimum: float = -math.inf,
    maximum: float = math.inf,
    choices: Sequence[str] = (),
) -> T:
    """Declare a field of type bool, int, float, str or tuple[float, ...]."""
    metadata = {"description": description, "range": (minimum, maximum), "choices": choices}
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass(frozen=True)
class Parameters:
    """Base of every stage's frozen parameter dataclass."""

    def __post_init__(self) -> None:
        hints = get_type_hints(type(self))
        for field in dataclasses.fields(self):
            value = _coerce(field.name, getattr(self, field.name), hints[field.name])
            _check_limits(field, value)
            object.__setattr__(self, field.name, value)

    @classmethod
    def from_mapping(cls: type[P], values: Mapping[str, Any]) -> P:
        """Build from a parameter file's values, refusing unknown names."""
        known = [field.name for field in dataclasses.fields(cls)]
        for name in sorted(values.keys() - known):
            likely = difflib.get_close_matches(name.lower(), known, n=1) or known
            raise InputError(f"unknown parameter {name!r}; use {', '.join(likely) or 'none'}")
        return cls(**values)


def _coerce(name: str, value: Any, kind: Any) -> Any:
    """Undo YAML's guesses: ``rate:=30`` is a float and ``source:=0`` is text."""
    if value is None:
        raise InputError(f"parameter {name} has no value; give one, or remove its line")
    if kind not in _KINDS:
        if not isinstance(value, Sequence) or isinstance(value, str):
            raise InputError(f"parameter {name} must be a list of numbers, not {value!r}")
        return tuple(_coerce(name, item, float) for item in value)
    if type(value) is int and kind in (float, str):
        return kind(value)
    if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
        raise InputError(f"parameter {name} must be {_KINDS[kind]}, not {value!r}")
    return value


def _check_limits(field: "dataclasses.Field[Any]", value: Any) -> None:
    choices, (minimum, maximum) = field.metadata["choices"], field.metadata["range"]
    if choices and value not in choices:
        raise InputError(f"parameter {field.name} must be one of {', '.join(choices)}: {value!r}")
    for item in value if isinstance(value, tuple) else [value]:
        if isinstance(item, int | float) and not minimum <= item <= maximum:
            raise InputError(f"parameter {field.name} must be {minimum:g} to {maximum:g}: {item}")
