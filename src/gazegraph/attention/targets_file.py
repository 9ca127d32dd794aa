"""Targets as people write them; ``config/targets.yaml`` shows every form."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.attention.scene import MAX_TARGETS, check_target
from gazegraph.errors import InputError, naming
from gazegraph.files.storage import Document, check_format, read_yaml, stamp_format
from gazegraph.geometry.areas import Area, Form
from gazegraph.geometry.vectors import from_roll_pitch_yaw
from gazegraph.messages.attention import Shape, Target
from gazegraph.messages.base import Pose

FORMAT = "targets", 1
MAX_CORNERS = 1000
Named = dict[str, Target | Area]
"""Areas of the screen and targets in space, by name."""
_SECTIONS = "format", "version", "frame", "screen_px", "targets", "stimuli", "pictures"
_KEYS = {
    Shape.DIRECTION: ("direction", "radius_deg", "frame"),
    Shape.PLANE: ("size_m", "position_m", "rpy_deg", "frame"),
    Shape.SPHERE: ("position_m", "radius_m", "frame"),
}
"""The first key of each shape gives it away."""
_KNOWN = (*(form.value for form in Form), *(key for keys in _KEYS.values() for key in keys))
_NEAR_THE_SCREEN = -1, 2


@dataclass(frozen=True)
class TargetsFile:
    """`targets` hold at all times, and those of the `stimuli` while each is shown."""

    targets: Named = field(default_factory=dict)
    stimuli: dict[str, Named] = field(default_factory=dict)
    pictures: dict[str, Area] = field(default_factory=dict)
    """Where a stimulus's picture lay on the screen."""
    eye_contact: list[str] = field(default_factory=list)


def read_targets(path: Path) -> list[Target]:
    """Read the targets that a running graph can take."""
    file = read_targets_file(path)
    with naming(path):
        if not file.targets:
            raise InputError("'stimuli:' is for export and report; a graph needs 'targets:'")
        return [
            _screen_target(name, target, name in file.eye_contact, str(path))
            if isinstance(target, Area)
            else target
            for name, target in file.targets.items()
        ]


def read_targets_file(path: Path) -> TargetsFile:
    """Read all of a targets file."""
    return parse_targets(read_yaml(path), str(path))


def parse_targets(content: Mapping[str, Any], source: str) -> TargetsFile:
    """Take what a targets file holds; `source` names it."""
    with naming(source):
        document = _entries(content, _SECTIONS)
        check_format(stamp_format(*FORMAT, document), *FORMAT, "it")
        reader, stimuli, pictures = _Reader(document, source), {}, {}
        for name, named in _by_name(document.get("stimuli", {}), "stimuli").items():
            with naming(f"the stimulus {name!r}"):
                stimuli[name] = reader.targets(named)
        for name, box in _by_name(document.get("pictures", {}), "pictures").items():
            with naming(f"the picture {name!r}"):
                pictures[name] = Area(Form.RECTANGLE, reader.corners(Form.RECTANGLE, box)[None])
        only_stimuli = "targets" not in document and (stimuli or pictures)
        targets = {} if only_stimuli else reader.targets(document.get("targets"))
        return TargetsFile(targets, stimuli, pictures, reader.eye_contact)


