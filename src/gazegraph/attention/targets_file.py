"""Targets as people write them; ``config/targets.yaml`` shows every form."""

import math
from pathlib import Path
from typing import Any

from gazegraph.attention.scene import MAX_TARGETS, check_target
from gazegraph.errors import InputError, naming
from gazegraph.files.storage import Document, check_format, read_yaml, stamp_format
from gazegraph.geometry.vectors import from_roll_pitch_yaw
from gazegraph.messages.attention import Shape, Target
from gazegraph.messages.base import Pose

FORMAT = "targets", 1
_KEYS = {
    Shape.SCREEN: ("screen",),
    Shape.DIRECTION: ("direction", "radius_deg", "frame"),
    Shape.PLANE: ("size_m", "position_m", "rpy_deg", "frame"),
    Shape.SPHERE: ("position_m", "radius_m", "frame"),
}
"""The first key of each shape gives it away."""


def read_targets(path: Path) -> list[Target]:
    """Read a targets file."""
    content = read_yaml(path)
    with naming(path):
        document = _entries(content, ("format", "version", "frame", "targets"))
        check_format(stamp_format(*FORMAT, document), *FORMAT, "it")
        named = document.get("targets")
        if not isinstance(named, dict) or len(named) > MAX_TARGETS:
            raise InputError(f"write 'targets:' and under it 1 to {MAX_TARGETS} lines 'name: ...'")
        frame = document.get("frame") or ""
        return [_named_target(name, entry, frame, str(path)) for name, entry in named.items()]


def _named_target(name: object, entry: object, frame: str, file: str) -> Target:
    if not isinstance(name, str):
        raise InputError(f"YAML reads a target's name as {name!r}; put the name in quotes")
    with naming(f"the target {name!r}"):
        target = _target(name, entry, frame, file)
    check_target(target)
    return target


def _target(name: str, entry: object, frame: str, file: str) -> Target:
    given = _entries(entry, (*(key for keys in _KEYS.values() for key in keys), "eye_contact"))
    shape = next((shape for shape, keys in _KEYS.items() if keys[0] in given), None)
    if shape is None:
        raise InputError("give position_m, screen or direction")
    _entries(given, (*_KEYS[shape], "eye_contact"))
    frame, eye_contact = given.get("frame") or frame, given.get("eye_contact", False)
    if not isinstance(frame, str) or not isinstance(eye_contact, bool):
        raise InputError("frame must be a name, and eye_contact true or false")
    if shape == Shape.PLANE and "position_m" not in given:
        raise InputError("give position_m, the plane's centre")
    x, y, z = _numbers(given, "position_m", 3)
    turn = from_roll_pitch_yaw(*map(math.radians, _numbers(given, "rpy_deg", 3)))
    (radius,), (width, height) = _numbers(given, "radius_m", 1), _numbers(given, "size_m", 2)
    left, top, right, bottom = _numbers(given, "screen", 4)
    dx, dy, dz = _numbers(given, "direction", 3)
    angular_radius = math.radians(*_numbers(given, "radius_deg", 1))
    sizes = radius, width, height, left, top, right, bottom, (dx, dy, dz), angular_radius
    return Target(name, shape, frame, Pose((x, y, z), turn), *sizes, eye_contact, file=file)


def _entries(mapping: object, known: tuple[str, ...]) -> Document:
    choices = ", ".join(dict.fromkeys(known))
    if not isinstance(mapping, dict):
        raise InputError(f"expected 'key: value' with the keys {choices}")
    entries = {str(key).strip().lower(): value for key, value in mapping.items()}
    for key in sorted(entries.keys() - known):
        raise InputError(f"{key!r} does not belong here; use {choices}")
    if len(entries) < len(mapping):
        raise InputError("a key is given twice")
    return entries


def _numbers(entries: Document, key: str, count: int) -> list[float]:
    value: Any = entries.get(key, [0] * count)
    try:
        # Through text, since YAML takes 1e-3 for a word and True for a number.
        numbers = [float(str(item)) for item in (value if isinstance(value, list) else [value])]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        form = "a number" if count == 1 else f"{count} numbers in brackets"
        raise InputError(f"{key} must be {form}, with decimal points, not {str(value)[:80]}")
    return numbers