class _Reader:
    """Reads entries under the settings at the top of their file."""

    def __init__(self, document: Document, file: str) -> None:
        self._frame, self._file = document.get("frame") or "", file
        self._scale = np.array(_numbers(document.get("screen_px", [1, 1]), "screen_px", 2))
        if (self._scale <= 0).any():
            raise InputError("screen_px must be positive")
        self.eye_contact: list[str] = []

    def targets(self, named: object) -> Named:
        found: Named = {}
        for name, entry in _by_name(named, "targets", MAX_TARGETS).items():
            with naming(f"the target {name!r}"):
                found[name] = target = self._entry(name, entry)
            check_target(target if isinstance(target, Target) else Target(name))
        return found

    def corners(self, form: Form, value: object) -> Floats:
        if form is not Form.POLYGON:
            corners = np.reshape(_numbers(value, form.value, 4), (2, 2))
            if (corners[0] > corners[1]).any():
                raise InputError("it needs left, top, right and bottom in that order")
        elif isinstance(value, list | tuple) and 3 <= len(value) <= MAX_CORNERS:
            corners = np.array([_numbers(corner, "each corner", 2) for corner in value])
        else:
            raise InputError(f"a polygon is 3 to {MAX_CORNERS} corners, as [[x, y], [x, y], ...]")
        points = corners / self._scale
        if (points != points.clip(*_NEAR_THE_SCREEN)).any():
            raise InputError(
                "it lies far off the screen; places run from 0 to 1 and are not in pixels, "
                "unless the file has a line such as 'screen_px: [1920, 1080]'"
            )
        if (self._scale > 1).all() and (np.abs(corners) <= 1).all():
            raise InputError("with screen_px, places are in pixels and not from 0 to 1")
        return np.asarray(points)

    def _entry(self, name: str, entry: object) -> Target | Area:
        given = _entries(entry, (*_KNOWN, "eye_contact"))
        frame, eye_contact = given.get("frame") or self._frame, given.pop("eye_contact", False)
        if not isinstance(frame, str) or not isinstance(eye_contact, bool):
            raise InputError("frame must be a name, and eye_contact true or false")
        if eye_contact:
            self.eye_contact.append(name)
        for form in Form:
            if form.value in given:
                return self._area(form, _entries(given, (form.value,))[form.value])
        return _target_in_space(name, given, frame, eye_contact, self._file)

    def _area(self, form: Form, value: object) -> Area:
        if not isinstance(value, dict):
            return Area(form, self.corners(form, value)[None])
        times = np.array([_numbers(time, "a keyframe's time", 1)[0] for time in value])
        frames = [self.corners(form, corners) for corners in value.values()]
        if len(times) < 2 or (np.diff(times) <= 0).any():
            raise InputError("an area that moves needs two or more times in seconds, in order")
        if len({len(corners) for corners in frames}) > 1:
            raise InputError("a polygon that moves needs the same number of corners at each time")
        return Area(form, np.array(frames), times)


def _screen_target(name: str, area: Area, eye_contact: bool, file: str) -> Target:
    if area.form is not Form.RECTANGLE or area.times is not None:
        raise InputError(
            f"{name!r} is for export and report; on a screen, a graph takes still rectangles"
        )
    left, top, right, bottom = area.corners.ravel().tolist()
    box: Document = {"left": left, "top": top, "right": right, "bottom": bottom}
    return Target(name, Shape.SCREEN, **box, eye_contact=eye_contact, file=file)


def _target_in_space(
    name: str, given: Document, frame: str, eye_contact: bool, file: str
) -> Target:
    shape = next((shape for shape, keys in _KEYS.items() if keys[0] in given), None)
    if shape is None:
        raise InputError("give position_m, direction, screen, ellipse or polygon")
    _entries(given, _KEYS[shape])
    if shape == Shape.PLANE and "position_m" not in given:
        raise InputError("give position_m, the plane's centre")

    def numbers(key: str, count: int) -> list[float]:
        return _numbers(given.get(key, [0] * count), key, count)

    (x, y, z), (dx, dy, dz) = numbers("position_m", 3), numbers("direction", 3)
    pose = Pose((x, y, z), from_roll_pitch_yaw(*map(math.radians, numbers("rpy_deg", 3))))
    (radius,), (width, height) = numbers("radius_m", 1), numbers("size_m", 2)
    return Target(
        *(name, shape, frame, pose, radius, width, height),
        direction=(dx, dy, dz),
        angular_radius=math.radians(*numbers("radius_deg", 1)),
        eye_contact=eye_contact,
        file=file,
    )


def _by_name(named: object, section: str, most: float = math.inf) -> Document:
    if not isinstance(named, dict):
        raise InputError(f"write '{section}:' and under it lines 'name: ...'")
    if len(named) > most:
        raise InputError(f"there may be {most} {section} at most")
    for name in named:
        if not isinstance(name, str):
            raise InputError(f"YAML reads a name as {name!r}; put the name in quotes")
    return named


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


def _numbers(value: object, key: str, count: int) -> list[float]:
    try:
        # Through text, since YAML takes 1e-3 for a word and True for a number.
        items = value if isinstance(value, list | tuple) else [value]
        numbers = [float(str(item)) for item in items]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        form = "a number" if count == 1 else f"{count} numbers in brackets"
        raise InputError(f"{key} must be {form}, with decimal points, not {str(value)[:80]}")
    return numbers
